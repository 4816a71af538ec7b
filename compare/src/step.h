#pragma once

#include <cinn_ir/attr.h>
#include <cinn_ir/path.h>

#include <cstdint>
#include <string_view>

namespace cinn_ir::detail {

/// A PathStep that costs nothing to make. Its name lives in the program or in the code.
struct Step {
  PathStep::Kind kind = PathStep::Kind::kField;
  std::string_view name = {};
  std::size_t index = 0;

  static constexpr Step Field(std::string_view name) { return {PathStep::Kind::kField, name}; }
  static constexpr Step Index(std::size_t index) { return {PathStep::Kind::kIndex, {}, index}; }
  static constexpr Step MissingIndex(std::size_t index) {
    return {PathStep::Kind::kMissingIndex, {}, index};
  }
  static Step Key(const std::string& key, std::size_t position) {
    return {PathStep::Kind::kKey, key, position};
  }
  static Step Key(const Var& key, std::size_t position) {
    return {PathStep::Kind::kKey, key->name.view(), position};
  }
  Step AsMissingKey() const { return {PathStep::Kind::kMissingKey, name}; }

  /// A default Step is for a side that stays where it is.
  bool is_none() const { return kind == PathStep::Kind::kField && name.empty(); }
  PathStep ToPathStep() const { return {kind, name, index}; }
};

}  // namespace cinn_ir::detail
