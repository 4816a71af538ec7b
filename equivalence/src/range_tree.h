// Finds, among many boxes, those that meet a given one. It is quick where neighbours in the list
// lie near each other, as the stores of unrolled code do.
#pragma once

#include <cinn_ir/function_ref.h>
#include <cinn_ir/simplifier.h>

#include <vector>

namespace cinn_ir::proving {

class RangeTree {
 public:
  /// One interval for each dimension.
  using Ranges = std::vector<Interval>;
  /// Gets a box's position, and returns whether to go on.
  using Visit = FunctionRef<bool(std::size_t)>;

  RangeTree(std::size_t count, FunctionRef<Ranges(std::size_t)> box);

  /// The boxes from `begin` on, in order.
  void Forwards(const Ranges& ranges, std::size_t begin, Visit visit) const;
  /// Those before `end`, last first.
  void Backwards(const Ranges& ranges, std::size_t end, Visit visit) const;
  std::vector<std::size_t> Meeting(const Ranges& ranges) const;

 private:
  struct Query;

  bool Walk(const Query& query, std::size_t level, std::size_t position) const;

  std::size_t count_;
  std::size_t rank_ = 0;
  /// The boxes, then the hulls of pairs of them, and so on.
  std::vector<Ranges> levels_;
};

}  // namespace cinn_ir::proving
