// A struct that lists its fields gets equality, a hash and mismatch paths.
#include <cinn_ir/builder.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/object.h>

#include <iostream>

/// A map from a logical index to an offset.
struct Layout {
  cinn_ir::Def<cinn_ir::Var> index;  // In scope for the fields listed after it.
  cinn_ir::Expr offset;
  std::vector<int> tiles;
  cinn_ir::Ignored<std::string> origin;
  CINN_IR_FIELDS(index, offset, tiles, origin)
};

int main() {
  const cinn_ir::Var i("i");
  const cinn_ir::Var j("j");
  const cinn_ir::Object a = cinn_ir::MakeObject(Layout{i, i * 2, {4, 8}, "by hand"});
  const cinn_ir::Object b = cinn_ir::MakeObject(Layout{j, j * 2, {4, 8}, "by search"});
  const cinn_ir::Object c = cinn_ir::MakeObject(Layout{j, j * 2, {4, 16}, "by search"});

  const cinn_ir::CompareOptions alpha = {.names = cinn_ir::Names::kAlpha};
  const auto mismatch = FirstMismatch(a, c, alpha);
  const std::string path = mismatch ? ToString(mismatch->lhs_path) : "nothing";
  std::cout << "a and c differ at " << path << '\n';
  return IrEqual(a, b, alpha) && IrHash(a, alpha) == IrHash(b, alpha) && path == "tiles[1]" ? 0 : 1;
}
