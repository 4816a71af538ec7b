#include "runs.h"

#include <algorithm>

namespace cinn_ir::proving {
namespace {

using detail::Value;

/// More would take longer to fill than a look at the clock can wait.
constexpr double kMostInputCells = 4e6;

bool FitsInMemory(const Signature& signature, const Numbers& symbols) {
  const Box sizes = signature.At(symbols);
  double total = 0;
  for (const Array& array : signature.arrays) total += ElementsOf(array, sizes);
  return total <= kMostInputCells;
}

Numbers CellAt(std::size_t offset, const TensorData& data) {
  Numbers shape = data.shape;
  if (data.type.lanes() > 1) shape.push_back(data.type.lanes());
  for (auto extent = shape.rbegin(); extent != shape.rend(); ++extent) {
    const auto index = static_cast<std::int64_t>(offset % *extent);
    offset /= *extent;
    *extent = index;
  }
  return shape;
}

Arguments Seeded(const Subject& subject, Side side, const Numbers& symbols, std::uint64_t seed) {
  std::map<std::string, double> scalars;
  for (const Signature::Entity& entity : subject.signature.entities[side]) {
    if (!entity.node.Is<VarNode>()) continue;
    const double value = entity.symbol != kNone ? static_cast<double>(symbols[entity.symbol])
                                                : subject.signature.arrays[entity.array].Admitted(
                                                      static_cast<double>(seed + scalars.size()));
    const Type type = entity.node.header()->type.WithConst(false);
    scalars[NameOf(entity.node).str()] =
        type.is_plain() ? TensorData::Of(type, {}, {value}).ToDoubles()[0] : value;
  }
  return SeededArguments(subject.funcs[side], seed, scalars);
}

/// In a large function, a single step may take long.
std::function<void()> KeepingTo(const Deadline& deadline, const LoweredFunc& func) {
  constexpr std::uint32_t kLarge = 10'000;
  return [&deadline, is_large = func.header()->weight > kLarge] {
    is_large ? deadline.Check() : deadline.Tick();
  };
}

class Runner {
 public:
  Runner(const Subject& subject, const Numbers& symbols, const RunOptions& options,
         const Deadline& deadline)
      : subject_(subject), symbols_(symbols), options_(options), deadline_(deadline) {}

  RunOutcome Run(bool compares) {
    for (const Side side : {kBefore, kAfter}) {
      try {
        RunSide(side);
      } catch (const RunError& error) {
        if (error.fault() == RunFault::kCannotRun) return {};
        return {false, WithInputs(FaultFinding(subject_, symbols_, side, error.fault(),
                                               error.what(), error.stmt()))};
      }
    }
    return {true, compares ? FirstDifference() : std::nullopt};
  }

 private:
  std::string NameOn(Side side, std::size_t position) const {
    return NameOf(subject_.funcs[side]->args[position].value).str();
  }

  void RunSide(Side side) {
    inputs_[side] = Seeded(subject_, side, symbols_, options_.seed);
    for (std::size_t i = 0; side == kAfter && i < subject_.funcs[side]->args.size(); ++i) {
      inputs_[kAfter].at(NameOn(kAfter, i)).bits = inputs_[kBefore].at(NameOn(kBefore, i)).bits;
    }
    RunOptions options = options_;
    options.on_step = KeepingTo(deadline_, subject_.funcs[side]);
    options.on_store = [&](const Stmt& store, const Buffer& buffer, std::size_t offset) {
      std::vector<Stmt>& stores = stores_[side][buffer->name.str()];
      stores.resize(std::max(stores.size(), offset + 1));
      stores[offset] = store;
    };
    outputs_[side] = inputs_[side];
    for (auto& [name, data] : Interpret(subject_.funcs[side], inputs_[side], options)) {
      outputs_[side][name] = std::move(data);
    }
  }

  Equivalence WithInputs(Equivalence finding) const {
    for (const auto& [name, data] : inputs_[kBefore]) {
      if (finding.counterexample->sizes.contains(name)) continue;
      for (std::size_t i = 0; i < data.bits.size(); ++i) {
        finding.counterexample->inputs.push_back(
            {name, CellAt(i, data),
             Value::FromBits(detail::LaneType(data.type), data.bits[i]).ToString()});
      }
    }
    return finding;
  }

  std::optional<Equivalence> FirstDifference() {
    for (std::size_t position = 0; position < subject_.funcs[kBefore]->args.size(); ++position) {
      const BothSides<std::string> names = {NameOn(kBefore, position), NameOn(kAfter, position)};
      const TensorData& before = outputs_[kBefore].at(names[kBefore]);
      const TensorData& after = outputs_[kAfter].at(names[kAfter]);
      const Type type = detail::LaneType(before.type);
      for (std::size_t i = 0; i < before.bits.size(); ++i) {
        if (before.bits[i] == after.bits[i]) continue;
        const BothSides<Value> values = {Value::FromBits(type, before.bits[i]),
                                         Value::FromBits(type, after.bits[i])};
        if (type.is_float() &&
            !DifferBeyond(values[kBefore].real, values[kAfter].real, RoundingAllowance(type))) {
          continue;
        }
        BothSides<Stmt> stores;
        for (const Side side : {kBefore, kAfter}) {
          const std::vector<Stmt>& all = stores_[side][names[side]];
          if (i < all.size()) stores[side] = all[i];
        }
        return WithInputs(
            ValueFinding(subject_, symbols_, names[kBefore], CellAt(i, before), values, stores));
      }
    }
    return std::nullopt;
  }

  const Subject& subject_;
  const Numbers& symbols_;
  const RunOptions& options_;
  const Deadline& deadline_;
  BothSides<Arguments> inputs_;
  BothSides<Arguments> outputs_;
  /// The last store to each element, by buffer.
  BothSides<std::map<std::string, std::vector<Stmt>>> stores_;
};

}  // namespace

bool Rejects(const Subject& subject, const Numbers& symbols, const Trial::Inputs& inputs,
             const Deadline& deadline) {
  if (!FitsInMemory(subject.signature, symbols)) return false;
  RunOptions options;
  options.max_steps = kMostRunSteps;
  options.on_step = KeepingTo(deadline, subject.funcs[kBefore]);
  for (const double others : {1, 0, 2}) {
    try {
      Arguments arguments = Seeded(subject, kBefore, symbols, 1);
      for (const Array& array : subject.signature.arrays) {
        TensorData& data = arguments.at(array.name);
        std::ranges::fill(data.bits,
                          TensorData::Of(data.type, {}, {array.Admitted(others)}).bits[0]);
      }
      for (const auto& [place, value] : inputs) {
        TensorData& data = arguments.at(subject.signature.arrays[place.first].name);
        std::int64_t offset = 0;
        for (std::size_t i = 0; i < place.second.size(); ++i) {
          offset = offset * (i < data.shape.size() ? data.shape[i] : data.type.lanes()) +
                   place.second[i];
        }
        data.bits.at(offset) = value.Bits();
      }
      Interpret(subject.funcs[kBefore], arguments, options);
      return false;
    } catch (const RunError& error) {
      if (error.fault() == RunFault::kCannotRun) return false;
    }
  }
  return true;
}

RunOutcome RunBoth(const Subject& subject, const Numbers& symbols, const RunOptions& options,
                   bool compares, const Deadline& deadline) {
  if (!FitsInMemory(subject.signature, symbols)) return {};
  return Runner(subject, symbols, options, deadline).Run(compares);
}

}  // namespace cinn_ir::proving
