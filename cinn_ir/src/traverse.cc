#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/error.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/traverse.h>

#include <vector>

#include "handles.h"

namespace cinn_ir {
namespace {

using detail::kHasRole;
using detail::kIsA;

/// Overwrites the handles of a struct, in the order of ForEachHandle.
class Refill {
 public:
  explicit Refill(Node* next) : next_(next) {}

  template <class T>
  void Field(T& field) {
    if constexpr (kHasRole<T, AnnotationTag>) {
      Field<typename T::Plain>(field);
    } else if constexpr (std::is_base_of_v<Body, T>) {
      field = Body(Downcast<Stmt>(std::move(*next_++)));
    } else if constexpr (Handle<T>) {
      if (field.defined()) field = Downcast<T>(std::move(*next_++));
    } else if constexpr (detail::SequenceField<T>) {
      for (auto& item : field) Field(item);
    } else if constexpr (kIsA<T, Map>) {
      auto entries = field.entries().ToVector();
      for (auto& entry : entries) {
        if (std::is_same_v<T, VarMap> && !next_->Is<VarNode>()) {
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
      ForEachField(field, [&](std::string_view /*name*/, auto& part) { this->Field(part); });
    } else {
      static_assert(detail::PlainField<T>, "no rewrite rule for this field");
    }
  }

 private:
  Node* next_;
};

using Replace = FunctionRef<Node(const Node&, Role)>;

// Out of line, so that a deep recursion does not carry a copy of a struct in each frame.
template <class T>
[[gnu::noinline]] Node Rebuild(const T& fields, std::vector<Node>& children) {
  T copy = fields;
  Refill(children.data()).Field(copy);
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
    // `children` stays empty until the first change, so that an unchanged node costs no copy.
    std::vector<Node> children;
    std::size_t unchanged = 0;
    ForEachChild(node, [&](const Node& child, Role role) {
      Node result = replace(child, role);
      if (children.empty()) {
        if (result.SameAs(child)) {
          ++unchanged;
          return;
        }
        ForEachChild(node, [&](const Node& earlier, Role /*role*/) {
          if (children.size() < unchanged) children.push_back(earlier);
        });
      }
      children.push_back(std::move(result));
    });
    return children.empty() ? node : Rebuild(fields, children);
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
