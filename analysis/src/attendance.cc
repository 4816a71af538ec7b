#include "attendance.h"

#include <cinn_ir/interpreter.h>
#include <fmt/core.h>

#include <algorithm>

namespace cinn_ir::detail {

void Attendance::Span::Add(std::int64_t index) {
  first = std::min(first, index);
  last = std::max(last, index);
}

Attendance::Axis& Attendance::Find(const Name& axis) {
  const auto found =
      std::ranges::find_if(axes_, [&](const Axis& each) { return each.all.axis == axis; });
  return found != axes_.end() ? *found
                              : axes_.emplace_back(Span{axis}, Span{axis, INT64_MIN, INT64_MAX});
}

void Attendance::Check(const Axis& axis) {
  if (axis.all.first >= axis.waiting.first && axis.all.last <= axis.waiting.last) return;
  throw RunError(RunFault::kDivergentBarrier,
                 fmt::format("only some threads reach a barrier: another loop on {} is longer",
                             axis.all.axis.view()),
                 axis.barrier);
}

void Attendance::Note(const Name& axis, std::int64_t index) {
  Axis& found = Find(axis);
  found.all.Add(index);
  Check(found);
}

void Attendance::NoteEntered(std::int64_t index) {
  open_.back().Add(index);
  Note(open_.back().axis, index);
}

void Attendance::Barrier(const Stmt& barrier) {
  for (const Span& span : open_) {
    Axis& axis = Find(span.axis);
    if (span.first > axis.waiting.first || span.last < axis.waiting.last) axis.barrier = barrier;
    axis.waiting.first = std::max(axis.waiting.first, span.first);
    axis.waiting.last = std::min(axis.waiting.last, span.last);
    Check(axis);
  }
}

}  // namespace cinn_ir::detail
