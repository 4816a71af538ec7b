// The word for each value of the IR's enums, as the text form and the reports spell it.
#pragma once

#include <cinn_ir/func.h>

#include <cstddef>
#include <optional>
#include <string_view>

namespace cinn_ir {

template <class Enum>
struct EnumNames;

#define CINN_IR_ENUM_NAMES(Enum, last, ...)                                       \
  template <>                                                                     \
  struct EnumNames<Enum> {                                                        \
    static constexpr std::string_view kNames[] = {__VA_ARGS__};                   \
    static_assert(std::size(kNames) == static_cast<std::size_t>(Enum::last) + 1); \
  };
CINN_IR_ENUM_NAMES(MemoryType, kGpuLocal, "auto", "heap", "stack", "gpu_shared", "gpu_local")
CINN_IR_ENUM_NAMES(CallType, kIsl, "extern", "cinn", "intrinsic", "isl")
CINN_IR_ENUM_NAMES(Effect, kRandom, "side_effects", "pure", "reads_memory", "random")
CINN_IR_ENUM_NAMES(AxisKind, kReduce, "unstated", "spatial", "reduce")
CINN_IR_ENUM_NAMES(ReduceOp, kAny, "sum", "sub", "mul", "div", "max", "min", "all", "any")
CINN_IR_ENUM_NAMES(IntrinsicKind, kArgsConstruct, "get_addr", "cinn_buffer_get_data_handle",
                   "cinn_buffer_get_data_const_handle", "cinn_buffer_create", "pod_value_to",
                   "cinn_args_construct")
CINN_IR_ENUM_NAMES(ForKind, kDefault, "serial", "parallel", "unroll", "vectorize", "thread_bind",
                   "default")
CINN_IR_ENUM_NAMES(Direction, kInOut, "unknown", "in", "out", "inout")
CINN_IR_ENUM_NAMES(DeviceApi, kOpenCl, "unknown", "host", "gpu", "cuda", "opencl")

template <class Enum>
constexpr std::string_view EnumName(Enum value) {
  return EnumNames<Enum>::kNames[static_cast<std::size_t>(value)];
}

template <class Enum>
constexpr std::optional<Enum> EnumFromName(std::string_view name) {
  for (std::size_t i = 0; i < std::size(EnumNames<Enum>::kNames); ++i) {
    if (EnumNames<Enum>::kNames[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace cinn_ir
