// Runs a program backwards from one element, at given sizes. It finds the store that a read sees by
// halving loops, so its cost follows what the element depends on, and not the size of the program.
#pragma once

#include <map>

#include "box.h"
#include "range_tree.h"
#include "suspect.h"
#include "terms.h"

namespace cinn_ir::proving {

/// A fault that a Tracer ran into.
class FaultMet : public Error {
 public:
  explicit FaultMet(Suspect where) : Error("a fault"), where_(std::move(where)) {}
  const Suspect& where() const { return where_; }

 private:
  Suspect where_;
};

class Tracer {
 public:
  Tracer(const Model& model, Side side, const Signature& signature, const Numbers& symbols,
         Terms& terms, const Deadline& deadline);

  const Model& model() const { return model_; }

  /// What `instance` stores. Throws FaultMet at a fault on the way there.
  int TermOf(const Instance& instance);

  /// Whether the program runs `instance`, and evaluates what is under this formula there.
  bool Runs(const Instance& instance, int under = kNone) const;
  Numbers Evaluate(const Instance& instance, const std::vector<int>& formulas) const;
  /// The last store to the element that `instance` reads.
  std::optional<Instance> SourceOf(const Instance& instance, const ArrayAccess& read) const;
  /// Whether that read sees nothing that it may.
  bool IsUnwritten(const Instance& instance, const ArrayAccess& read,
                   const std::optional<Instance>& source) const;
  /// The last run of `statement` before `limit`, in the same iteration of `depth` loops, in which
  /// each of these expressions has its value.
  using Wanted = std::vector<std::pair<const Expr*, std::int64_t>>;
  std::optional<Instance> Latest(int statement, const Instance& limit, std::size_t depth,
                                 const Wanted& wanted = {}) const;
  bool Precedes(const Instance& a, const Instance& b) const;

  /// For each loop around a statement, a range that holds its values. The box has them too.
  std::vector<Interval> Ranges(int statement, Box& box) const;

 private:
  struct Frame;
  class Search;

  Box BoxOf(const Instance& instance) const;
  /// The elements that each writer of an array may store to.
  const RangeTree& WrittenRanges(int array) const;
  /// kNone if it needs stores whose terms are not known yet, which it adds to the frame.
  int Compute(int number, Frame& frame);
  int Read(const ArrayAccess& read, int number, Frame& frame);
  void CheckRequirements(const Frame& frame) const;
  void NoteAccumulator(int term, const Frame& frame);

  const Model& model_;
  Side side_;
  Numbers symbols_;
  /// Where only the symbols have values.
  Box sizes_;
  Terms& terms_;
  const Deadline& deadline_;
  boost::unordered_flat_map<std::pair<int, Numbers>, int> stored_;
  mutable std::map<int, RangeTree> written_;
};

}  // namespace cinn_ir::proving
