// A type with its own equality and hash. Equal values must have equal hashes.
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/object.h>

#include <numeric>

struct Ratio {
  std::int64_t top;
  std::int64_t bottom;

  bool IrEqual(const Ratio& other) const { return top * other.bottom == other.top * bottom; }
  std::uint64_t IrHash() const { return top / std::gcd(top, bottom); }
};

cinn_ir::Expr Resize(Ratio scale) {
  return Make(cinn_ir::Call{.name = "resize", .attrs = {{"scale", cinn_ir::MakeObject(scale)}}});
}

int main() {
  const bool reduced =
      IrEqual(Resize({1, 2}), Resize({2, 4})) && IrHash(Resize({1, 2})) == IrHash(Resize({2, 4}));
  return reduced && !IrEqual(Resize({1, 2}), Resize({1, 3})) ? 0 : 1;
}
