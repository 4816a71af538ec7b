// Lines up two lists, in about linear time whatever they hold.
#pragma once

#include <cinn_ir/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace cinn_ir::detail {

/// An index into each list.
struct Match {
  std::size_t lhs;
  std::size_t rhs;
};

using Keys = std::vector<std::uint64_t>;

/// Matches equal keys, in order, so as to leave few edits.
std::vector<Match> MatchKeys(const Keys& lhs, const Keys& rhs);

/// The matches in order whose scores have the highest sum. It takes `lhs * rhs` steps, and never
/// takes a score of 0.
std::vector<Match> MatchBest(std::size_t lhs, std::size_t rhs, FunctionRef<double(Match)> score);

/// The items [begin, end) of each list.
struct Gap {
  Match begin;
  Match end;

  std::size_t lhs_size() const { return end.lhs - begin.lhs; }
  std::size_t rhs_size() const { return end.rhs - begin.rhs; }
};

/// Goes through `gap` in order. `matches` count from its beginning; what the callbacks get does
/// not.
void Split(const Gap& gap, const std::vector<Match>& matches, FunctionRef<void(const Gap&)> between,
           FunctionRef<void(Match)> matched);

}  // namespace cinn_ir::detail
