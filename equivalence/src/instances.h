// The instances of a model's statements as sets: which there are, what they touch, and their order.
#pragma once

#include <cinn_ir/relation.h>

#include <map>
#include <memory>

#include "deadline.h"
#include "range_tree.h"
#include "signature.h"

namespace cinn_ir::proving {

class Instances {
 public:
  /// One access of one statement.
  struct Site {
    int statement;
    const ArrayAccess* access;
  };
  /// The loops from depth `from` up to `to`, which are around both of two statements.
  struct Loops {
    std::size_t from;
    std::size_t to;
    /// Whether only instances that write the same element of one array are compared.
    bool same_cell = false;
  };
  /// Pairs of instances, by the first loop in which they differ.
  struct Ordered {
    /// Outermost first, and none of them empty.
    std::vector<Relation> apart;
    Relation together;
  };

  Instances(const Model& model, const Signature& signature, Solver& solver,
            const Deadline& deadline);

  const Model& model() const { return model_; }
  Solver& solver() const { return solver_; }
  const Deadline& deadline() const { return deadline_; }
  /// The values that the symbols may take.
  const Set& symbols() const { return symbols_; }

  /// Those at which the products of symbols that stand in bounds have values that they can have.
  Set ConsistentSymbols();

  const Nest& NestOf(int statement) { return Of(statement).nest; }
  const std::vector<Var>& VarsOf(int statement) { return Of(statement).vars; }
  const Simplifier& Known(int statement) { return Of(statement).known; }
  /// The same in the statement's own loops.
  Simplifier KnownAsWritten(int statement) const;
  /// The instances that evaluate what is under this formula.
  const Set& Domain(int statement, int under = kNone);
  /// Where a formula has this truth value, in an instance or not.
  Set Where(int statement, int formula, bool holds = true);
  /// The values of formulas, in an instance or not.
  Relation Values(int statement, const std::vector<int>& formulas);
  /// The value of one loop.
  Expr Counter(int statement, std::size_t depth) {
    return ByCases(statement, NestOf(statement).counters[depth]);
  }
  /// Whether no two instances write one element. False means "not seen at a glance".
  bool WritesOnce(int statement);

  Site WriteOf(int statement) const { return {statement, &*model_.statements[statement].write}; }
  bool IsWrite(const Site& site) const {
    const std::optional<ArrayAccess>& write = model_.statements[site.statement].write;
    return write && site.access == &*write;
  }
  /// For each dimension, a range that holds the index.
  RangeTree::Ranges RangesOf(const Site& site);
  /// The statements whose stores may meet `site`, in order.
  std::vector<int> WritersNear(const Site& site);
  /// False only if, in one iteration of `depth` loops, their indices differ by a constant.
  bool MayMeet(const Site& a, const Site& b, std::size_t depth) const;
  /// The instances that touch one element of one copy, in the same iteration of `depth` loops.
  Relation Meeting(const Site& a, const Site& b, std::size_t depth);

  /// Pairs of values that order instances of `a` and `b` as these loops do, lexicographically.
  Solver::ExprPairs TimesOf(int a, int b, const Loops& loops, bool keeps_order = true);
  Relation Compare(int a, int b, Kind comparison, const Solver::ExprPairs& pairs);
  /// With kLT, `apart` holds the pairs whose first instance is in the earlier iteration.
  Ordered Order(Relation pairs, int a, int b, const Loops& loops, Kind comparison);
  /// Those pairs whose first instance runs earlier (kLT) or later (kGT); no handle if there are
  /// none. They share `depth` loops.
  Relation InOrder(const Relation& pairs, int a, int b, std::size_t depth, Kind comparison,
                   bool same_cell = false);

 private:
  struct Entry {
    Nest nest;
    std::vector<Var> vars;
    Simplifier known;
    std::map<int, Set> domains = {};
    std::map<int, Interval> ranges = {};
  };

  /// A counter in each of two statements. If it has an `extent`, it runs from 0 up to that.
  struct Time {
    std::pair<Expr, Expr> values;
    Expr extent;
  };

  Entry& Of(int statement);
  /// The same value in every instance, made affine by cases where it can be.
  Expr ByCases(int statement, const Expr& time);
  void JoinTimes(int a, int b, std::vector<Time>& times, bool keeps_order);
  void AppendDigits(int a, int b, const std::pair<Expr, Expr>& time, Solver::ExprPairs& digits);

  const Model& model_;
  Solver& solver_;
  const Deadline& deadline_;
  Simplifier known_;
  std::vector<Expr> symbol_ranges_;
  Set symbols_;
  std::vector<std::unique_ptr<Entry>> entries_;
  std::map<int, RangeTree> written_;
};

/// `total | part`, where `total` may have no handle yet.
template <class T>
void Unite(T& total, const T& part) {
  total = total.defined() ? total | part : part;
}

}  // namespace cinn_ir::proving
