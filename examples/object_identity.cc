// A type that says nothing about itself is equal only to the very same value.
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/object.h>

#include <memory>

struct Stream {
  int device = 0;
};

cinn_ir::Expr Launch(const std::shared_ptr<Stream>& stream) {
  return Make(cinn_ir::Call{.name = "launch", .attrs = {{"stream", cinn_ir::MakeObject(stream)}}});
}

int main() {
  const auto first = std::make_shared<Stream>();
  const auto second = std::make_shared<Stream>();
  return IrEqual(Launch(first), Launch(first)) && !IrEqual(Launch(first), Launch(second)) ? 0 : 1;
}
