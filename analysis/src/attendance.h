// Whether all the threads of the running block reach its barriers. It has as many as its longest
// loop on each axis, which may come before or after a barrier.
#pragma once

#include <cinn_ir/stmt.h>

#include <cstdint>
#include <vector>

namespace cinn_ir::detail {

class Attendance {
 public:
  /// Starts on another block.
  void Clear() { axes_.clear(); }
  /// A thread of a loop that holds no barrier.
  void Note(const Name& axis, std::int64_t index);

  /// A loop that holds one, and then each of its threads.
  void Enter(const Name& axis) { open_.push_back({axis}); }
  void NoteEntered(std::int64_t index);
  void Leave() { open_.pop_back(); }
  void Barrier(const Stmt& barrier);

 private:
  struct Span {
    Name axis;
    std::int64_t first = INT64_MAX;
    std::int64_t last = INT64_MIN;

    void Add(std::int64_t index);
  };
  struct Axis {
    Span all;
    Span waiting;  ///< Those that reached every barrier so far.
    Stmt barrier = {};
  };

  Axis& Find(const Name& axis);
  static void Check(const Axis& axis);

  std::vector<Axis> axes_;
  std::vector<Span> open_;
};

}  // namespace cinn_ir::detail
