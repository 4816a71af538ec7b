#include <cinn_ir/mismatch.h>
#include <cinn_ir/printer.h>
#include <fmt/core.h>

#include <algorithm>

#include "cause.h"
#include "places.h"

namespace cinn_ir {

Node Mismatch::lhs() const { return Follow(lhs_root_, lhs_path).back().node; }

Node Mismatch::rhs() const { return Follow(rhs_root_, rhs_path).back().node; }

std::string Mismatch::reason() const {
  // A root that was wrapped has lost the steps into its wrapper.
  const Path& longer = lhs_path.size() < rhs_path.size() ? rhs_path : lhs_path;
  const auto field = std::find_if(longer.rbegin(), longer.rend(), [](const PathStep& step) {
    return step.kind == PathStep::Kind::kField;
  });
  return Explain(cause_, lhs(), rhs(), field == longer.rend() ? "" : field->name);
}

std::string Mismatch::ToString() const {
  return fmt::format("{}\n  left,  at {}: {}\n  right, at {}: {}", reason(),
                     detail::Abridged(lhs_path), PrintBrief(lhs()), detail::Abridged(rhs_path),
                     PrintBrief(rhs()));
}

}  // namespace cinn_ir
