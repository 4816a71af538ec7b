// How Differ lines up two lists of statements.
#include <fmt/core.h>

#include "differ.h"

namespace cinn_ir::detail {
namespace {

/// The most pairs that are weighed one by one.
constexpr std::size_t kMostPairs = 1024;
/// Each level that hashes its statements in context hashes all the levels below it again.
constexpr int kMostRehashedLevels = 8;

Match Oriented(bool on_left, std::size_t own, std::size_t other) {
  return on_left ? Match{own, other} : Match{other, own};
}

}  // namespace

bool Differ::Sequence(const List<Stmt>& a, const List<Stmt>& b) {
  const ScopedValue levels(rehashed_levels_, rehashed_levels_ + (a.size() + b.size() > 2 ? 1 : 0));
  Align({a, b}, {{0, 0}, {a.size(), b.size()}}, exact_names() ? Pass::kExact : Pass::kInContext);
  return true;
}

void Differ::Align(const Lists& lists, const Gap& gap, Pass pass) {
  if (gap.lhs_size() == 0 || gap.rhs_size() == 0) return Leftover(lists.lhs, lists.rhs, gap);
  const bool is_single = gap.lhs_size() == 1 && gap.rhs_size() == 1;
  const bool is_small = gap.lhs_size() * gap.rhs_size() <= kMostPairs;
  if (is_single && lists.lhs[gap.begin.lhs].header()->blind_hash ==
                       lists.rhs[gap.begin.rhs].header()->blind_hash)
    return Pair(lists, gap.begin);
  if (is_single && pass < Pass::kWrappers) pass = Pass::kWrappers;
  if (pass == Pass::kWrappers) {
    for (const Pass by : {exact_names() ? Pass::kExact : Pass::kInContext, Pass::kHead}) {
      if (is_small && (TryUnwrap(lists, gap, by, false) || TryUnwrap(lists, gap, by, true))) return;
    }
    pass = Pass::kShape;
  }
  if (is_single) return Pair(lists, gap.begin);
  if (is_small && (pass == Pass::kShape || pass == Pass::kHead)) pass = Pass::kLikeness;
  const auto next = static_cast<Pass>(static_cast<int>(pass) + 1);
  Split(
      gap, MatchesOf(lists, gap, pass),
      [&](const Gap& rest) {
        if (pass == Pass::kPosition) return Leftover(lists.lhs, lists.rhs, rest);
        Align(lists, rest, next);
      },
      [&](Match at) { Pair(lists, at); });
}

std::vector<Match> Differ::MatchesOf(const Lists& lists, const Gap& gap, Pass pass) {
  const Stmt* lhs = &lists.lhs[gap.begin.lhs];
  const Stmt* rhs = &lists.rhs[gap.begin.rhs];
  if (pass == Pass::kPosition && gap.lhs_size() != gap.rhs_size()) return {};
  if (pass != Pass::kLikeness)
    return MatchKeys(KeysOf(lhs, gap.lhs_size(), true, pass),
                     KeysOf(rhs, gap.rhs_size(), false, pass));
  if (gap.lhs_size() * gap.rhs_size() > kMostPairs) return {};
  std::vector<Keys> features;
  for (std::size_t i = 0; i < gap.lhs_size(); ++i) features.push_back(likeness_.Features(lhs[i]));
  for (std::size_t j = 0; j < gap.rhs_size(); ++j) features.push_back(likeness_.Features(rhs[j]));
  return MatchBest(gap.lhs_size(), gap.rhs_size(), [&](Match at) {
    constexpr double kLeast = 0.4;
    if (lhs[at.lhs].kind() != rhs[at.rhs].kind()) return 0.0;
    // Squared, so that one close pair outweighs two loose ones.
    const double above = std::max(
        Likeness::Between(features[at.lhs], features[gap.lhs_size() + at.rhs]) - kLeast, 0.0);
    return above * above;
  });
}

Keys Differ::KeysOf(const Stmt* first, std::size_t count, bool on_left, Pass pass) {
  if (pass == Pass::kInContext && rehashed_levels_ > kMostRehashedLevels) pass = Pass::kShape;
  WalkState& side = on_left ? state_.lhs : state_.rhs;
  const std::size_t depth = side.scope.depth();
  Keys keys(count);
  for (std::size_t i = 0; i < count && pass != Pass::kPosition; ++i) {
    const Header* stmt = first[i].header();
    keys[i] = pass == Pass::kExact   ? stmt->hash
              : pass == Pass::kShape ? stmt->blind_hash
              : pass == Pass::kHead  ? likeness_.Head(first[i])
                                     : side.Key(first[i]);
    // What these statements declare is not paired yet, so it goes by what it is.
    if (pass == Pass::kInContext && IsDeclaration(stmt->kind))
      side.scope.Bind(DefinedByItem(first[i]), stmt->blind_hash);
  }
  side.scope.PopTo(depth);
  return keys;
}

void Differ::Pair(const Lists& lists, Match at) {
  const Stmt& a = lists.lhs[at.lhs];
  const Stmt& b = lists.rhs[at.rhs];
  const std::size_t before = differences_.size();
  Item(a, at.lhs, b, at.rhs);
  if (a.kind() != b.kind()) {
    BindAlone(DefinedByItem(a), true);
    BindAlone(DefinedByItem(b), false);
  }
  // Several differences between two statements with little in common are one replacement, and so
  // are very many in one line.
  constexpr std::size_t kSeveral = 3;
  constexpr std::size_t kVeryMany = 256;
  constexpr double kLittle = 0.4;
  const std::size_t count = differences_.size() - before;
  const bool is_line = a.Is<Store>() || a.Is<IndirectStore>() || a.Is<Let>() || a.Is<Evaluate>();
  const bool is_small = !a.header()->heavy() && !b.header()->heavy();
  const bool is_unlike = count >= kSeveral && is_small &&
                         Likeness::Between(likeness_.Features(a), likeness_.Features(b)) < kLittle;
  if (!is_unlike && !(is_line && count > kVeryMany)) return;
  differences_.resize(before);
  const ScopedValue current(current_, {a.header(), b.header()});
  At(Step::Index(at.lhs), Step::Index(at.rhs), [&] { Record(Cause{}); });
}

/// Looks on one side for a wrapper whose statements stand bare on the other.
bool Differ::TryUnwrap(const Lists& lists, const Gap& gap, Pass pass, bool on_left) {
  constexpr int kMostLevels = 8;
  const List<Stmt>& own = on_left ? lists.lhs : lists.rhs;
  const List<Stmt>& other = on_left ? lists.rhs : lists.lhs;
  const Match begin = Oriented(on_left, gap.begin.lhs, gap.begin.rhs);  // As own, other.
  const Match end = Oriented(on_left, gap.end.lhs, gap.end.rhs);
  const std::size_t others = end.rhs - begin.rhs;
  Keys bare;
  for (std::size_t i = begin.lhs; i < end.lhs; ++i) {
    std::optional<Wrapper> wrapper = AsWrapper(own[i]);
    for (int level = 0; wrapper && level < kMostLevels; ++level) {
      const List<Stmt>& inside = *wrapper->stmts;
      if (inside.empty() || inside.size() > 2 * others) break;
      if (bare.empty()) bare = KeysOf(&other[begin.rhs], others, !on_left, pass);
      const std::vector<Match> matches =
          MatchKeys(KeysOf(inside.begin(), inside.size(), on_left, pass), bare);
      if (2 * matches.size() >= inside.size()) {
        // Statements at either end of the body may have changed too.
        const std::size_t first =
            matches.front().rhs - std::min(matches.front().rhs, matches.front().lhs);
        const std::size_t last =
            std::min(matches.back().rhs + inside.size() - matches.back().lhs, others);
        bool has_counterpart = false;
        for (std::size_t at = 0; at < others && !has_counterpart; ++at) {
          has_counterpart =
              IsCounterpart(own[i], other[begin.rhs + at], at >= first && at < last, pass);
        }
        if (has_counterpart) break;
        const Gap wrapped = {Oriented(on_left, i, begin.rhs + first),
                             Oriented(on_left, i + 1, begin.rhs + last)};
        Align(lists, {gap.begin, wrapped.begin}, Pass::kWrappers);
        Unwrap(lists, wrapped, on_left);
        Align(lists, {wrapped.end, gap.end}, Pass::kWrappers);
        return true;
      }
      wrapper = inside.size() == 1 ? AsWrapper(inside.front()) : std::nullopt;
    }
  }
  return false;
}

/// Whether `stmt` is more likely `wrapper` changed. `is_wrapped` says that it also seems to be one
/// of the wrapper's statements.
bool Differ::IsCounterpart(const Stmt& wrapper, const Stmt& stmt, bool is_wrapped,
                           Pass pass) const {
  constexpr double kAlike = 0.5;
  if (wrapper.kind() != stmt.kind() || (is_wrapped && pass != Pass::kHead)) return false;
  if (pass == Pass::kHead && likeness_.Head(wrapper) == likeness_.Head(stmt)) return true;
  // Two loops that changed places are told apart by their variables.
  const auto* loop = wrapper.As<For>();
  const bool moved = loop != nullptr && exact_names() && !loop->var.SameAs(stmt.As<For>()->var);
  if (is_wrapped) return !moved && NestDepth(stmt) >= NestDepth(wrapper);
  return Likeness::Between(likeness_.Features(wrapper), likeness_.Features(stmt)) >= kAlike;
}

/// Reports the one wrapper in `gap`, and compares its statements with the other side's.
void Differ::Unwrap(const Lists& lists, const Gap& gap, bool on_left) {
  const std::size_t index = on_left ? gap.begin.lhs : gap.begin.rhs;
  const Stmt& stmt = (on_left ? lists.lhs : lists.rhs)[index];
  const Wrapper wrapper = *AsWrapper(stmt);
  Unmatched(lists.lhs, gap.begin.lhs, lists.rhs, gap.begin.rhs, on_left);
  const char* what = stmt.Is<IfThenElse>()                  ? "guard"
                     : stmt.Is<For>() || stmt.Is<PolyFor>() ? "loop"
                                                            : "block";
  differences_.back().reason =
      fmt::format("only the {} has this {} around statements that both have: {}",
                  on_left ? "left" : "right", what, Show(stmt));
  differences_.back().is_wrapper = true;

  Trail& trail = on_left ? lhs_ : rhs_;
  trail.Push(Step::Index(index));
  for (const Step& step : wrapper.steps) trail.Push(step);
  const std::size_t depth = state_.lhs.scope.depth();
  for (const Header* name : wrapper.defines) BindAlone(name, on_left);
  Gap inner = gap;
  (on_left ? inner.begin.lhs : inner.begin.rhs) = 0;
  (on_left ? inner.end.lhs : inner.end.rhs) = wrapper.stmts->size();
  const Lists unwrapped = {on_left ? *wrapper.stmts : lists.lhs,
                           on_left ? lists.rhs : *wrapper.stmts};
  WithStack([&] { Align(unwrapped, inner, exact_names() ? Pass::kExact : Pass::kInContext); });
  PopTo(depth);
  for (const Step& step : wrapper.steps) trail.Pop(step);
  trail.Pop(Step::Index(index));
}

}  // namespace cinn_ir::detail
