#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>
#include <cinn_ir/visitor.h>

#include <boost/unordered/unordered_flat_set.hpp>

namespace cinn_ir {

void IrVisitor::Walk(const Node& node) {
  if (!node.defined()) detail::ThrowWrongKind(node, Node::kExpected);
  const detail::ScopedValue current(current_, &node);
  WithStack(
      [&] { detail::DispatchExact(node.header(), [&](const auto& fields) { Visit(fields); }); });
}

void IrVisitor::WalkChildren() {
  ForEachChild(*current_, [&](const Node& child, Role /*role*/) { Walk(child); });
}

#define CINN_IR_ROW(kind, Struct, Base) \
  void IrVisitor::Visit(const Struct& /*node*/) { WalkChildren(); }
CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW

namespace {

struct DistinctWalk {
  void operator()(const Node& node, Role /*role*/) const {
    if (node.header()->shared() && !seen.insert(node.header()).second) return;
    WithStack([&] { ForEachChild(node, *this); });
    visit(node);
  }

  FunctionRef<void(const Node&)> visit;
  boost::unordered_flat_set<const detail::Header*>& seen;
};

}  // namespace

void ForEachNode(const Node& root, FunctionRef<void(const Node&)> visit) {
  boost::unordered_flat_set<const detail::Header*> seen;
  DistinctWalk{visit, seen}(Downcast<Node>(root), Role::kValue);
}

}  // namespace cinn_ir
