#pragma once

#include <cinn_ir/error.h>
#include <cinn_ir/node.h>
#include <cinn_ir/path.h>

#include <cstddef>
#include <string>
#include <vector>

namespace cinn_ir {

struct Problem {
  Path path;
  std::string message;
};

/// Checks types, ranks, scopes, thread axes and writes to `in` parameters. It accepts `unknown`
/// types, and free names outside functions, and does not look at annotations.
std::vector<Problem> FindProblems(const Node& node, std::size_t most = 100);

class VerifyError : public Error {
 public:
  explicit VerifyError(Problem problem);
  const Problem& problem() const { return problem_; }

 private:
  Problem problem_;
};

/// Throws VerifyError on the first problem.
void Verify(const Node& node);

}  // namespace cinn_ir
