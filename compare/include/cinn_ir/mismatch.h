#pragma once

#include <cinn_ir/node.h>
#include <cinn_ir/path.h>

#include <cstdint>
#include <string>
#include <utility>

namespace cinn_ir {
namespace detail {

struct Cause {
  enum class Kind : std::uint8_t {
    kNode,     ///< The two nodes have nothing in common.
    kValue,    ///< A field holds `lhs` on one side and `rhs` on the other.
    kMissing,  ///< One side lacks an item; `lhs` or `rhs` shows it.
    kPairing,  ///< Each name pairs with another one, given in `lhs` and `rhs`; empty if it is free.
    kSharing,
    kRule,  ///< A subclass said no.
  };
  Kind kind = Kind::kNode;
  std::string lhs = {};
  std::string rhs = {};
};

}  // namespace detail

/// One place where two programs differ. It is put into words only on request.
class Mismatch {
 public:
  Mismatch(Node lhs_root, Path lhs, Node rhs_root, Path rhs, detail::Cause cause)
      : lhs_path(std::move(lhs)),
        rhs_path(std::move(rhs)),
        lhs_root_(std::move(lhs_root)),
        rhs_root_(std::move(rhs_root)),
        cause_(std::move(cause)) {}

  /// The innermost node on each path.
  Node lhs() const;
  Node rhs() const;
  std::string reason() const;
  /// The reason, and each side's path and text, in three short lines.
  std::string ToString() const;

  Path lhs_path;
  Path rhs_path;

 private:
  Node lhs_root_;
  Node rhs_root_;
  detail::Cause cause_;
};

}  // namespace cinn_ir
