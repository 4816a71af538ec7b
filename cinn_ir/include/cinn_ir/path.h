#pragma once

#include <cinn_ir/storage.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace cinn_ir {

struct PathStep {
  enum class Kind : std::uint8_t { kField, kIndex, kKey, kMissingIndex, kMissingKey };

  PathStep(Kind step_kind, std::string_view step_name, std::size_t step_index = 0)
      : kind(step_kind), name(step_name), index(step_index) {}

  Kind kind;
  std::string name;   ///< The field or the key.
  std::size_t index;  ///< The position in a list, or of a key in its map.

  static PathStep Field(std::string_view name) { return {Kind::kField, name}; }
  static PathStep Index(std::size_t index) { return {Kind::kIndex, {}, index}; }
  bool is_missing() const { return kind == Kind::kMissingIndex || kind == Kind::kMissingKey; }

  friend bool operator==(const PathStep&, const PathStep&) = default;
};

/// The step to the entry at `position` of a map.
PathStep KeyStep(const std::string& key, std::size_t position);
PathStep KeyStep(const Var& key, std::size_t position);

/// The way from a root to one of its fields.
using Path = std::vector<PathStep>;

/// Such as `body.stmts[0].attrs["k"]`, or `body.stmts[missing 2]`. Eight or more equal steps in a
/// row are written once, as `a{1000}`.
std::string ToString(const Path& path);

/// A node that a path passes through, and how many steps lead to it.
struct Waypoint {
  Node node;
  std::size_t steps = 0;
};

/// The nodes along `path`, `root` first. It stops where the path leaves the program.
std::vector<Waypoint> Follow(const Node& root, const Path& path);

}  // namespace cinn_ir
