// Changes the rule for one kind of node: here a loop's kind does not count.
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/parser.h>

#include <iostream>

class AnyLoopKind : public cinn_ir::IrEqualVisitor {
 public:
  using IrEqualVisitor::IrEqualVisitor;

 protected:
  // The base version still sees every other field, also one that For gains later.
  bool Visit(const cinn_ir::For& a, const cinn_ir::For& b) override {
    cinn_ir::For like_b = a;
    like_b.kind = b.kind;
    like_b.vector_factor = b.vector_factor;
    like_b.thread_axis = b.thread_axis;
    return IrEqualVisitor::Visit(like_b, b);
  }
};

int main() {
  const cinn_ir::Node serial = cinn_ir::Parse("serial for (i, 0, 8) B[i] = A[i]");
  const cinn_ir::Node vector = cinn_ir::Parse("vectorize[4] for (j, 0, 8) B[j] = A[j]");
  const cinn_ir::Node shorter = cinn_ir::Parse("vectorize[4] for (j, 0, 4) B[j] = A[j]");

  AnyLoopKind comparer({.names = cinn_ir::Names::kAlpha});
  const auto mismatch = comparer.FirstMismatch(serial, shorter);
  if (mismatch) std::cout << mismatch->ToString() << '\n';
  return comparer.Compare(serial, vector) && mismatch ? 0 : 1;
}
