#include <cinn_ir/ir_equal.h>
#include <cinn_ir/printer.h>
#include <fmt/core.h>
#include <glog/logging.h>

#include <algorithm>

#include "first_mismatch.h"
#include "places.h"

namespace cinn_ir {
namespace detail {
namespace {

bool Compare(const Node& a, const Node& b, const CompareOptions& options, Failure* failure) {
  if (IsPlain(options)) return CompareIn<Mode::kPlain>(a, b, options, failure);
  if (IsGeneral(options)) return CompareIn<Mode::kGeneral>(a, b, options, failure);
  return CompareIn<Mode::kRenamed>(a, b, options, failure);
}

bool Equal(const Node& a, const Node& b, const CompareOptions& options) {
  const Header* lhs = a.header();
  const Header* rhs = b.header();
  // A hash only ever says no, or which walk to try first.
  if (IsPlain(options))
    return lhs->hash == rhs->hash && CompareIn<Mode::kPlain>(a, b, options, nullptr);
  const Stems valid(options);
  if (lhs->blind_hash != rhs->blind_hash) return false;
  if (lhs->hash == rhs->hash && !options.match_sharing &&
      CompareIn<Mode::kPlain>(a, b, options, nullptr))
    return true;
  return Compare(a, b, options, nullptr);
}

}  // namespace

void Failure::Unwind(const Step& lhs_step, const Step& rhs_step) {
  if (!lhs_step.is_none()) lhs.push_back(lhs_step.ToPathStep());
  if (!rhs_step.is_none()) rhs.push_back(rhs_step.ToPathStep());
}

Mismatch Failure::Finish(const Root& a, const Root& b) && {
  std::reverse(lhs.begin(), lhs.end());
  std::reverse(rhs.begin(), rhs.end());
  const auto field = std::find_if(lhs.rbegin(), lhs.rend(), [](const PathStep& step) {
    return step.kind == PathStep::Kind::kField;
  });
  Mismatch mismatch;
  mismatch.lhs = Follow(a.node(), lhs).back().node;
  mismatch.rhs = Follow(b.node(), rhs).back().node;
  mismatch.reason =
      Explain(cause, mismatch.lhs, mismatch.rhs, field == lhs.rend() ? "" : field->name);
  mismatch.lhs_path = a.FromGiven(std::move(lhs));
  mismatch.rhs_path = b.FromGiven(std::move(rhs));
  return mismatch;
}

void TraceMismatch(FunctionRef<std::optional<Mismatch>()> find) {
  if (!VLOG_IS_ON(1)) return;
  if (const std::optional<Mismatch> mismatch = find())
    VLOG(1) << "IrEqual: " << mismatch->ToString();
}

}  // namespace detail

std::string Mismatch::ToString() const {
  return fmt::format("{}\n  left,  at {}: {}\n  right, at {}: {}", reason,
                     detail::Abridged(lhs_path), PrintBrief(lhs), detail::Abridged(rhs_path),
                     PrintBrief(rhs));
}

bool IrEqual(const Node& a, const Node& b, const CompareOptions& options) {
  if (detail::Equal(detail::Unwrapped(a), detail::Unwrapped(b), options)) return true;
  detail::TraceMismatch([&] { return FirstMismatch(a, b, options); });
  return false;
}

std::optional<Mismatch> FirstMismatch(const Node& a, const Node& b, const CompareOptions& options) {
  const detail::Root lhs(a, b);
  const detail::Root rhs(b, a);
  detail::Failure failure;
  if (detail::Compare(lhs.node(), rhs.node(), options, &failure)) return std::nullopt;
  return std::move(failure).Finish(lhs, rhs);
}

}  // namespace cinn_ir
