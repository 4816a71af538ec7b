#include "range_tree.h"

#include <algorithm>

namespace cinn_ir::proving {

struct RangeTree::Query {
  const Ranges& ranges;
  std::size_t begin;
  std::size_t end;
  bool is_backwards;
  Visit visit;
};

RangeTree::RangeTree(std::size_t count, FunctionRef<Ranges(std::size_t)> box)
    : count_(count), levels_(1) {
  for (std::size_t i = 0; i < count; ++i) {
    const Ranges ranges = box(i);
    rank_ = ranges.size();
    levels_[0].insert(levels_[0].end(), ranges.begin(), ranges.end());
  }
  for (; count > 1; count = (count + 1) / 2) {
    Ranges hulls;
    for (std::size_t i = 0; i < count; i += 2) {
      for (std::size_t dimension = 0; dimension < rank_; ++dimension) {
        const Interval a = levels_.back()[i * rank_ + dimension];
        const Interval b = levels_.back()[std::min(i + 1, count - 1) * rank_ + dimension];
        hulls.push_back({std::min(a.min, b.min), std::max(a.max, b.max)});
      }
    }
    levels_.push_back(std::move(hulls));
  }
}

bool RangeTree::Walk(const Query& query, std::size_t level, std::size_t position) const {
  if (position << level >= query.end || (position + 1) << level <= query.begin) return true;
  for (std::size_t dimension = 0; dimension < rank_; ++dimension) {
    const Interval own = levels_[level][position * rank_ + dimension];
    if (own.max < query.ranges[dimension].min || query.ranges[dimension].max < own.min) return true;
  }
  if (level == 0) return query.visit(position);
  const std::size_t first = query.is_backwards ? 1 : 0;
  return Walk(query, level - 1, 2 * position + first) &&
         Walk(query, level - 1, 2 * position + 1 - first);
}

void RangeTree::Forwards(const Ranges& ranges, std::size_t begin, Visit visit) const {
  Walk({ranges, begin, count_, false, visit}, levels_.size() - 1, 0);
}

void RangeTree::Backwards(const Ranges& ranges, std::size_t end, Visit visit) const {
  Walk({ranges, 0, end, true, visit}, levels_.size() - 1, 0);
}

std::vector<std::size_t> RangeTree::Meeting(const Ranges& ranges) const {
  std::vector<std::size_t> found;
  Forwards(ranges, 0, [&](std::size_t position) {
    found.push_back(position);
    return true;
  });
  return found;
}

}  // namespace cinn_ir::proving
