#include "support/files.h"

#include <cinn_ir/parser.h>

#include <cstdlib>
#include <fstream>

namespace cinn_ir::test {

namespace fs = std::filesystem;

fs::path InProject(std::string_view relative) { return fs::path(CINN_IR_ROOT) / relative; }

std::optional<fs::path> CasesFolder() {
  const char* folder = std::getenv("CINN_IR_CASES");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return folder;
}

Node Fault(std::string_view name, std::string_view file) {
  const fs::path path = InProject("tests/faults") / name / (std::string(file) + ".ir");
  return Parse(ReadFile(path), path.string());
}

std::string ReadFile(const fs::path& path) {
  return std::string(SourceText::Read(path.string()).text());
}

TempFolder::TempFolder() {
  std::string name = (fs::temp_directory_path() / "cinn-ir-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw Error("cannot make a temporary folder");
  root_ = name;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string TempFolder::Write(std::string_view relative, std::string_view text) const {
  fs::create_directories((root_ / relative).parent_path());
  std::ofstream(root_ / relative, std::ios::binary) << text;
  return Path(relative);
}

}  // namespace cinn_ir::test
