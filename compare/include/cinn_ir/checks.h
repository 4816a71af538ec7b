// The checks behind the test assertions, free of any test framework. Each returns why it failed,
// or nothing.
#pragma once

#include <cinn_ir/compare_options.h>
#include <cinn_ir/node.h>

#include <optional>
#include <string>
#include <string_view>

namespace cinn_ir {

/// IR, or text to parse as IR.
struct IrOrText {
  IrOrText(Node ir) : node(std::move(ir)) {}
  template <Handle H>
  IrOrText(const H& ir) : node(ir) {}
  IrOrText(const char* ir) : text(ir) {}
  IrOrText(std::string_view ir) : text(ir) {}
  IrOrText(std::string ir) : text(std::move(ir)) {}

  Node node;
  std::optional<std::string> text;
};

/// Text that does not parse fails both of these.
std::optional<std::string> CheckEqual(const IrOrText& actual, const IrOrText& expected,
                                      const CompareOptions& options = {});
std::optional<std::string> CheckUnequal(const IrOrText& actual, const IrOrText& other,
                                        const CompareOptions& options = {});

/// Compares with the program in a file. If CINN_IR_UPDATE_GOLDEN is 1, a file that differs or is
/// missing is replaced, atomically, and the check passes.
std::optional<std::string> CheckGolden(const IrOrText& actual, const std::string& file,
                                       const CompareOptions& options = {});

}  // namespace cinn_ir
