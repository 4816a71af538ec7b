// The strings that stand in Python for the enums that the text form has no words for.
#pragma once

#include <cinn_ir/compare_options.h>
#include <cinn_ir/enum_names.h>
#include <cinn_ir/interpreter.h>
#include <cinn_ir/ir_diff.h>

namespace cinn_ir {

#define CINN_IR_WORDS(Enum, last, ...)                                            \
  template <>                                                                     \
  struct EnumNames<Enum> {                                                        \
    static constexpr std::string_view kNames[] = {__VA_ARGS__};                   \
    static_assert(std::size(kNames) == static_cast<std::size_t>(Enum::last) + 1); \
  };
CINN_IR_WORDS(Names, kAlpha, "exact", "suffix", "alpha")
CINN_IR_WORDS(Difference::Kind, kRemoved, "changed", "inserted", "removed")
CINN_IR_WORDS(RunFault, kCannotRun, "out_of_range", "unwritten_read", "overflow",
              "division_by_zero", "race", "divergent_barrier", "cannot_run")
#undef CINN_IR_WORDS

}  // namespace cinn_ir
