#include <cinn_ir/ir_equal.h>
#include <glog/logging.h>

#include "first_mismatch.h"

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

Mismatch Failure::Finish(const Root& a, const Root& b) && {
  const auto path = [&](const Root& root, Step std::pair<Step, Step>::* side) {
    Path whole;
    whole.reserve(steps.size());
    for (auto pair = steps.rbegin(); pair != steps.rend(); ++pair) {
      const Step& step = (*pair).*side;
      if (!step.is_none()) whole.emplace_back(step.kind, step.name, step.index);
    }
    return root.FromGiven(std::move(whole));
  };
  return {a.given(), path(a, &std::pair<Step, Step>::first), b.given(),
          path(b, &std::pair<Step, Step>::second), std::move(cause)};
}

void TraceMismatch(FunctionRef<std::optional<Mismatch>()> find) {
  if (!VLOG_IS_ON(1)) return;
  if (const std::optional<Mismatch> mismatch = find())
    VLOG(1) << "IrEqual: " << mismatch->ToString();
}

}  // namespace detail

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
