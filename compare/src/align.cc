#include "align.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <optional>

// dtl 1.20 assigns to a field in this const member, which clang 19 rejects even if it is unused.
// The macro moves that `const` onto the return type.
#define enableTrivial() \
  Unused();             \
  auto enableTrivial() -> void
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-qualifiers"
#include <dtl/dtl.hpp>
#pragma GCC diagnostic pop
#undef enableTrivial

namespace cinn_ir::detail {
namespace {

/// dtl is quadratic on lists that are mostly reordered, so it is stopped after so many steps: from
/// then on all keys are equal. An exception would leak its work space.
struct Budgeted {
  bool impl(std::uint64_t a, std::uint64_t b) const {
    if (steps_left == nullptr) return a == b;
    return *steps_left == 0 || --*steps_left == 0 || a == b;
  }
  std::size_t* steps_left = nullptr;
};

std::vector<Match> CommonSubsequence(const Keys& lhs, const Keys& rhs, std::size_t* steps_left) {
  dtl::Diff<std::uint64_t, Keys, Budgeted> diff(lhs, rhs, Budgeted{steps_left});
  diff.compose();
  std::vector<Match> matches;
  Match at = {0, 0};
  for (const auto& edit : diff.getSes().getSequence()) {
    if (edit.second.type == dtl::SES_COMMON) matches.push_back(at);
    at.lhs += edit.second.type != dtl::SES_ADD ? 1 : 0;
    at.rhs += edit.second.type != dtl::SES_DELETE ? 1 : 0;
  }
  return matches;
}

/// Gives up the best result for a bounded cost.
std::vector<Match> ByWindows(const Keys& lhs, const Keys& rhs) {
  constexpr std::size_t kWindow = 64;
  const auto window = [](const Keys& keys, std::size_t from) {
    return Keys(keys.data() + from, keys.data() + std::min(from + kWindow, keys.size()));
  };
  std::vector<Match> matches;
  for (Match at = {0, 0}; at.lhs < lhs.size() && at.rhs < rhs.size();) {
    const std::vector<Match> found =
        CommonSubsequence(window(lhs, at.lhs), window(rhs, at.rhs), nullptr);
    for (const Match match : found) matches.push_back({at.lhs + match.lhs, at.rhs + match.rhs});
    const Match last = found.empty() ? Match{0, 0} : found.back();
    const std::size_t step = last.lhs + last.rhs < kWindow / 2 ? kWindow / 2 : 1;
    at = {at.lhs + last.lhs + step, at.rhs + last.rhs + step};
  }
  return matches;
}

/// Keys that only one side has are set aside first, which makes unrelated lists trivial.
std::vector<Match> MatchShared(const Keys& lhs, const Keys& rhs) {
  const auto keep_shared = [](const Keys& keys, const Keys& other,
                              std::vector<std::size_t>& positions) {
    const boost::unordered_flat_set<std::uint64_t> present(other.begin(), other.end());
    Keys kept;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (!present.contains(keys[i])) continue;
      kept.push_back(keys[i]);
      positions.push_back(i);
    }
    return kept;
  };
  std::vector<std::size_t> lhs_positions;
  std::vector<std::size_t> rhs_positions;
  const Keys a = keep_shared(lhs, rhs, lhs_positions);
  const Keys b = keep_shared(rhs, lhs, rhs_positions);
  if (a.empty()) return {};
  std::size_t steps = 32 * (a.size() + b.size()) + 200'000;
  std::vector<Match> matches = CommonSubsequence(a, b, &steps);
  if (steps == 0) matches = ByWindows(a, b);
  for (Match& match : matches) match = {lhs_positions[match.lhs], rhs_positions[match.rhs]};
  return matches;
}

/// The matches of a script of fewer than `edits` edits, where changing an item is one; if there is
/// such a script. This is Ukkonen's search for the furthest point on each diagonal.
std::optional<std::vector<Match>> WithFewerEdits(const Keys& lhs, const Keys& rhs,
                                                 std::ptrdiff_t edits) {
  struct Reach {
    std::ptrdiff_t start = -1;  // The lhs index where its run of matches starts, and ends.
    std::ptrdiff_t end = -1;
    std::ptrdiff_t from = 0;  // The diagonal, rhs less lhs, that led here.
  };
  const std::ptrdiff_t n = std::ssize(lhs);
  const std::ptrdiff_t m = std::ssize(rhs);
  std::vector<std::vector<Reach>> rounds;
  for (std::ptrdiff_t d = 0; d < edits; ++d) {
    rounds.emplace_back(2 * d + 1);
    for (std::ptrdiff_t k = -d; k <= d; ++k) {
      Reach& reach = rounds[d][k + d];
      if (d == 0) reach.start = 0;
      for (const std::ptrdiff_t from : {k, k - 1, k + 1}) {
        if (std::abs(from) >= d || rounds[d - 1][from + d - 1].end < 0) continue;
        const std::ptrdiff_t start = rounds[d - 1][from + d - 1].end + (from >= k ? 1 : 0);
        if (start > reach.start && start <= n && start + k <= m) reach = {start, -1, from};
      }
      if (reach.start < 0) continue;
      for (reach.end = reach.start;
           reach.end < n && reach.end + k < m && lhs[reach.end] == rhs[reach.end + k];)
        ++reach.end;
    }
    std::ptrdiff_t k = m - n;
    if (std::abs(k) > d || rounds[d][k + d].end != n) continue;
    std::vector<Match> matches;
    for (; d >= 0; k = rounds[d][k + d].from, --d) {
      for (std::ptrdiff_t i = rounds[d][k + d].end; i-- > rounds[d][k + d].start;) {
        matches.push_back({static_cast<std::size_t>(i), static_cast<std::size_t>(i + k)});
      }
    }
    std::reverse(matches.begin(), matches.end());
    return matches;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Match> MatchKeys(const Keys& lhs, const Keys& rhs) {
  const auto head = static_cast<std::size_t>(
      std::mismatch(lhs.begin(), lhs.end(), rhs.begin(), rhs.end()).first - lhs.begin());
  Match end = {lhs.size(), rhs.size()};
  while (end.lhs > head && end.rhs > head && lhs[end.lhs - 1] == rhs[end.rhs - 1])
    end = {end.lhs - 1, end.rhs - 1};
  const Keys a(lhs.data() + head, lhs.data() + end.lhs);
  const Keys b(rhs.data() + head, rhs.data() + end.rhs);
  std::vector<Match> middle = a.empty() || b.empty() ? std::vector<Match>() : MatchShared(a, b);

  // Among repeated keys a common subsequence can see a changed item as one removed here and another
  // inserted far away.
  constexpr std::size_t kMostEdits = 256;
  std::size_t edits = 0;
  Split(
      {{0, 0}, {a.size(), b.size()}}, middle,
      [&](const Gap& gap) { edits += std::max(gap.lhs_size(), gap.rhs_size()); },
      [](Match /*match*/) {});
  if (!middle.empty()) {
    if (auto better =
            WithFewerEdits(a, b, static_cast<std::ptrdiff_t>(std::min(edits, kMostEdits))))
      middle = std::move(*better);
  }

  std::vector<Match> matches;
  matches.reserve(head + middle.size() + lhs.size() - end.lhs);
  for (std::size_t i = 0; i < head; ++i) matches.push_back({i, i});
  for (const Match match : middle) matches.push_back({head + match.lhs, head + match.rhs});
  for (; end.lhs < lhs.size(); end = {end.lhs + 1, end.rhs + 1}) matches.push_back(end);
  return matches;
}

std::vector<Match> MatchBest(std::size_t lhs, std::size_t rhs, FunctionRef<double(Match)> score) {
  // best[i][j] is for the lists from i and j on.
  std::vector<std::vector<double>> best(lhs + 1, std::vector<double>(rhs + 1));
  for (std::size_t i = lhs; i-- > 0;) {
    for (std::size_t j = rhs; j-- > 0;)
      best[i][j] = std::max({best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + score({i, j})});
  }
  std::vector<Match> matches;
  for (Match at = {0, 0}; at.lhs < lhs && at.rhs < rhs;) {
    const double here = score(at);
    if (here > 0 && best[at.lhs][at.rhs] <= best[at.lhs + 1][at.rhs + 1] + here) {
      matches.push_back({at.lhs++, at.rhs++});
    } else if (best[at.lhs + 1][at.rhs] >= best[at.lhs][at.rhs + 1]) {
      ++at.lhs;
    } else {
      ++at.rhs;
    }
  }
  return matches;
}

void Split(const Gap& gap, const std::vector<Match>& matches, FunctionRef<void(const Gap&)> between,
           FunctionRef<void(Match)> matched) {
  Match from = gap.begin;
  const auto reach = [&](Match to) {
    if (to.lhs > from.lhs || to.rhs > from.rhs) between({from, to});
    from = {to.lhs + 1, to.rhs + 1};
  };
  for (const Match match : matches) {
    const Match at = {gap.begin.lhs + match.lhs, gap.begin.rhs + match.rhs};
    reach(at);
    matched(at);
  }
  reach(gap.end);
}

}  // namespace cinn_ir::detail
