#include "equivalence/oracle.h"

#include <cinn_ir/scalar.h>

#include <cmath>

namespace cinn_ir::test {
namespace {

std::size_t OffsetOf(const TensorData& data, const std::vector<std::int64_t>& element) {
  std::int64_t offset = 0;
  for (std::size_t i = 0; i < element.size(); ++i) {
    offset = offset * (i < data.shape.size() ? data.shape[i] : data.type.lanes()) + element[i];
  }
  return offset;
}

std::string CheckProof(const LoweredFunc& before, const LoweredFunc& after, bool is_exact) {
  for (int seed = 1; seed <= 3; ++seed) {
    Arguments inputs = SeededArguments(before, seed);
    // Sums of these round, so that they show a change of order.
    for (auto& [name, data] : inputs) {
      if (!is_exact || seed == 1 || !data.type.is_float()) continue;
      std::vector<double> values = data.ToDoubles();
      for (std::size_t i = 0; i < values.size(); ++i) values[i] += std::sin(static_cast<double>(i));
      data = TensorData::Of(data.type, data.shape, values);
    }
    Arguments expected;
    try {
      expected = Interpret(before, inputs);
    } catch (const RunError&) {
      continue;
    }
    try {
      for (const auto& [name, data] : Interpret(after, inputs)) {
        if (is_exact && data != expected.at(name)) return name + " has other bits";
        const std::vector<double> values = data.ToDoubles();
        const std::vector<double> right = expected.at(name).ToDoubles();
        for (std::size_t i = 0; i < values.size(); ++i) {
          if (std::abs(values[i] - right[i]) > 1e-4 * std::abs(right[i])) return name + " differs";
        }
      }
    } catch (const RunError& error) {
      return std::string("after was proved, but: ") + error.what();
    }
  }
  return "";
}

std::string CheckExample(const LoweredFunc& before, const LoweredFunc& after,
                         const Counterexample& example) {
  Arguments inputs;
  try {
    inputs = SeededArguments(before, 1, {example.sizes.begin(), example.sizes.end()});
  } catch (const RunError&) {
    return "";  // The sizes are too large to run.
  }
  for (const auto& [tensor, index, value] : example.inputs) {
    TensorData& data = inputs.at(tensor);
    const double number = value == "true" ? 1 : value == "false" ? 0 : std::stod(value);
    data.bits.at(OffsetOf(data, index)) = TensorData::Of(data.type, {}, {number}).bits[0];
  }
  for (const bool is_before : {true, false}) {
    const bool should_fault = example.fault && example.fault_is_in_before == is_before;
    try {
      Arguments outputs = inputs;
      for (auto& [name, data] : Interpret(is_before ? before : after, inputs)) outputs[name] = data;
      if (should_fault) return "the fault does not happen";
      if (example.fault) continue;
      const TensorData& data = outputs.at(example.tensor);
      const std::string value =
          detail::Value::FromBits(detail::LaneType(data.type),
                                  data.bits.at(OffsetOf(data, example.element)))
              .ToString();
      if (value != (is_before ? example.before_value : example.after_value))
        return "the value is " + value;
    } catch (const RunError& error) {
      // With a fault elsewhere, `after` is different all the same.
      return is_before && !should_fault ? std::string("before has a fault: ") + error.what() : "";
    }
  }
  return example.before_value == example.after_value ? "the two values are one" : "";
}

}  // namespace

std::string Contradiction(const LoweredFunc& before, const LoweredFunc& after,
                          const Equivalence& result) {
  if (result.IsProved()) return CheckProof(before, after, result.verdict == Verdict::kEquivalent);
  if (result.counterexample) return CheckExample(before, after, *result.counterexample);
  return result.verdict == Verdict::kDifferent ? "there is no counterexample" : "";
}

}  // namespace cinn_ir::test
