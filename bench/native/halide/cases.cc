// Halide's side of the cases of the same names in ours/. It is one file because Halide.h is slow
// to compile.
#include <Halide.h>

#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "common/description.h"
#include "common/harness.h"

namespace cinn_ir::bench {
namespace {

namespace ir = Halide::Internal;
using Halide::Expr;

/// Calls the nodes' own constructors, which cost less than Halide's operators and fold nothing.
class Builder {
 public:
  explicit Builder(const Description& description)
      : description_(description), code_(description), variables_(description.variables.size()) {}

  ir::Stmt Statements() {
    std::vector<ir::Stmt> stmts(code_.Index());
    for (ir::Stmt& stmt : stmts) stmt = code_.Operator() == Op::kLoop ? NextLoop() : NextStore();
    return ir::Block::make(stmts);
  }

 private:
  ir::Stmt NextLoop() {
    const std::size_t id = code_.Index();
    const std::string& name = description_.variables[id];
    variables_[id] = ir::Variable::make(Halide::Int(32), name);
    const std::int32_t extent = code_.Int();
    return ir::For::make(name, 0, extent, ir::ForType::Serial, Halide::DeviceAPI::None,
                         Statements());
  }

  ir::Stmt NextStore() {
    const TensorDescription& tensor = description_.tensors[code_.Index()];
    const std::vector<Expr> indices = Indices(tensor);
    return ir::Provide::make(tensor.name, {Value()}, indices, always_);
  }

  std::vector<Expr> Indices(const TensorDescription& tensor) {
    std::vector<Expr> indices(tensor.shape.size());
    for (Expr& index : indices) index = Value();
    return indices;
  }

  Expr Value() {
    switch (code_.Operator()) {
      case Op::kInt:
        return code_.Int();
      case Op::kFloat:
        return code_.Float();
      case Op::kVar:
        return variables_[code_.Index()];
      case Op::kLoad: {
        const TensorDescription& tensor = description_.tensors[code_.Index()];
        return ir::Call::make(Halide::Float(32), tensor.name, Indices(tensor), ir::Call::Halide);
      }
      case Op::kAdd:
        return Operation<ir::Add>();
      case Op::kSub:
        return Operation<ir::Sub>();
      case Op::kMul:
        return Operation<ir::Mul>();
      case Op::kDiv:
        return Operation<ir::Div>();
      case Op::kMin:
        return Operation<ir::Min>();
      case Op::kMax:
        return Operation<ir::Max>();
      default:
        Fail("expected a value in the description");
    }
  }

  template <class Node>
  Expr Operation() {
    Expr a = Value();
    return Node::make(std::move(a), Value());
  }

  const Description& description_;
  Cursor code_;
  std::vector<Expr> variables_;
  Expr always_ = ir::const_true();
};

ir::Stmt Build(const Description& description) { return Builder(description).Statements(); }

std::string Print(const ir::Stmt& stmt) {
  std::ostringstream text;
  text << stmt;
  return std::move(text).str();
}

void Equal(benchmark::State& state) {
  static const ir::Stmt kLeft = Build(ReadDescription("left"));
  static const ir::Stmt kRight = Build(ReadDescription("right"));
  Time(state, [] { return ir::equal(kLeft, kRight); });
}
BENCHMARK(Equal);

void BuildAndCompare(benchmark::State& state) {
  static const Description kProgram = ReadDescription("left");
  Time(state, [] { return ir::equal(Build(kProgram), Build(kProgram)); });
}
BENCHMARK(BuildAndCompare);

void Memory(benchmark::State& state) {
  const Description program = ReadDescription("left");
  Weigh(state, [&] { return Build(program); });
}
BENCHMARK(Memory)->Iterations(1);

void PrintText(benchmark::State& state) {
  static const ir::Stmt kProgram = Build(ReadDescription("left"));
  static const std::string kText = Print(kProgram);
  Time(state, [] { return Print(kProgram) == kText; });
}
BENCHMARK(PrintText);

/// Arithmetic operators and loads, as often as they are written.
class OperationCounter : public ir::IRMutator {
 public:
  using ir::IRMutator::mutate;
  Expr mutate(const Expr& expr) override {
    const bool is_free =
        ir::is_const(expr) || expr.as<ir::Variable>() != nullptr || expr.as<ir::Let>() != nullptr;
    count += is_free ? 0 : 1;
    return ir::IRMutator::mutate(expr);
  }

  int count = 0;
};

void Cse(benchmark::State& state) {
  static const ir::Stmt kProgram = Build(ReadDescription("left"));
  Time(state, [] { return ir::common_subexpression_elimination(kProgram).defined(); });
  OperationCounter counter;
  counter.mutate(ir::common_subexpression_elimination(kProgram));
  state.counters["operations"] = counter.count;
}
BENCHMARK(Cse);

}  // namespace
}  // namespace cinn_ir::bench
