#include <cinn_ir/checked_side.h>
#include <cinn_ir/checks.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/replace_file.h>
#include <cinn_ir/report.h>
#include <fmt/core.h>

#include <cstdlib>

namespace cinn_ir {
namespace {

constexpr std::string_view kUpdateHint = "run with CINN_IR_UPDATE_GOLDEN=1 to write it";

template <class F>
std::optional<std::string> Guarded(const F& check) {
  try {
    return check();
  } catch (const Error& error) {
    return error.what();
  }
}

void WriteGolden(const Node& ir, const std::string& file, const CompareOptions& options) {
  const std::string text = Print(ir) + '\n';
  // Text keeps neither sharing nor users' objects, and a file that could never match helps no one.
  if (!IrEqual(Parse(text, "the text of actual"), ir, options))
    throw Error("actual does not equal its own text under these options");
  ReplaceFile(file, text);
}

}  // namespace

std::optional<std::string> CheckEqual(const IrOrText& actual, const IrOrText& expected,
                                      const CompareOptions& options) {
  return Guarded([&]() -> std::optional<std::string> {
    const CheckedSide lhs(actual, "actual");
    const CheckedSide rhs(expected, "expected");
    if (IrEqual(lhs.node(), rhs.node(), options)) return std::nullopt;
    return "actual (left) and expected (right) differ\n" +
           DiffText(lhs.program(), rhs.program(), options);
  });
}

std::optional<std::string> CheckUnequal(const IrOrText& actual, const IrOrText& other,
                                        const CompareOptions& options) {
  return Guarded([&]() -> std::optional<std::string> {
    const CheckedSide lhs(actual, "actual");
    if (!IrEqual(lhs.node(), CheckedSide(other, "expected").node(), options)) return std::nullopt;
    return "the programs should differ, but both are " + PrintBrief(lhs.node());
  });
}

std::optional<std::string> CheckGolden(const IrOrText& actual, const std::string& file,
                                       const CompareOptions& options) {
  const char* const setting = std::getenv("CINN_IR_UPDATE_GOLDEN");
  const bool update = setting != nullptr && std::string_view(setting) == "1";
  return Guarded([&]() -> std::optional<std::string> {
    const CheckedSide lhs(actual, "actual");
    std::optional<Source> golden;
    try {
      // With a folder in front, `-` is a file and not standard input.
      golden.emplace(SourceText::Read(file == "-" ? "./-" : file));
    } catch (const ParseError& error) {
      if (!update) return fmt::format("{}\n{}", error.what(), kUpdateHint);
    }
    if (golden && IrEqual(lhs.node(), golden->root(), options)) return std::nullopt;
    if (!update) {
      return fmt::format("actual (left) and {} (right) differ\n{}if actual is right, {}",
                         Printable(file), DiffText(lhs.program(), Program(*golden), options),
                         kUpdateHint);
    }
    WriteGolden(lhs.node(), file, options);
    return std::nullopt;
  });
}

}  // namespace cinn_ir
