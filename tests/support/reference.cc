#include "support/reference.h"

#include <cinn_ir/callee.h>
#include <cinn_ir/detail/dispatch.h>

#include <algorithm>
#include <bit>
#include <boost/regex.hpp>
#include <map>
#include <string>

namespace cinn_ir::test {
namespace {

using detail::kHasRole;
using detail::kIsA;
using Identity = const void*;

class Canonical {
 public:
  /// Without `swaps`, operands that commute are sorted. With it, bit n swaps the nth pair of them.
  Canonical(const CompareOptions& options, std::optional<unsigned> swaps)
      : options_(options), swaps_(swaps) {}

  std::string Root(Node node) {
    if (node.Is<Block>() && node.As<Block>()->stmts.size() == 1)
      node = Node(node.As<Block>()->stmts[0]);
    return Of(node.Is<Evaluate>() ? Node(node.As<Evaluate>()->value) : node);
  }
  int commuting() const { return commuting_; }

 private:
  static std::string Text(std::string_view text) {
    return std::to_string(text.size()) + ':' + std::string(text);
  }

  std::string Renamed(const Name& name, Names rule) const {
    if (rule != Names::kIgnoreSuffix) return rule == Names::kExact ? Text(name.view()) : "";
    static std::map<std::string, boost::regex> patterns;
    const boost::regex& pattern =
        patterns.try_emplace(options_.suffix_pattern, options_.suffix_pattern).first->second;
    return Text(boost::regex_replace(name.str(), pattern, ""));
  }

  static Identity IdentityOf(const Node& entity) {
    return entity.Is<TensorNode>() && Downcast<Tensor>(entity).is_own_view()
               ? entity.As<TensorNode>()->buffer.header()
               : entity.header();
  }
  /// One more than the depth of the innermost definition; 0 if there is none.
  std::size_t Depth(Identity name) const {
    return bound_.rend() - std::find(bound_.rbegin(), bound_.rend(), name);
  }

  std::string Declared(const Node& entity, Names rule) {
    std::string text = std::string(KindName(entity.kind())) + Renamed(NameOf(entity), rule);
    const auto rest = [&](std::string_view field, const auto& value) {
      text += field == "name" ? "" : Field(value) + ',';
    };
    if (entity.Is<VarNode>()) ForEachField(*entity.As<VarNode>(), rest);
    if (entity.Is<BufferNode>()) ForEachField(*entity.As<BufferNode>(), rest);
    if (entity.Is<TensorNode>()) ForEachField(*entity.As<TensorNode>(), rest);
    return text;
  }

  /// A variable of unknown type may name a function.
  std::size_t DepthOfUse(const Node& entity) const {
    const bool untyped = entity.Is<VarNode>() && entity.As<VarNode>()->type == kUnknownType;
    return std::max(Depth(IdentityOf(entity)), untyped ? Depth(NameOf(entity).header()) : 0);
  }

  std::string Used(const Node& entity) {
    if (const std::size_t depth = DepthOfUse(entity)) return '#' + std::to_string(depth);
    if (IdentityOf(entity) != entity.header())
      return "view " + Used(entity.As<TensorNode>()->buffer);
    if (!options_.map_free_variables) return Declared(entity, Names::kExact);
    const std::string number =
        std::to_string(free_.try_emplace(entity.header(), free_.size()).first->second);
    return '$' + number +
           Declared(entity,
                    options_.names == Names::kIgnoreSuffix ? Names::kIgnoreSuffix : Names::kAlpha);
  }

  std::string Of(const Node& node) {
    if (IsEntity(node.kind())) return Used(node);
    std::string text(KindName(node.kind()));
    if (options_.match_sharing && IsExpr(node.kind()) && !IsLeaf(node.kind())) {
      text += std::to_string(nodes_.try_emplace(node.header(), nodes_.size()).first->second);
    }
    const std::size_t depth = bound_.size();
    if (const auto* block = node.As<Block>()) {
      text += '{' + Statements(*block) + '}';
    } else if (node.Is<FuncNode>() && options_.commutative) {
      text += Field(WithUndeclaredSorted(*node.As<FuncNode>()));
    } else if (Commutes(node)) {
      text += Unordered(*AsBinary(node));
    } else {
      text += detail::Dispatch(node.header(), [&](const auto& fields) { return Field(fields); });
    }
    if (!IsDeclaration(node.kind())) bound_.resize(depth);
    return text;
  }

  FuncNode WithUndeclaredSorted(FuncNode func) const {
    Def<Buffer>* first = func.temp_buffers.end();
    const auto like_the_last = [&](const Buffer& buffer) {
      const BufferNode& last = *func.temp_buffers.back();
      return buffer->type == kUnknownType && !buffer->shape && !buffer->offset.defined() &&
             buffer->scope == last.scope;
    };
    while (first != func.temp_buffers.begin() && like_the_last(first[-1])) --first;
    std::stable_sort(first, func.temp_buffers.end(), [&](const Buffer& a, const Buffer& b) {
      return Renamed(a->name, options_.names) < Renamed(b->name, options_.names);
    });
    return func;
  }

  std::string Statements(const Block& block) {
    std::string text;
    for (const Stmt& stmt : block.stmts) {
      const bool spliced =
          options_.names != Names::kExact && &stmt == &block.stmts.back() && stmt.Is<Block>();
      text += spliced ? Statements(*stmt.As<Block>()) : Of(stmt) + ';';
    }
    return text;
  }

  bool Commutes(const Node& node) const {
    const bool extreme =
        (node.Is<Min>() || node.Is<Max>()) && Downcast<Expr>(node).type().is_integer();
    return options_.commutative &&
           (node.Is<Add>() || node.Is<Mul>() || node.Is<EQ>() || node.Is<NE>() || extreme);
  }

  std::string Unordered(const BinaryOp& op) {
    const bool swap = swaps_ && commuting_ < 31 && (*swaps_ >> commuting_ & 1) != 0;
    ++commuting_;
    std::string first = Of(swap ? op.b : op.a);
    std::string second = Of(swap ? op.a : op.b);
    if (!swaps_ && second < first) std::swap(first, second);
    return '(' + first + ',' + second + ')';
  }

  template <class T>
  std::string Field(const T& field) {
    std::string text;
    if constexpr (kHasRole<T, AnnotationTag>) {
      return options_.ignore_annotations ? "" : Field<typename T::Plain>(field);
    } else if constexpr (std::is_same_v<T, Def<Name>>) {
      bound_.push_back(field.header());
      return Renamed(field, options_.names);
    } else if constexpr (kHasRole<T, DefTag>) {
      text = Declared(field, options_.names);
      bound_.push_back(IdentityOf(field));
    } else if constexpr (Handle<T>) {
      return field.defined() ? Of(field) : "none";
    } else if constexpr (std::is_same_v<T, Label>) {
      return Renamed(field, options_.names);
    } else if constexpr (std::is_same_v<T, Callee>) {
      return Depth(field.header()) != 0 && !IsBuiltinCallee(field)
                 ? '#' + std::to_string(Depth(field.header()))
                 : Text(field.view());
    } else if constexpr (std::is_same_v<T, VarMap>) {
      // Bound keys by their depth, then free ones.
      std::vector<VarMap::Entry> entries = field.entries().ToVector();
      const auto rank = [&](const VarMap::Entry& entry) { return DepthOfUse(entry.key) - 1; };
      std::stable_sort(entries.begin(), entries.end(),
                       [&](const auto& x, const auto& y) { return rank(x) < rank(y); });
      ambiguous |= options_.map_free_variables &&
                   std::count_if(entries.begin(), entries.end(),
                                 [&](const auto& x) { return rank(x) + 1 == 0; }) > 1;
      return Field(entries);
    } else if constexpr (detail::SequenceField<T> || kIsA<T, Map>) {
      if constexpr (kHasRole<T, GroupTag>) {
        for (const auto& item : field) bound_.push_back(detail::DefinedName(item));
      }
      for (const auto& item : field) text += Field(item) + ',';
    } else if constexpr (kIsA<T, std::optional>) {
      return field.has_value() ? Field(*field) : "none";
    } else if constexpr (std::is_same_v<T, AttrValue>) {
      text = std::to_string(field.which()) + ' ' +
             boost::apply_visitor([&](const auto& held) { return Field(held); }, field);
    } else if constexpr (HasFields<T>) {
      ForEachField(field, [&](std::string_view /*name*/, const auto& part) {
        text += this->Field(part) + ',';
      });
    } else {
      return Plain(field);
    }
    return '(' + text + ')';
  }

  std::string Plain(const ConstantData& data) const {
    return options_.ignore_constant_data ? "" : Text(data.bytes);
  }
  static std::string Plain(const Name& name) { return Text(name.view()); }
  static std::string Plain(const std::string& text) { return Text(text); }
  static std::string Plain(Type type) { return Text(type.ToString()); }
  static std::string Plain(double value) {
    return std::to_string(std::bit_cast<std::uint64_t>(value));
  }
  static std::string Plain(const Instance& instance) { return std::to_string(instance.hash); }
  template <class T>
  static std::string Plain(T number) {
    return std::to_string(static_cast<std::int64_t>(number));
  }

  const CompareOptions& options_;
  std::optional<unsigned> swaps_;
  int commuting_ = 0;
  std::vector<Identity> bound_;
  std::map<Identity, std::size_t> free_;
  std::map<Identity, std::size_t> nodes_;

 public:
  /// Whether some map had several free keys, which may pair in more than one way.
  bool ambiguous = false;
};

}  // namespace

std::optional<bool> ReferenceEqual(const Node& a, const Node& b, const CompareOptions& options) {
  const bool order_matters =
      options.commutative && (options.map_free_variables || options.match_sharing);
  const std::optional<unsigned> as_written = order_matters ? std::optional(0U) : std::nullopt;
  Canonical lhs(options, as_written);
  Canonical rhs(options, as_written);
  const std::string text = lhs.Root(a);
  const std::string other = rhs.Root(b);
  if (lhs.ambiguous || rhs.ambiguous) return std::nullopt;
  if (text == other || !order_matters) return text == other;
  if (lhs.commuting() != rhs.commuting()) return false;
  constexpr int kMostTried = 6;
  for (unsigned swaps = 1; swaps < 1U << std::min(rhs.commuting(), kMostTried); ++swaps) {
    if (Canonical(options, swaps).Root(b) == text) return std::nullopt;
  }
  return rhs.commuting() <= kMostTried ? std::optional(false) : std::nullopt;
}

}  // namespace cinn_ir::test
