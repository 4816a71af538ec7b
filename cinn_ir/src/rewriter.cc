#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/rewriter.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>

#include <boost/unordered/unordered_flat_map.hpp>

namespace cinn_ir {

Node IrRewriter::Rewrite(const Node& node) {
  if (!node.defined()) detail::ThrowWrongKind(node, Node::kExpected);
  const detail::ScopedValue current(current_, &node);
  return WithStack([&] {
    return detail::DispatchExact(node.header(),
                                 [&](const auto& fields) -> Node { return Visit(fields); });
  });
}

Node IrRewriter::RewriteChildren() {
  return MapChildren(*current_, [&](const Node& child, Role /*role*/) { return Rewrite(child); });
}

#define CINN_IR_ROW(kind, Struct, Base) \
  Base IrRewriter::Visit(const Struct& /*node*/) { return Base(RewriteChildren().Detach()); }
CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW

namespace {

struct DistinctRewrite {
  Node operator()(const Node& node, Role /*role*/) const {
    const bool shared = node.header()->shared();
    if (shared) {
      if (const auto found = done.find(node.header()); found != done.end()) return found->second;
    }
    Node result = rule(WithStack([&] { return MapChildren(node, *this); }));
    if (shared) done.emplace(node.header(), result);
    return result;
  }

  FunctionRef<Node(const Node&)> rule;
  boost::unordered_flat_map<const detail::Header*, Node>& done;
};

}  // namespace

Node Rewrite(const Node& root, FunctionRef<Node(const Node&)> rule) {
  if (!root.defined()) detail::ThrowWrongKind(root, Node::kExpected);
  boost::unordered_flat_map<const detail::Header*, Node> done;
  return DistinctRewrite{rule, done}(root, Role::kValue);
}

}  // namespace cinn_ir
