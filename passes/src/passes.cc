#include <cinn_ir/escape.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/passes.h>
#include <cinn_ir/verify.h>

#include "common.h"

namespace cinn_ir {
namespace {

Node MapUnits(const Node& node, FunctionRef<Node(const Node&)> pass) {
  if (node.Is<FuncNode>()) return pass(node);
  if (IsStmt(node.kind())) {
    // A pass may need to put a Let before a lone statement.
    const Body body = Downcast<Stmt>(node);
    Node result = pass(body);
    return IrEqual(result, body) ? node : result;
  }
  if (!node.Is<ModuleNode>()) throw Error("a pass needs a function, a module or a statement");
  return MapChildren(node, [&](const Node& child, Role /*role*/) {
    return IsEntity(child.kind()) ? child : WithStack([&] { return MapUnits(child, pass); });
  });
}

PassResult ResultOf(const Node& before, const Node& after) {
  return IrEqual(before, after) ? PassResult{before, false} : PassResult{after, true};
}

}  // namespace

PassResult passes::RunOnUnits(const Node& program, FunctionRef<Node(const Node&)> pass) {
  Verify(program);
  return ResultOf(program, MapUnits(program, pass));
}

PassResult RunPasses(const Node& program, const std::vector<std::string>& names,
                     const CseOptions& options) {
  Node current = program;
  for (const std::string& name : names) {
    if (name == "cse") {
      current = Cse(current, options).program;
    } else if (name == "simplify") {
      current = Simplify(current).program;
    } else if (name == "lower") {
      current = Lower(current).program;
    } else {
      throw Error("there is no pass " + Excerpt(name) + "; choose from cse, simplify and lower");
    }
  }
  return ResultOf(program, current);
}

}  // namespace cinn_ir
