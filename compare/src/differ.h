// The Comparer that goes on after a mismatch, and lines lists up before it compares their items.
// It tracks scopes under exact names too, so that a changed definition is reported once, and not
// again at each use.
#pragma once

#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/ir_diff.h>

#include <map>
#include <memory>
#include <vector>

#include "align.h"
#include "comparer.h"
#include "likeness.h"
#include "roots.h"

namespace cinn_ir::detail {

/// The name that an item of a list leaves in scope, or null.
template <class T>
const Header* DefinedByItem(const T& item) {
  if constexpr (std::is_same_v<T, Stmt>) {
    return DefinedBy(item).header();
  } else if constexpr (std::is_same_v<T, Axis>) {
    return item.var.header();
  } else if constexpr (std::is_same_v<T, Argument>) {
    return DefinedName(item);
  } else if constexpr (kHasRole<T, DefTag>) {
    return item.header();
  } else {
    return nullptr;
  }
}

/// The way from one root to where the walk is.
class Trail {
 public:
  explicit Trail(const Root& root) : skipped_(root.added_steps()) {}

  void Push(const Step& step) {
    if (!step.is_none()) steps_.push_back({step, 0});
  }
  void Pop(const Step& step) {
    if (!step.is_none()) steps_.pop_back();
  }
  std::string_view LastField() const;
  PathStep::Kind LastKind() const {
    return steps_.empty() ? PathStep::Kind::kField : steps_.back().first.kind;
  }
  SharedPath Keep();

 private:
  std::size_t skipped_;
  std::vector<std::pair<Step, std::size_t>> steps_;  // Each with its link, once it has one.
  std::shared_ptr<std::vector<SharedPath::Link>> links_ =
      std::make_shared<std::vector<SharedPath::Link>>();
};

class Differ : public Comparer<Differ, Mode::kGeneral> {
 public:
  static constexpr bool kSplicesTails = false;

  Differ(const Root& lhs, const Root& rhs, const CompareOptions& options, bool functions_by_name);

  std::vector<Difference> TakeDifferences() { return std::move(differences_); }
  /// For each function on the right that was paired by name, the position of its partner.
  const std::map<const Header*, std::size_t>& partners() const { return partners_; }

  template <class F>
  bool At(const Step& lhs, const Step& rhs, const F& compare) {
    lhs_.Push(lhs);
    rhs_.Push(rhs);
    const std::size_t before = differences_.size();
    compare();
    KeepTextOrder(lhs.name, before);
    lhs_.Pop(lhs);
    rhs_.Pop(rhs);
    return true;
  }

  template <class F>
  bool Fail(const F& make_cause) {
    if (!FollowsFromAnother()) Record(make_cause());
    return true;
  }

  bool Nodes(const Header* a, const Header* b);
  bool Defined(const Header* a, const Header* b);
  bool Unpaired(const Header* a, const Header* b);

  bool Sequence(const List<Stmt>& a, const List<Stmt>& b);
  bool Sequence(const Group<LoweredFunc>& a, const Group<LoweredFunc>& b);
  template <class T>
  bool Sequence(const T& a, const T& b);

 private:
  struct Lists {
    const List<Stmt>& lhs;
    const List<Stmt>& rhs;
  };
  /// The ways to line statements up, from the surest to the least sure.
  enum class Pass : std::uint8_t {
    kExact,
    kInContext,
    kWrappers,
    kShape,
    kHead,
    kLikeness,
    kPosition
  };
  struct Current {
    const Header* lhs = nullptr;
    const Header* rhs = nullptr;
  };

  bool exact_names() const { return state_.options.names == Names::kExact; }
  void KeepTextOrder(std::string_view field, std::size_t before);
  bool FollowsFromAnother() const;
  void Record(const Cause& cause);
  void Record(std::string reason);
  /// Brings a name that only one side defines into scope. It may be null.
  void BindAlone(const Header* name, bool on_left);

  /// Reports every item of `gap` as removed or inserted.
  template <class T>
  void Leftover(const T& a, const T& b, const Gap& gap) {
    for (std::size_t i = gap.begin.lhs; i < gap.end.lhs; ++i) {
      Unmatched(a, i, b, gap.begin.rhs, true);
      BindAlone(DefinedByItem(a[i]), true);
    }
    for (std::size_t j = gap.begin.rhs; j < gap.end.rhs; ++j) {
      Unmatched(a, gap.end.lhs, b, j, false);
      BindAlone(DefinedByItem(b[j]), false);
    }
  }
  template <class T>
  void MatchItems(const T& a, const T& b, const Gap& gap, int pass, std::vector<Match>& matches);
  std::vector<Match> MatchFunctions(const List<LoweredFunc>& a, const List<LoweredFunc>& b);

  // In differ_statements.cc.
  void Align(const Lists& lists, const Gap& gap, Pass pass);
  std::vector<Match> MatchesOf(const Lists& lists, const Gap& gap, Pass pass);
  Keys KeysOf(const Stmt* first, std::size_t count, bool on_left, Pass pass);
  void Pair(const Lists& lists, Match at);
  bool TryUnwrap(const Lists& lists, const Gap& gap, Pass pass, bool on_left);
  bool IsCounterpart(const Stmt& wrapper, const Stmt& stmt, bool is_wrapped, Pass pass) const;
  void Unwrap(const Lists& lists, const Gap& gap, bool on_left);

  Trail lhs_;
  Trail rhs_;
  Likeness likeness_;
  bool functions_by_name_;
  std::map<const Header*, std::size_t> partners_;
  Current current_;
  Kind statement_kind_ = Kind::kBlock;
  std::size_t before_statement_ = 0;        // How many differences there were at its start.
  std::optional<std::size_t> before_atom_;  // The same, inside something that differs only once.
  std::size_t before_body_ = 0;             // The same, for the body that ended last.
  int rehashed_levels_ = 0;
  std::vector<Difference> differences_;
};

}  // namespace cinn_ir::detail
