// Sets of integer points and relations between them, on isl. Both may depend on symbols.
#pragma once

#include <cinn_ir/error.h>
#include <cinn_ir/simplifier.h>
#include <cinn_ir/storage.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

struct isl_map;
struct isl_set;

namespace cinn_ir {

/// Any operation here may throw this. It never means "empty".
class Undecided : public Error {
 public:
  using Error::Error;
};

class NotAffine : public Undecided {
 public:
  using Undecided::Undecided;
};

class Relation;

/// It must not outlive its Solver. An empty handle is only good for assigning to.
class Set {
 public:
  Set() = default;
  /// Takes over `set`, and throws Undecided if it is null.
  explicit Set(isl_set* set);
  Set(const Set& other);
  Set(Set&& other) noexcept : set_(std::exchange(other.set_, nullptr)) {}
  Set& operator=(Set other) noexcept;
  ~Set();

  bool defined() const { return set_ != nullptr; }
  isl_set* Copy() const;

  std::size_t rank() const;
  bool IsEmpty() const;
  bool Within(const Set& other) const;
  Set operator&(const Set& other) const;
  Set operator|(const Set& other) const;
  Set operator-(const Set& other) const;
  /// For each coordinate, a range that holds it at all values of the symbols.
  std::vector<Interval> Ranges() const;
  /// The same points in fewer pieces.
  Set Coalesced() const;
  /// The values of the symbols for which it has a point, as a set of rank 0.
  Set Symbols() const;
  /// Its points for those values of the symbols.
  Set When(const Set& symbols) const;
  /// Relates each point to itself.
  Relation Identity() const;
  /// Relates the first `count` coordinates of each point to the others.
  Relation Split(std::size_t count) const;
  /// The constraints that `context` does not imply, in isl's notation.
  std::string ToString(const Set& context) const;

 private:
  isl_set* set_ = nullptr;
};

class Relation {
 public:
  Relation() = default;
  explicit Relation(isl_map* map);
  Relation(const Relation& other);
  Relation(Relation&& other) noexcept : map_(std::exchange(other.map_, nullptr)) {}
  Relation& operator=(Relation other) noexcept;
  ~Relation();

  /// Relates each point of `from` to each of `to`.
  static Relation Between(const Set& from, const Set& to);

  bool defined() const { return map_ != nullptr; }
  isl_map* Copy() const;

  bool IsEmpty() const;
  bool IsFunction() const;
  bool Within(const Relation& other) const;
  Relation operator&(const Relation& other) const;
  Relation operator|(const Relation& other) const;
  Relation operator-(const Relation& other) const;
  Relation Coalesced() const;
  /// Convex parts whose union it is.
  std::vector<Relation> Pieces() const;

  Set Domain() const;
  Set Range() const;
  /// Each pair as one point.
  Set Pairs() const;
  /// From each of Pairs() to its first or its second half.
  Relation ToFirst() const;
  Relation ToSecond() const;

  Relation From(const Set& domain) const;
  Relation To(const Set& range) const;
  Relation When(const Set& symbols) const;
  Relation Reversed() const;
  Relation Then(const Relation& next) const;
  /// The pairs that agree in their first `count` coordinates.
  Relation Agreeing(std::size_t count) const;
  /// Leaves out `count` coordinates of the range, from `first` on.
  Relation Dropping(std::size_t first, std::size_t count) const;
  /// For each point, the least or the greatest image in lexicographic order.
  Relation Least() const;
  Relation Greatest() const;
  /// All pairs that satisfy the equations which these do.
  Relation Hull() const;

 private:
  isl_map* map_ = nullptr;
};

/// Makes sets from int64 index expressions. One thread uses it and all that it makes.
class Solver {
 public:
  /// Coordinates by name. An empty handle holds the place of one that goes unnamed.
  using Names = std::vector<Var>;
  using ExprPairs = std::vector<std::pair<Expr, Expr>>;

  struct Point {
    std::vector<std::int64_t> symbols;
    std::vector<std::int64_t> coordinates;
  };

  /// Operations throw once `deadline` has passed, also in the middle of one.
  Solver(Names symbols, std::chrono::steady_clock::time_point deadline);
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver();

  /// A product or a quotient of symbols becomes one more symbol, which may take any value. Anything
  /// else that is not quasi-affine throws NotAffine.
  Set Where(const Names& names, const std::vector<Expr>& conditions);
  Relation Function(const Names& names, const std::vector<Expr>& values);
  /// Where `comparison` holds for every pair, whose halves are in `from` and in `to`.
  Relation Compare(const Names& from, const Names& to, Kind comparison, const ExprPairs& pairs);

  /// A point of a set that has one, with small symbols if it can.
  Point Sample(const Set& set);

 private:
  class Translator;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cinn_ir
