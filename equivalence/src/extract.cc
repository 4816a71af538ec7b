#include "extract.h"

#include <fmt/format.h>

#include "extractor.h"
#include "indices.h"

namespace cinn_ir::proving {
namespace {

/// A statement that reads all of `array` when everything else has run.
void AddResult(Model& model, int array) {
  constexpr std::int64_t kAnyExtent = std::int64_t{1} << 40;
  const Array& output = model.arrays[array];
  Statement result;
  ArrayAccess access{array};
  for (std::size_t i = 0; i < *output.rank; ++i) {
    const Var var("?" + std::to_string(i), kInt64);
    const Bounds bounds{var, Int(0), output.shape ? (*output.shape)[i] : Int(kAnyExtent)};
    result.loops.push_back(static_cast<int>(model.loops.size()));
    model.loops.push_back({bounds, var->name});
    result.nest.bounds.push_back(bounds);
    result.nest.counters.push_back(var);
    result.nest.formulas.push_back(var);
    result.roles.emplace_back();
    access.cell.push_back(static_cast<int>(i));
  }
  result.reads.push_back(access);
  result.value = static_cast<int>(model.operations.size());
  model.results.push_back(static_cast<int>(model.statements.size()));
  model.operations.push_back({.form = Form::kRead,
                              .type = Type(output.type.scalar()),
                              .read = 0,
                              .statement = model.results.back()});
  model.statements.push_back(std::move(result));
}

}  // namespace

std::string HintToDeclare(const Array& array) {
  const Type type = !array.type.is_unknown()          ? array.type
                    : !array.likely_type.is_unknown() ? array.likely_type
                                                      : kFloat32;
  // The model gives the lanes of a vector a dimension of their own.
  const std::size_t rank = array.rank ? *array.rank - (array.type.lanes() > 1 ? 1 : 0) : 1;
  const std::vector<std::string_view> extents(rank, "...");
  return fmt::format("declare {0}, as in `{1}{0}: {2}[{3}]`", array.name,
                     array.is_parameter ? "" : "buffer ", type.ToString(),
                     fmt::join(extents, ", "));
}

BothSides<Model> Extract(const BothSides<LoweredFunc>& funcs, const Signature& signature,
                         Wrapping wrapping, const Deadline& deadline, Assumptions& assumptions) {
  BothSides<Model> models;
  for (const Side side : {kBefore, kAfter}) {
    models[side] = Extractor(signature, wrapping, deadline, assumptions).Run(*funcs[side], side);
  }
  for (int array = 0; array < std::ssize(signature.arrays); ++array) {
    Array& before = models[kBefore].arrays[array];
    Array& after = models[kAfter].arrays[array];
    if (before.rank && after.rank && before.rank != after.rank) {
      throw Undecided(fmt::format("the indices on {} differ in number, so its shape matters; {}",
                                  before.name, HintToDeclare(before)));
    }
    before.rank = after.rank = before.rank ? before.rank : after.rank;
    if (before.likely_type.is_unknown()) before.likely_type = after.likely_type;
    if (before.writers.empty() && after.writers.empty()) continue;
    for (Model& model : models) AddResult(model, array);
  }
  return models;
}

}  // namespace cinn_ir::proving
