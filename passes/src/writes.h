// Where a function writes memory. Statements are numbered in the order of the text, from 1.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "survey.h"

namespace cinn_ir::passes {

using Position = std::uint32_t;

/// An index as a numbered value plus a constant. Base 0 is the number zero.
struct Offset {
  std::uint32_t base = 0;
  std::int32_t constant = 0;
};

/// The Block that holds the statements of a function or a lone statement.
Body BodyOf(const Node& unit);

/// Calls `visit` on each body directly inside a statement that is no Block.
void ForEachBody(const Stmt& stmt, FunctionRef<void(const Stmt&)> visit);

class Writes {
 public:
  Writes(const Node& unit, const Survey& survey, const CseOptions& options);

  Effect EffectOf(const Call& call) const;
  /// The last position inside the statement at `at`.
  Position EndOf(Position at) const { return stmts_[at].end; }
  /// Whether an expression of the statement at `at` may itself write memory.
  bool WritesMidway(Position at) const { return stmts_[at].writes_midway; }
  /// Gives the indices of the store at `at`, once they are numbered.
  void SetOffsets(Position at, std::span<const Offset> offsets);

  /// Whether anything at all is written in [from, to).
  bool AnyIn(Position from, Position to) const { return Any(all_, from, to); }
  /// Whether the element that `load` reads may be written in [from, to).
  bool MayChange(const Load& load, std::span<const Offset> offsets, const Simplifier& known,
                 Position from, Position to) const;

 private:
  struct Entry {
    Position end = 0;
    std::uint32_t first_index = 0;
    const Store* store = nullptr;
    bool writes_midway = false;
    bool has_offsets = false;
  };
  struct Index {
    Interval range;
    Offset offset;
  };

  static bool Any(const std::vector<Position>& sorted, Position from, Position to);
  void Walk(const Stmt& stmt, Facts& facts);
  bool MayWrite(const Node& expr) const;
  bool IsApart(const Entry& write, const Load& load, std::span<const Offset> offsets,
               const Simplifier& known) const;

  const Survey& survey_;
  const CseOptions& options_;
  std::vector<Entry> stmts_;
  std::vector<Index> indices_;
  NodeMap<std::vector<Position>> by_buffer_;
  std::vector<Position> anywhere_;
  std::vector<Position> all_;
};

}  // namespace cinn_ir::passes
