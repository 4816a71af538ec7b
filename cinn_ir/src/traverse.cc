#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/error.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/traverse.h>

#include <boost/container/small_vector.hpp>
#include <tuple>

#include "handles.h"

namespace cinn_ir {
namespace {

using detail::kHasRole;
using detail::kIsA;

/// A new child, and its place in the order of ForEachHandle.
struct Change {
  std::size_t ordinal;
  Node child;
};
using Changes = boost::container::small_vector<Change, 4>;

/// Overwrites some of the handles of a struct.
class Refill {
 public:
  explicit Refill(Changes& changes) : next_(changes.data()), end_(next_ + changes.size()) {}

  template <class T>
  void Field(T& field) {
    if constexpr (kHasRole<T, AnnotationTag>) {
      Field<typename T::Plain>(field);
    } else if constexpr (std::is_base_of_v<Body, T>) {
      if (Node* child = Take()) field = Body(Downcast<Stmt>(std::move(*child)));
    } else if constexpr (Handle<T>) {
      if (Node* child = field.defined() ? Take() : nullptr) field = Downcast<T>(std::move(*child));
    } else if constexpr (detail::SequenceField<T>) {
      for (auto& item : field) Field(item);
    } else if constexpr (kIsA<T, Map>) {
      if (field.empty()) return;
      auto entries = field.entries().ToVector();
      for (auto& entry : entries) {
        if (std::is_same_v<T, VarMap> && IsChanged() && !next_->child.template Is<VarNode>()) {
          throw BuildError("the key " + Excerpt(KeyStep(entry.key, 0).name) +
                           " of an attribute's map can only become another variable");
        }
        Field(entry);
      }
      field = T(std::move(entries));
    } else if constexpr (kIsA<T, std::optional>) {
      if (field.has_value()) Field(*field);
    } else if constexpr (std::is_same_v<T, AttrValue>) {
      boost::apply_visitor([&](auto& held) { Field(held); }, field);
    } else if constexpr (HasFields<T>) {
      std::apply([&](auto&... parts) { (this->Field(parts), ...); }, field.Fields());
    } else {
      static_assert(detail::PlainField<T>, "no rewrite rule for this field");
    }
  }

 private:
  bool IsChanged() const { return next_ != end_ && next_->ordinal == ordinal_; }
  /// Moves on by one handle, and returns what replaces it, if anything does.
  Node* Take() {
    Node* child = IsChanged() ? &(next_++)->child : nullptr;
    ++ordinal_;
    return child;
  }

  Change* next_;
  Change* end_;
  std::size_t ordinal_ = 0;
};

using Replace = FunctionRef<Node(const Node&, Role)>;

[[gnu::noinline]] void Note(Changes& changes, std::size_t ordinal, Node&& child) {
  changes.push_back({ordinal, std::move(child)});
}

// Out of line, so that a deep recursion does not carry a copy of a struct in each frame.
template <class T>
[[gnu::noinline]] Node Rebuild(const T& fields, Changes& changes) {
  T copy = fields;
  Refill(changes).Field(copy);
  return Make(std::move(copy));
}

template <class T>
[[gnu::noinline]] Node MapFields(const Node& node, const T& fields, Replace replace) {
  if constexpr (std::is_same_v<T, BinaryOp>) {
    Node a = replace(fields.a, Role::kValue);
    Node b = replace(fields.b, Role::kValue);
    if (a.SameAs(fields.a) && b.SameAs(fields.b)) return node;
    return MakeBinary(node.kind(), Downcast<Expr>(std::move(a)), Downcast<Expr>(std::move(b)));
  } else if constexpr (std::is_same_v<T, ObjectNode>) {
    return node;
  } else {
    Changes changes;
    std::size_t ordinal = 0;
    detail::ForEachHandle(fields, Role::kValue, [&](const Node& child, Role role) {
      Node result = replace(child, role);
      if (!result.SameAs(child)) Note(changes, ordinal, std::move(result));
      ++ordinal;
    });
    return changes.empty() ? node : Rebuild(fields, changes);
  }
}

}  // namespace

void ForEachChild(const Node& node, FunctionRef<void(const Node&, Role)> visit) {
  if (!node.defined()) detail::ThrowWrongKind(node, Node::kExpected);
  detail::Dispatch(node.header(),
                   [&](const auto& fields) { detail::ForEachHandle(fields, Role::kValue, visit); });
}

Node MapChildren(const Node& node, Replace replace) {
  if (!node.defined()) detail::ThrowWrongKind(node, Node::kExpected);
  if (IsLeaf(node.kind())) return node;
  return detail::Dispatch(node.header(),
                          [&](const auto& fields) { return MapFields(node, fields, replace); });
}

}  // namespace cinn_ir
