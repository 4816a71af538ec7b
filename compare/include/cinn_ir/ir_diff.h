#pragma once

#include <cinn_ir/compare_options.h>
#include <cinn_ir/node.h>
#include <cinn_ir/path.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace cinn_ir {

/// A Path whose steps are stored once for all the paths of a diff.
class SharedPath {
 public:
  struct Link {
    PathStep step;
    std::size_t before;  ///< One more than the index of the step before; 0 at the root.
  };

  SharedPath() = default;
  SharedPath(std::shared_ptr<const std::vector<Link>> links, std::size_t last)
      : links_(std::move(links)), last_(last) {}
  explicit SharedPath(const Path& path);

  Path ToPath() const;

 private:
  std::shared_ptr<const std::vector<Link>> links_;
  std::size_t last_ = 0;
};

struct Difference {
  enum class Kind : std::uint8_t { kChanged, kInserted, kRemoved };

  struct Side {
    /// On the side that lacks an item, its last step says where that is missing.
    SharedPath path;
    /// The innermost node that was being compared: for a missing item, the one that holds the list.
    Node node;
  };

  Kind kind = Kind::kChanged;
  Side lhs;
  Side rhs;
  std::string reason;
  /// Only a loop, a guard or a block was added or dropped, not the statements in it.
  bool is_wrapper = false;
};

struct Diff {
  /// In the order of the programs. Empty exactly when IrEqual is true.
  std::vector<Difference> differences;
  /// Which further options would accept the two programs, if any would.
  std::string hint;

  bool empty() const { return differences.empty(); }
  std::size_t size() const { return differences.size(); }
};

/// Every difference. To show them, see report.h.
Diff IrDiff(const Node& a, const Node& b, const CompareOptions& options = {});

/// The same, but the functions of two modules pair by name, in whatever order they stand. A lone
/// function counts as a module of one.
Diff IrDiffByName(const Node& a, const Node& b, const CompareOptions& options = {});

}  // namespace cinn_ir
