// A run's arguments and results.
#include <cinn_ir/interpreter.h>
#include <cinn_ir/verify.h>
#include <fmt/format.h>

#include <algorithm>

#include "machine.h"

namespace cinn_ir {
namespace {

using detail::Evaluator;
using detail::Memory;
using detail::Value;

const TensorData& Given(const Arguments& arguments, const Name& name, Type type,
                        const std::vector<std::int64_t>& shape) {
  const auto found = arguments.find(name.str());
  if (found == arguments.end() || found->second.type != type || found->second.shape != shape ||
      found->second.bits.size() != detail::CountCells(type, shape, name)) {
    throw RunError(RunFault::kCannotRun,
                   fmt::format("the argument {} must be given as {}[{}]", name.view(),
                               type.ToString(), fmt::join(shape, ", ")));
  }
  return found->second;
}

void BindScalars(const FuncNode& func, const Arguments& arguments, Evaluator& evaluator) {
  for (const Argument& arg : func.args) {
    const auto* var = arg.value.As<VarNode>();
    if (var == nullptr) continue;
    const Type type = var->type.WithConst(false);
    evaluator.Bind(
        {arg.value.header(), Value::FromBits(type, Given(arguments, var->name, type, {}).bits[0])});
  }
}

}  // namespace

Arguments SeededArguments(const LoweredFunc& func, std::uint64_t seed,
                          const std::map<std::string, double>& scalars) {
  std::mt19937_64 random(seed);
  const auto draw = [&](int least, int count) {
    return least + static_cast<double>(random() % count);
  };
  Arguments arguments;
  for (const Argument& arg : func->args) {
    const auto* var = arg.value.As<VarNode>();
    if (var == nullptr) continue;
    const auto given = scalars.find(var->name.str());
    double value = draw(5, 5);
    if (const auto* end = arg.info.end.As<IntImm>())
      value = std::min(value, static_cast<double>(end->value) - 1);
    if (const auto* begin = arg.info.begin.As<IntImm>())
      value = std::max(value, static_cast<double>(begin->value));
    if (!var->type.WithConst(false).is_plain()) {
      throw RunError(RunFault::kCannotRun,
                     fmt::format("the parameter {} is no number; declare it, as in `{}: int32`",
                                 var->name.view(), var->name.view()));
    }
    if (given != scalars.end()) value = given->second;
    TensorData data = TensorData::Of(var->type.WithConst(false), {}, {value});
    if (given != scalars.end() && !var->type.is_float() && data.ToDoubles()[0] != value) {
      throw RunError(RunFault::kCannotRun,
                     fmt::format("the parameter {} is {}, which cannot hold {}", var->name.view(),
                                 var->type.ToString(), value));
    }
    arguments[var->name.str()] = std::move(data);
  }
  for (const auto& scalar : scalars) {
    if (!arguments.contains(scalar.first)) {
      throw RunError(RunFault::kCannotRun, "there is no scalar parameter " + scalar.first);
    }
  }
  const RunOptions options;
  Evaluator evaluator(options);
  BindScalars(*func, arguments, evaluator);
  for (const Argument& arg : func->args) {
    const auto* buffer = arg.value.As<BufferNode>();
    if (buffer == nullptr) continue;
    const std::vector<std::int64_t> shape =
        evaluator.Extents(buffer->name, buffer->type, buffer->shape);
    std::vector<double> values(detail::CountCells(buffer->type, shape, buffer->name));
    // Integers may be used as indices, so they are not negative.
    for (double& value : values)
      value = buffer->type.is_float() ? draw(-4, 9) : draw(0, buffer->type.is_bool() ? 2 : 4);
    arguments[buffer->name.str()] = TensorData::Of(buffer->type, shape, values);
  }
  return arguments;
}

Arguments Interpret(const LoweredFunc& func, const Arguments& arguments,
                    const RunOptions& options) {
  Verify(func);
  Evaluator evaluator(options);
  BindScalars(*func, arguments, evaluator);
  std::vector<std::size_t> outputs;
  for (const Argument& arg : func->args) {
    if (!arg.value.Is<BufferNode>()) continue;
    const Buffer buffer = Downcast<Ref<BufferNode>>(arg.value);
    const std::size_t number = evaluator.Declare(buffer);
    Memory::Storage& storage = evaluator.memory().at(number);
    storage.is_scoped = false;
    if (arg.direction != Direction::kIn) outputs.push_back(number);
    if (arg.direction == Direction::kOut && !arguments.contains(buffer->name.str())) continue;
    const TensorData& data = Given(arguments, buffer->name, buffer->type, storage.shape);
    for (std::size_t i = 0; i < data.bits.size(); ++i)
      storage.cells[storage.CellOf(i)] = {data.bits[i], arg.direction != Direction::kOut};
  }
  for (const Buffer& buffer : func->temp_buffers) evaluator.Declare(buffer);
  detail::RunStatements(*func, evaluator);

  Arguments results;
  for (const std::size_t number : outputs) {
    const Memory::Storage& storage = evaluator.memory().at(number);
    TensorData& data = results[storage.buffer->name.str()] = {storage.type, storage.shape, {}};
    data.bits.resize(detail::CountCells(storage.type, storage.shape, storage.buffer->name));
    for (std::size_t i = 0; i < data.bits.size(); ++i)
      data.bits[i] = storage.cells[storage.CellOf(i)].bits;
  }
  return results;
}

}  // namespace cinn_ir
