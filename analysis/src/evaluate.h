// The values of expressions. A vector is evaluated one lane at a time.
#pragma once

#include <cinn_ir/interpreter.h>
#include <cinn_ir/scalar.h>

#include <map>
#include <random>
#include <vector>

#include "bindings.h"
#include "memory.h"

namespace cinn_ir::detail {

/// One lane of one element.
struct Address {
  std::size_t storage;
  std::size_t offset;
  Type type;
};

class Evaluator {
 public:
  explicit Evaluator(const RunOptions& options) : options_(options), random_(options.seed) {}

  /// `is_index` makes overflow a fault.
  Value Evaluate(const Expr& expr, int lane = 0, bool is_index = false);
  std::int64_t Index(const Expr& expr, int lane = 0);
  bool Test(const Expr& condition) { return Evaluate(condition, 0, true).integer != 0; }
  /// The type of one lane of a counter between these two. It throws if that is unknown.
  static Type TypeOfCounter(const Var& var, const Expr& first, const Expr& second);
  /// The extents of a tensor or a buffer.
  std::vector<std::int64_t> Extents(const Name& name, Type type, const Shape& shape);

  Address Locate(const Tensor& tensor, const List<Expr>& indices, int lane);
  Address Locate(const Expr& pointer, const List<Expr>& indices, int lane);
  void Write(const Stmt& stmt, const Address& address, const Value& value);

  /// The binding that `var` would get from `value`, which may be empty.
  Binding Compute(const Var& var, const Expr& value, bool is_index);
  void Bind(Binding binding);
  Binding& Find(const Node& name);
  /// Returns the number of the new storage.
  std::size_t Declare(const Buffer& buffer);
  void Declare(const Tensor& view);
  /// Counts one step. Values that were remembered may have changed since the last.
  void Step();

  Memory& memory() { return memory_; }
  Bindings& bindings() { return bindings_; }

 private:
  Value Compound(const Expr& expr, int lane, bool is_index);
  Value Read(const Address& address);
  Value Invoke(const Call& call, int lane, bool is_index);
  Value Fold(const Reduce& reduce, std::size_t axis, Value total, int lane);
  Value Indirect(const IndirectLoad& load, int lane);
  Address Within(std::size_t storage, std::int64_t offset, Type type, const Name& name);

  const RunOptions& options_;
  std::mt19937_64 random_;
  Memory memory_;
  Bindings bindings_;
  std::map<std::pair<const Header*, int>, Value> remembered_;
  std::uint64_t steps_ = 0;
  std::uint64_t impure_calls_ = 0;
};

}  // namespace cinn_ir::detail
