// Runs the built cinn-ir.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "support/files.h"

namespace cinn_ir::test {

struct Outcome {
  int code;
  std::string out;
  std::string err;
};

/// Runs a shell command in `folder`, with the tool on the path.
inline Outcome RunIn(const TempFolder& folder, const std::string& command) {
  const TempFolder streams;
  const std::string line = "cd '" + folder.Path() + "' && PATH='" CINN_IR_BIN "':$PATH && { " +
                           command + "\n} >'" + streams.Path("out") + "' 2>'" +
                           streams.Path("err") + "' </dev/null";
  // NOLINTNEXTLINE(bugprone-command-processor)
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, ReadFile(streams.Path("out")),
          ReadFile(streams.Path("err"))};
}

}  // namespace cinn_ir::test
