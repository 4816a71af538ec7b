// The programs in the manual are real.
#include <cinn_ir/gtest.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/verify.h>

#include "support/files.h"

namespace cinn_ir::test {
namespace {

TEST(Docs, EachProgramOnTheTextFormParsesAndVerifies) {
  const std::string page = ReadFile(InProject("docs/text-form.md"));
  const std::string fence = "```ir\n";
  int programs = 0;
  for (std::size_t at = page.find(fence); at != std::string::npos; at = page.find(fence, at)) {
    at += fence.size();
    const Node program = Parse(page.substr(at, page.find("```", at) - at));
    EXPECT_NO_THROW(Verify(program)) << program;
    EXPECT_IR_EQ(program, Print(program));
    ++programs;
  }
  EXPECT_EQ(programs, 3);
}

}  // namespace
}  // namespace cinn_ir::test
