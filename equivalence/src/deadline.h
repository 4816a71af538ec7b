#pragma once

#include <cinn_ir/relation.h>

#include <chrono>

namespace cinn_ir::proving {

class Deadline {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Deadline(Clock::time_point end) : end_(end) {}

  Clock::time_point end() const { return end_; }
  bool HasPassed() const { return Clock::now() >= end_; }
  /// An earlier one, after this share of the time that is left.
  Deadline Share(double share) const {
    const Clock::time_point now = Clock::now();
    return Deadline(now + std::chrono::duration_cast<Clock::duration>((end_ - now) * share));
  }

  void Check() const {
    if (HasPassed()) throw Undecided("the time budget ran out");
  }
  /// Check, for a loop that is too tight to read the clock each time.
  void Tick() const {
    if (++ticks_ % 256 == 0) Check();
  }

 private:
  Clock::time_point end_;
  mutable unsigned ticks_ = 0;
};

}  // namespace cinn_ir::proving
