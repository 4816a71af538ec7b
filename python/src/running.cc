// What running.py calls.
#include <cinn_ir/functions.h>
#include <cinn_ir/interpreter.h>

#include <cstring>

#include "define.h"
#include "gil.h"

namespace cinn_ir::python {

/// Its type, its shape, and eight bytes for each lane. running.py makes arrays of these.
template <>
struct Convert<TensorData> {
  static TensorData From(nb::handle object) {
    const nb::tuple parts = ItemsOf(object);
    if (parts.size() != 3) ThrowWrongType(object, Hint(Flow::kGiven));
    TensorData data{
        FromPython<Type>(parts[0]), FromPython<std::vector<std::int64_t>>(parts[1]), {}};
    const std::string bytes = FromPython<ConstantData>(parts[2]).bytes;
    data.bits.resize(bytes.size() / sizeof(std::uint64_t));
    if (!data.bits.empty())
      std::memcpy(data.bits.data(), bytes.data(), data.bits.size() * sizeof(std::uint64_t));
    return data;
  }
  static nb::object To(const TensorData& data) {
    return nb::make_tuple(ToPython(data.type), ToPython(data.shape),
                          nb::bytes(data.bits.data(), data.bits.size() * sizeof(std::uint64_t)));
  }
  static std::string Hint(Flow /*flow*/) { return "tuple[Type, tuple[int, ...], bytes]"; }
};

void BindInterpreter(nb::module_& module) {
  module.attr("_MAX_STEPS") = RunOptions().max_steps;
  Define(
      module, "_sole_function", "program", "", +[](nb::handle program) {
        LoweredFunc func = SoleFunction(FromPython<Node>(program));
        if (!func.defined()) ThrowWrongType(program, "one function");
        return func;
      });
  Define(
      module, "_interpret", "func arguments seed max_steps", "",
      +[](const LoweredFunc& func, const Arguments& arguments, std::uint64_t seed,
          std::uint64_t max_steps) {
        return WithoutGil([&] { return Interpret(func, arguments, {seed, max_steps}); });
      });
  Define(
      module, "_seeded_arguments", "func seed scalars", "",
      +[](const LoweredFunc& func, std::uint64_t seed,
          const std::map<std::string, double>& scalars) {
        return WithoutGil([&] { return SeededArguments(func, seed, scalars); });
      });
}

}  // namespace cinn_ir::python
