// Proves that a value of `before` equals one of `after`, by following both back to the inputs.
#pragma once

#include <map>
#include <set>

#include "deadline.h"
#include "keys.h"

namespace cinn_ir::proving {

enum class Grade : std::uint8_t { kUnproved, kRegrouped, kExact };

struct Outcome {
  Grade grade = Grade::kExact;
  /// If it is unproved, some of the pairs of instances that are.
  Relation failing = {};
  /// Whether those would fail in any company, so that it is no use to try them again.
  bool is_final = false;

  explicit operator bool() const { return grade != Grade::kUnproved; }
};

class Matcher {
 public:
  using Pair = BothSides<ValueRef>;

  /// Only the values of the symbols in `sizes` matter.
  Matcher(BothSides<Dataflow*> flows, Set sizes, const Deadline& deadline);

  /// Whether the two values are equal in each of `pairs`, which is not empty.
  Outcome Match(const Pair& values, const Relation& pairs) { return Descend(values, pairs, true); }
  /// Whether the matches so far show that `after` traps only on data on which `before` does.
  bool CoversTraps();

  Graph& graph(Side side) { return graphs_[side]; }
  Keys& keys(Side side) { return keys_[side]; }

 private:
  /// What has been proved: pairs of equal values, or the instances of a trap that `before` has too.
  struct Fact {
    Relation pairs;
    Grade grade;
    bool holds = true;
  };
  /// A proof under way. A recurrence may take it as given, since it leads to earlier values.
  struct Goal {
    Relation pairs;
    bool is_general;
    bool was_used = false;
  };
  struct Memo {
    std::vector<std::size_t> facts;
    std::vector<Goal> goals;
    std::vector<Outcome> failures;
    Relation last_proved;
    bool was_visited = false;
    bool resists_general = false;
  };

  /// `may_recur` says that there may be other ways to these values.
  Outcome Descend(const Pair& values, const Relation& pairs, bool may_recur);
  Outcome Step(Pair values, const Relation& pairs, bool may_recur);
  Outcome Fork(Side side, const Pair& values, const Relation& pairs, bool may_recur);
  Outcome InPieces(const Pair& values, const Relation& pairs);
  Outcome Leaves(const Pair& values, const Relation& pairs);
  Outcome Remembered(const Pair& values, const Relation& pairs);
  Outcome Pursue(const Pair& values, Memo& memo, Goal goal, const Relation& pairs);
  Outcome Compound(const Pair& values, const Relation& pairs);
  Outcome Operands(const Pair& values, const Relation& pairs, bool swapped);
  void NoteTrap(const Pair& values, const Relation& pairs);

  BothSides<Graph> graphs_;
  BothSides<Keys> keys_;
  Set sizes_;
  const Deadline& deadline_;
  std::map<Pair, Memo> memos_;
  /// The forks since the last operator, and those that were seen to lead back to themselves.
  std::vector<Pair> forks_;
  std::set<Pair> cycles_;
  std::vector<Fact> facts_;
  std::multimap<int, std::size_t> trap_facts_;
};

}  // namespace cinn_ir::proving
