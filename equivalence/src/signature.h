// What two functions share: their parameters, paired by position, and their free variables.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "box.h"
#include "model.h"

namespace cinn_ir::proving {

enum Side : std::uint8_t { kBefore, kAfter };
template <class T>
using BothSides = std::array<T, 2>;

/// What a verdict rests on. Each entry comes once.
class Assumptions {
 public:
  void Add(const std::string& text);
  const std::vector<std::string>& all() const { return all_; }

 private:
  std::vector<std::string> all_;
  std::set<std::string> known_;
};

inline constexpr const char* kOperandsHaveOneType =
    "the terms of a difference or a reduction have one type, where it is not declared";

struct Signature {
  /// A parameter or a free variable of one side. It is a symbol or an array.
  struct Entity {
    Node node;
    int symbol = kNone;
    int array = kNone;
    Direction direction = Direction::kIn;
    Type type = {};  ///< Of a scalar, as either side declares it.
  };

  /// Throws Undecided if the parameters do not pair.
  Signature(const BothSides<LoweredFunc>& funcs, Assumptions& assumptions);

  /// The symbols' ranges.
  Simplifier Known() const;
  /// Each symbol with one value.
  Box At(const Numbers& values) const;
  /// The one scalar type that the functions declare for temporaries of this name, or else unknown.
  Type TypeOfTemporary(std::string_view name) const;

  std::vector<Symbol> symbols;
  /// What else holds of them: no extent is negative, and each is in its declared range.
  std::vector<Expr> preconditions;
  std::vector<Array> arrays;
  bool has_typed_arrays = true;  ///< Whether one side or the other gives each of them a type.
  BothSides<std::vector<Entity>> entities;
  /// Why a difference can be shown but no proof given, if that is so.
  std::string bars_proof;

 private:
  BothSides<LoweredFunc> funcs_;
  mutable std::optional<std::map<std::string_view, Type>> temporaries_;  ///< Only a dump asks.
};

std::vector<Def<Buffer>> TemporariesOf(const LoweredFunc& func);

/// How many elements a parameter has at these sizes; infinite if its shape is not declared.
double ElementsOf(const Array& array, const Box& sizes);

}  // namespace cinn_ir::proving
