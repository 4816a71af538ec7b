#include <cinn_ir/equivalence_report.h>
#include <cinn_ir/regression.h>

#include <sstream>

#include "require.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cinn_ir;  // NOLINT(google-build-using-namespace)
  Report report;
  try {
    report = ComparePasses(SourceText::Copy("log", fuzz::Text(data, size)));
  } catch (const ParseError&) {
    return 0;
  }
  VerifyPasses(report, {.options = fuzz::kBudget});
  std::ostringstream out;
  WriteText(report, out);
  WriteJson(report, out);
  WriteHtml(report, out);
  fuzz::Require(!out.str().contains('\x1b'), "an escape reached the report", Expr(0));
  return 0;
}
