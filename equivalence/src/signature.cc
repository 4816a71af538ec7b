#include "signature.h"

#include <cinn_ir/detail/untyped.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/relation.h>
#include <cinn_ir/rewriter.h>
#include <cinn_ir/visitor.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "indices.h"

namespace cinn_ir::proving {
namespace {

/// Where variables are used, over both functions.
class Uses {
 public:
  explicit Uses(const BothSides<LoweredFunc>& funcs) {
    for (const LoweredFunc& func : funcs) ForEachNode(func, [&](const Node& node) { Note(node); });
  }

  bool InBounds(const Node& var) const { return bounds_.contains(var.header()); }
  bool InIndices(const Node& var) const { return InBounds(var) || indices_.contains(var.header()); }

 private:
  using Vars = std::set<const detail::Header*>;

  void Add(Vars& vars, const List<Expr>& exprs) {
    for (const Expr& expr : exprs) {
      AnyNode(expr, [&](const Node& node) {
        if (node.Is<VarNode>()) vars.insert(node.header());
        return false;
      });
    }
  }

  void Note(const Node& node) {
    if (const auto* loop = node.As<For>()) Add(bounds_, {loop->begin, loop->end});
    if (const auto* loop = node.As<PolyFor>()) Add(bounds_, {loop->init, loop->condition});
    if (const auto* buffer = node.As<BufferNode>(); buffer != nullptr && buffer->shape) {
      Add(bounds_, *buffer->shape);
    }
    if (const auto* load = node.As<Load>()) Add(indices_, load->indices);
    if (const auto* store = node.As<Store>()) Add(indices_, store->indices);
    if (const auto* realize = node.As<ScheduleBlockRealize>()) Add(indices_, realize->values);
  }

  Vars bounds_;
  Vars indices_;
};

Type Shared(Type a, Type b, const Name& name) {
  a = a.WithConst(false);
  b = b.WithConst(false);
  if (a == b || b.is_unknown()) return a;
  if (a.is_unknown()) return b;
  throw Undecided(fmt::format("the parameter {} is {} before and {} after", name.view(),
                              a.ToString(), b.ToString()));
}

class Pairing {
 public:
  Pairing(Signature& signature, const BothSides<LoweredFunc>& funcs)
      : signature_(signature), funcs_(funcs) {}

  /// One side of a free variable may be empty.
  void AddScalar(const BothSides<Node>& vars, const VarInfo& info) {
    const auto& first = vars[vars[kBefore].defined() ? kBefore : kAfter];
    const auto& last = vars[vars[kAfter].defined() ? kAfter : kBefore];
    const Name& name = NameOf(first);
    const Type type = Shared(first.header()->type, last.header()->type, name);
    if (!uses_) uses_.emplace(funcs_);
    const bool indexes = uses_->InIndices(first) || uses_->InIndices(last);
    Signature::Entity entity;
    entity.type = type;
    if (type.is_unknown() ? indexes && IsInteger(vars)
                          : type.is_integer() && type.lanes() == 1 && type != kUInt64) {
      // The prover's own variables start so.
      if (name.view().starts_with('?'))
        throw Undecided(fmt::format("{} starts with a question mark", name.view()));
      entity.symbol = static_cast<int>(signature_.symbols.size());
      symbol_named_.emplace(name.view(), entity.symbol);
      const int bits = type.is_unknown() ? 32 : std::min(type.bits(), 62);
      const std::int64_t half = std::int64_t{1} << (bits - 1);
      Interval range = type.is_uint() ? Interval{0, half * 2 - 1} : Interval{-half, half - 1};
      if (type.bits() == 64) range = {};
      const Interval whole = range;
      if (indexes && bits >= 32) {
        range = {std::max(range.min, -half / 2), half / 2};
      }
      if (type.is_unknown() && (uses_->InBounds(first) || uses_->InBounds(last))) range.min = 0;
      if (info.begin.defined()) range.min = AsInteger(info.begin).value_or(range.min);
      if (info.end.defined() && AsInteger(info.end)) range.max = *AsInteger(info.end) - 1;
      signature_.symbols.push_back({Var(name, kInt64), range});
      wholes_.push_back(whole);
      is_untyped_.push_back(type.is_unknown());
    } else {
      entity.array = static_cast<int>(signature_.arrays.size());
      const std::vector<Expr> lanes(type.lanes() > 1 ? 1 : 0, Int(type.lanes()));
      signature_.arrays.push_back({name.str(), type, lanes, lanes.size(), true});
    }
    for (const Side side : {kBefore, kAfter}) {
      entity.node = vars[side];
      if (!entity.node.defined()) continue;
      // Sizes and inputs go by name, so two variables that differ only in type would become one.
      if (!scalars_[side].emplace(NameOf(entity.node).view(), entity).second) {
        throw Undecided(fmt::format("two variables are named {}", NameOf(entity.node).view()));
      }
      signature_.entities[side].push_back(entity);
    }
  }

  void AddBuffer(const BothSides<const Argument*>& args) {
    const BufferNode& before = *args[kBefore]->value.As<BufferNode>();
    const BufferNode& after = *args[kAfter]->value.As<BufferNode>();
    Array array{before.name.str(), Shared(before.type, after.type, before.name)};
    array.is_parameter = true;
    for (const Side side : {kBefore, kAfter}) {
      const Argument& arg = *args[side];
      signature_.entities[side].push_back(
          {arg.value, kNone, static_cast<int>(signature_.arrays.size()), arg.direction});
      const Shape& shape = arg.value.As<BufferNode>()->shape;
      if (!shape) continue;
      std::vector<Expr> extents;
      for (const Expr& extent : *shape) extents.push_back(InSymbols(extent, side));
      if (array.type.lanes() > 1) extents.push_back(Int(array.type.lanes()));
      if (!array.shape) {
        Limit(extents);
        for (const Expr& extent : extents) {
          if (!extent.Is<IntImm>()) signature_.preconditions.push_back(Make(GE{extent, Int(0)}));
        }
        array.rank = extents.size();
        array.shape = std::move(extents);
      } else if (AsInteger(Tidy(Less(ProductOf(extents), ProductOf(*array.shape)), {})) != 0) {
        throw Undecided(fmt::format("the parameter {} has another size after", array.name));
      }
    }
    signature_.arrays.push_back(std::move(array));
  }

  void AddFreeVariables() {
    BothSides<std::vector<Node>> free;
    for (const Side side : {kBefore, kAfter}) {
      if (IsDump(funcs_[side]->args)) free[side] = detail::FreeVariables(funcs_[side]);
      for (const Node& var : free[side]) {
        const std::string_view name = NameOf(var).view();
        if (!name.starts_with("threadIdx") && !name.starts_with("blockIdx")) continue;
        throw Undecided(fmt::format(
            "{} is free, so the function is the work of one thread; bind it by a loop", name));
      }
    }
    std::multimap<std::string_view, Node> unpaired;
    for (const Node& var : free[kAfter]) unpaired.emplace(NameOf(var).view(), var);
    for (const Node& var : free[kBefore]) {
      const auto other = unpaired.extract(NameOf(var).view());
      AddScalar({var, other.empty() ? Node() : other.mapped()}, {});
    }
    for (const auto& [name, var] : unpaired) {
      if (symbol_named_.contains(name)) throw Undecided(fmt::format("{} is free only after", name));
      AddScalar({Node(), var}, {});
      signature_.bars_proof = fmt::format(
          "only after uses the free variable {0}; declare it as a "
          "parameter of both, as in `{0}: int32`",
          name);
    }
  }

  /// The bounds that AddScalar could not take as numbers.
  void AddRange(const Argument& arg, Assumptions& assumptions) {
    const Signature::Entity& entity = scalars_[kBefore].at(NameOf(arg.value).view());
    for (const bool is_end : {false, true}) {
      const Expr& bound = is_end ? arg.info.end : arg.info.begin;
      if (!bound.defined() || (entity.symbol != kNone && AsInteger(bound))) continue;
      if (entity.symbol == kNone) {
        Array& scalar = signature_.arrays[entity.array];
        if (!IsLeaf(bound.kind()) || bound.Is<VarNode>()) {
          throw Undecided(fmt::format("the range of {} depends on other parameters", scalar.name));
        }
        (is_end ? scalar.end : scalar.begin) = Convert(detail::Value::Of(bound), kFloat64).real;
        continue;
      }
      const Var& var = signature_.symbols[entity.symbol].var;
      signature_.preconditions.push_back(
          MakeBinary(is_end ? Kind::kLT : Kind::kGE, var, InSymbols(bound, kBefore)));
      assumptions.Add(
          fmt::format("{} {} {}", var->name.view(), is_end ? "<" : ">=", PrintBrief(bound)));
    }
  }

  /// A later step may rely on a range, so `after` must not promise more than `before` did.
  void RequireNoNarrower(const Argument& before, const Argument& after) {
    const Signature::Entity& entity = scalars_[kBefore].at(NameOf(before.value).view());
    for (const bool is_end : {false, true}) {
      const Expr& bound = is_end ? after.info.end : after.info.begin;
      const Expr& old = is_end ? before.info.end : before.info.begin;
      if (!bound.defined() || IsImplied(entity, old, bound, is_end)) continue;
      signature_.bars_proof =
          fmt::format("after has a narrower range for {}; declare it in before too",
                      NameOf(after.value).view());
    }
  }

  void ListRanges(Assumptions& assumptions) const {
    for (std::size_t i = 0; i < wholes_.size(); ++i) {
      const auto& [var, range] = signature_.symbols[i];
      if (range == wholes_[i]) continue;
      assumptions.Add(fmt::format("{} is {}from {} to {}", var->name.view(),
                                  is_untyped_[i] ? "an integer " : "", range.min, range.max));
    }
    if (std::ranges::contains(is_untyped_, true)) {
      assumptions.Add("no arithmetic on an integer of an undeclared type overflows");
    }
  }

 private:
  bool IsImplied(const Signature::Entity& entity, const Expr& old, const Expr& bound,
                 bool is_end) const {
    if (entity.symbol == kNone) {
      if (!old.defined() || !IsLeaf(bound.kind()) || bound.Is<VarNode>()) return false;
      const auto number = [](const Expr& e) {
        return Convert(detail::Value::Of(e), kFloat64).real;
      };
      // Two integers this large may round to one double.
      if (number(old) == number(bound) && std::abs(number(old)) >= 0x1p53)
        return SameExpr(old, bound);
      return is_end ? number(old) <= number(bound) : number(old) >= number(bound);
    }
    const Expr limit = InSymbols(bound, kAfter);
    const Symbol& symbol = signature_.symbols[entity.symbol];
    if (const std::optional<std::int64_t> number = AsInteger(limit)) {
      if (is_end ? symbol.range.max < *number : symbol.range.min >= *number) return true;
    }
    return old.defined() && SameExpr(InSymbols(old, kBefore), limit);
  }

  /// Whether one of the two functions shows that of an untyped variable.
  bool IsInteger(const BothSides<Node>& vars) {
    for (const Side side : {kBefore, kAfter}) {
      if (!vars[side].defined()) continue;
      if (!integers_[side]) integers_[side].emplace(funcs_[side]);
      if (!integers_[side]->MayBeFloat(Downcast<Expr>(vars[side]))) return true;
    }
    return false;
  }

  Expr InSymbols(const Expr& extent, Side side) const {
    const auto convert = [&](const Node& node) -> Node {
      if (node.Is<IntImm>() || node.Is<UIntImm>()) {
        if (const auto value = AsInteger(Downcast<Expr>(node))) return Int(*value);
      }
      if (const auto* cast = node.As<Cast>(); cast != nullptr && cast->type == kInt64) {
        return cast->value;
      }
      if (node.kind() <= Kind::kMax) return node;
      const auto found =
          node.Is<VarNode>() ? scalars_[side].find(NameOf(node).view()) : scalars_[side].end();
      if (found != scalars_[side].end() && found->second.symbol != kNone &&
          found->second.node.SameAs(node)) {
        return signature_.symbols[found->second.symbol].var;
      }
      throw Undecided(fmt::format("the extent {} is no size", PrintBrief(extent)));
    };
    constexpr std::uint32_t kLargest = 256;
    if (extent.header()->weight > kLargest) throw Undecided("an extent is too large");
    return Tidy(Downcast<Expr>(Rewrite(extent, convert)), {});
  }

  /// A size is not negative, and leaves room to count the elements in its own type.
  void Limit(const std::vector<Expr>& extents) {
    constexpr std::int64_t kLeastLimit = std::int64_t{1} << 16;
    if (signature_.symbols.empty()) return;
    for (const Expr& extent : extents) {
      const Linear sum = Simplifier().Linearize(extent);
      for (const auto& [atom, factor] : sum.terms) {
        if (factor <= 0) continue;
        for (const int i : SymbolsIn(atom)) {
          Interval& range = signature_.symbols[i].range;
          range.min = std::max<std::int64_t>(range.min, 0);
        }
      }
    }
    const Linear count = Simplifier().Linearize(Tidy(ProductOf(extents), {}));
    for (const auto& [atom, factor] : count.terms) {
      for (const int i : SymbolsIn(atom)) {
        Interval& range = signature_.symbols[i].range;
        const std::int64_t most = std::min(wholes_[i].max / 2 + 1, std::int64_t{1} << 60);
        range.max = std::min(range.max, std::max(most / std::abs(factor), kLeastLimit));
      }
    }
  }

  std::vector<int> SymbolsIn(const Expr& expr) const {
    std::vector<int> symbols;
    ForEachNode(expr, [&](const Node& node) {
      if (node.Is<VarNode>()) symbols.push_back(symbol_named_.at(NameOf(node).view()));
    });
    return symbols;
  }

  Signature& signature_;
  const BothSides<LoweredFunc>& funcs_;
  std::optional<Uses> uses_;
  BothSides<std::optional<detail::IntegersByUse>> integers_;
  BothSides<std::map<std::string_view, Signature::Entity>> scalars_;
  std::map<std::string_view, int> symbol_named_;
  /// For each symbol, all the values of its type.
  std::vector<Interval> wholes_;
  std::vector<bool> is_untyped_;
};

}  // namespace

void Assumptions::Add(const std::string& text) {
  if (known_.insert(text).second) all_.push_back(text);
}

Signature::Signature(const BothSides<LoweredFunc>& funcs, Assumptions& assumptions)
    : funcs_(funcs) {
  const List<Argument>& before = funcs[kBefore]->args;
  const List<Argument>& after = funcs[kAfter]->args;
  if (before.size() != after.size()) {
    throw Undecided(fmt::format("the parameters do not pair: before has {} and after has {}",
                                before.size(), after.size()));
  }
  Pairing pairing(*this, funcs);
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i].value.kind() != after[i].value.kind()) {
      throw Undecided(fmt::format("the parameter {} is a buffer on one side only",
                                  NameOf(before[i].value).view()));
    }
    if (before[i].value.Is<VarNode>()) {
      pairing.AddScalar({before[i].value, after[i].value}, before[i].info);
    }
  }
  pairing.AddFreeVariables();
  for (const Argument& arg : before) {
    if (arg.value.Is<VarNode>()) pairing.AddRange(arg, assumptions);
  }
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i].value.Is<BufferNode>()) pairing.AddBuffer({&before[i], &after[i]});
  }
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (before[i].value.Is<VarNode>()) pairing.RequireNoNarrower(before[i], after[i]);
  }
  for (const auto& [var, range] : symbols) {
    if (range.min > range.max) throw Undecided(fmt::format("{} has no value", var->name.view()));
  }
  pairing.ListRanges(assumptions);
  has_typed_arrays =
      std::ranges::none_of(arrays, [](const Array& array) { return array.type.is_unknown(); });
}

std::vector<Def<Buffer>> TemporariesOf(const LoweredFunc& func) {
  std::vector<Def<Buffer>> buffers = func->temp_buffers.ToVector();
  ForEachNode(func, [&](const Node& node) {
    if (const auto* declaration = node.As<DeclareBuffer>()) buffers.push_back(declaration->buffer);
  });
  return buffers;
}

Type Signature::TypeOfTemporary(std::string_view name) const {
  if (!temporaries_) {
    temporaries_.emplace();
    for (const LoweredFunc& func : funcs_) {
      for (const Buffer& buffer : TemporariesOf(func)) {
        if (buffer->type.is_unknown()) continue;
        Type& type = temporaries_->try_emplace(buffer->name.view(), buffer->type).first->second;
        if (type != buffer->type || !type.is_plain()) type = kUnknownType;
      }
    }
  }
  const auto found = temporaries_->find(name);
  return found != temporaries_->end() ? found->second : kUnknownType;
}

double ElementsOf(const Array& array, const Box& sizes) {
  if (!array.shape) return HUGE_VAL;
  double elements = 1;
  for (const Expr& extent : *array.shape) elements *= static_cast<double>(sizes.Of(extent).max);
  return elements;
}

Box Signature::At(const Numbers& values) const {
  Box box;
  for (std::size_t i = 0; i < values.size(); ++i) box.Add(symbols[i].var, {values[i], values[i]});
  return box;
}

Simplifier Signature::Known() const {
  Simplifier known;
  for (const auto& [var, range] : symbols) {
    if (range.is_bounded()) known.Bind(var, Int(range.min), Int(range.max + 1));
  }
  return known;
}

}  // namespace cinn_ir::proving
