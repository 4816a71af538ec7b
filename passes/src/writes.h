// Where a function writes memory, and whether a write lies between two reads.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "outline.h"

namespace cinn_ir::passes {

/// An index as a numbered value plus a constant. Base 0 is the number zero.
struct Offset {
  static constexpr std::uint32_t kUnknownBase = UINT32_MAX;
  /// Constants below this stay distinct even where int32 arithmetic wraps.
  static constexpr std::int64_t kMost = std::int64_t{1} << 30;
  static bool IsSmall(std::int64_t value) { return value > -kMost && value < kMost; }

  std::uint32_t base = 0;
  std::int32_t constant = 0;
};

/// A load, where it stands.
struct Read {
  const Load& load;
  std::span<const Offset> offsets;
  Position at;
};

class Writes {
 public:
  Writes(const Node& unit, Outline& outline, const Survey& survey, const CseOptions& options);

  Effect EffectOf(const Call& call) const;
  /// Whether an expression of the statement at `at` may itself write memory.
  bool WritesMidway(Position at) const { return !midway_.empty() && Any(midway_, at, at + 1); }
  /// The indices of the store at `at`, to be filled in once they are numbered.
  Offset* OffsetsOf(Position at) {
    numbered_ = at;
    return offsets_.data() + first_index_[at];
  }

  /// Whether anything at all is written in [from, to).
  bool AnyIn(Position from, Position to) const { return Any(all_, from, to); }
  /// Whether any element of `buffer` may be.
  bool AnyTo(const detail::Header* buffer, Position from, Position to) const;
  /// Whether the element that `read` reads may be.
  bool MayChange(const Read& read, Position from, Position to);

 private:
  /// What a run of stores to one tensor has in common in one dimension.
  struct Spread {
    Interval range;
    std::uint32_t base;
    Interval constants;
  };
  /// Lets a read pass a whole run of writes at once.
  struct Summary {
    const Store* model =
        nullptr;  ///< Null unless all are stores to one tensor, by as many indices.
    std::vector<Spread> spreads = {};
    std::vector<std::uint64_t> elements = {};  ///< Sorted hashes of the constants of each store.
    bool is_numbered = false;
  };
  struct Target {
    std::vector<Position> writes;
    std::map<std::pair<std::size_t, std::size_t>, Summary> runs = {};
  };
  class Query;

  static bool Any(const std::vector<Position>& sorted, Position from, Position to);
  bool MayBeView(const detail::Header* buffer) const {
    return !possible_views_.empty() && possible_views_.contains(buffer);
  }
  void Note(Position at);
  bool MayWrite(const Node& node);
  std::span<const Offset> OffsetsIn(Position at) const;
  Interval RangeIn(Position at, std::size_t dimension);
  const Summary& Summarize(Target& target, std::size_t first, std::size_t count);

  Outline& outline_;
  const Survey& survey_;
  const CseOptions& options_;
  std::vector<std::uint32_t> first_index_;  // By position.
  std::vector<Offset> offsets_;
  std::vector<std::optional<Interval>> ranges_;
  Position numbered_ = 0;
  NodeMap<Target> by_buffer_;
  NodeMap<bool> may_write_;
  NodeSet possible_views_;  // A dump's temporaries that may be views of an output.
  std::vector<Position> midway_;
  std::vector<Position> anywhere_;
  std::vector<Position> all_;
};

}  // namespace cinn_ir::passes
