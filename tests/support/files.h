// Files that tests read and write.
#pragma once

#include <cinn_ir/node.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cinn_ir::test {

/// A path in the checkout.
std::filesystem::path InProject(std::string_view relative);

/// The folder of real dumps that CINN_IR_CASES names. A test that needs it skips if it is unset.
std::optional<std::filesystem::path> CasesFolder();

/// The program in `tests/faults/<name>/<file>.ir`.
Node Fault(std::string_view name, std::string_view file);

std::string ReadFile(const std::filesystem::path& path);

/// A folder that is removed with this object.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  std::string Path(std::string_view relative = "") const { return (root_ / relative).string(); }
  /// Returns the file's path.
  std::string Write(std::string_view relative, std::string_view text) const;

 private:
  std::filesystem::path root_;
};

}  // namespace cinn_ir::test
