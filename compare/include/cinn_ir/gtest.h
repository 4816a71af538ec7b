// GoogleTest assertions on IR. Either side is IR or text, and a last argument may give options:
//
//   EXPECT_IR_EQ(func, R"(function f (...) { ... })", {.names = Names::kAlpha});
#pragma once

#include <cinn_ir/checks.h>
#include <cinn_ir/printer.h>
#include <gtest/gtest.h>

#include <ostream>
#include <utility>

// The switch keeps an `else` after the macro from attaching to its `if`.
#define CINN_IR_CHECK_(check, fail)                                                   \
  switch (0)                                                                          \
  case 0:                                                                             \
  default:                                                                            \
    if (const std::optional<std::string> cinn_ir_failure = check; !cinn_ir_failure) { \
    } else                                                                            \
      fail << *cinn_ir_failure

#define EXPECT_IR_EQ(...) CINN_IR_CHECK_(::cinn_ir::CheckEqual(__VA_ARGS__), ADD_FAILURE())
#define ASSERT_IR_EQ(...) CINN_IR_CHECK_(::cinn_ir::CheckEqual(__VA_ARGS__), GTEST_FAIL())
#define EXPECT_IR_NE(...) CINN_IR_CHECK_(::cinn_ir::CheckUnequal(__VA_ARGS__), ADD_FAILURE())
#define ASSERT_IR_NE(...) CINN_IR_CHECK_(::cinn_ir::CheckUnequal(__VA_ARGS__), GTEST_FAIL())
/// A relative file name starts at the working directory.
#define EXPECT_IR_GOLDEN(...) CINN_IR_CHECK_(::cinn_ir::CheckGolden(__VA_ARGS__), ADD_FAILURE())

namespace cinn_ir {

class IrEqMatcher {
 public:
  using is_gtest_matcher = void;

  IrEqMatcher(IrOrText expected, CompareOptions options)
      : expected_(std::move(expected)), options_(std::move(options)) {}

  bool MatchAndExplain(const IrOrText& actual, std::ostream* explanation) const {
    // Without a failure of its own, text that does not parse would satisfy Not(IrEq(...)).
    if (!CheckUnequal(actual, expected_, options_)) {
      if (explanation != nullptr)
        *explanation << CheckEqual(actual, expected_, options_).value_or("");
      return false;
    }
    const std::optional<std::string> failure = CheckEqual(actual, expected_, options_);
    if (failure) ADD_FAILURE() << *failure;
    return !failure;
  }
  void DescribeTo(std::ostream* out) const { *out << "is IR equal to the expected program"; }
  void DescribeNegationTo(std::ostream* out) const { *out << "is IR unequal to the given program"; }

 private:
  IrOrText expected_;
  CompareOptions options_;
};

/// For gMock: `EXPECT_THAT(funcs, ElementsAre(IrEq(first), IrEq("...")))`.
inline IrEqMatcher IrEq(IrOrText expected, CompareOptions options = {}) {
  return {std::move(expected), std::move(options)};
}

}  // namespace cinn_ir
