#include "prover.h"

#include <cinn_ir/printer.h>
#include <fmt/core.h>

#include <algorithm>

#include "box.h"
#include "hazards.h"
#include "indices.h"
#include "matcher.h"

namespace cinn_ir::proving {
namespace {

constexpr std::int64_t kNoLimit = std::int64_t{1} << 61;

/// An index as the user wrote it, since the solver knows only the prover's coordinates.
std::string FirstNotAffine(const BothSides<Model>& models) {
  for (const Model& model : models) {
    for (const Statement& statement : model.statements) {
      for (const std::vector<Expr>* exprs : {&statement.nest.formulas, &statement.nest.guards}) {
        for (const Expr& expr : *exprs) {
          if (!statement.nest.IsAffine(expr))
            return fmt::format("an index in `{}`", PrintBrief(statement.origin));
        }
      }
    }
  }
  return "the bound of a loop";
}

std::vector<Var> VarsOf(const Signature& signature) {
  // isl's matrices grow with the square of this number, and it fills them without a look at the
  // clock.
  constexpr std::size_t kMostSymbols = 2000;
  if (signature.symbols.size() > kMostSymbols) {
    throw Undecided(
        fmt::format("the prover cannot follow more than {} integer parameters", kMostSymbols));
  }
  std::vector<Var> vars;
  for (const Symbol& symbol : signature.symbols) vars.push_back(symbol.var);
  return vars;
}

class Prover {
 public:
  Prover(const BothSides<Model>& models, const Signature& signature, bool folds,
         const Deadline& deadline, Attempt& attempt)
      : signature_(signature),
        deadline_(deadline),
        attempt_(attempt),
        solver_(VarsOf(signature), deadline.end()),
        instances_{Instances(models[kBefore], signature, solver_, deadline),
                   Instances(models[kAfter], signature, solver_, deadline)},
        flows_{Dataflow(instances_[kBefore], folds), Dataflow(instances_[kAfter], folds)},
        sizes_(instances_[kBefore].symbols() & solver_.Where({}, signature.preconditions)) {}

  void Run() {
    CheckBefore();
    CheckAfter();
    attempt_.is_faithful = true;
    if (limiting_) SuspectPastLimit(*limiting_);
    if (!attempt_.suspects.empty()) return;
    RequireWithinKnownExtents(instances_[kBefore], instances_[kAfter], sizes_,
                              attempt_.assumptions);
    if (size_limit_ < kNoLimit) {
      attempt_.assumptions.Add(fmt::format(
          "no product of sizes overflows, which holds while each is at most {}", size_limit_));
    }
    attempt_.is_safe = true;
    MatchOutputs();
  }

 private:
  void Suspicious(Suspect suspect, Side side, const Set& instances) {
    constexpr std::size_t kMostSuspects = 4;
    if (suspect.fault == RunFault::kCannotRun) throw Undecided(suspect.doubt);
    if (attempt_.suspects.size() == kMostSuspects) return;
    const Solver::Point point = solver_.Sample(instances);
    suspect.side = side;
    suspect.symbols = point.symbols;
    auto coordinate = point.coordinates.begin();
    for (Instance* instance : {&suspect.at, &suspect.other}) {
      if (instance->statement == kNone) continue;
      Box box = signature_.At(point.symbols);
      const Nest& nest = instances_[side].NestOf(instance->statement);
      for (const Bounds& each : nest.bounds) {
        box.Add(each.var, {*coordinate, *coordinate});
        ++coordinate;
      }
      for (const Expr& counter : nest.counters) instance->iteration.push_back(box.ValueOf(counter));
    }
    if (attempt_.doubt.empty()) {
      attempt_.doubt =
          suspect.fault
              ? fmt::format("in {}, {}", side == kBefore ? "before" : "after", suspect.doubt)
              : suspect.doubt;
    }
    attempt_.suspects.push_back(std::move(suspect));
  }

  /// isl cannot tell where a product overflows, but intervals can tell up to which sizes it does
  /// not.
  void LimitSizesFor(const Suspect& suspect, Side side) {
    constexpr std::int64_t kLeastLimit = 64;
    const Statement& statement = instances_[side].model().statements[suspect.at.statement];
    const Expr& fits =
        statement.nest.formulas[statement.requirements[suspect.requirement].condition];
    for (; size_limit_ >= kLeastLimit;
         size_limit_ /= 2, limiting_ = side == kAfter ? std::optional(suspect) : std::nullopt) {
      Box box;
      for (const auto& [var, range] : signature_.symbols) {
        const Interval small{std::max(range.min, -size_limit_), std::min(range.max, size_limit_)};
        box.Add(var, small.min <= small.max ? small : range);
      }
      for (const auto& [var, begin, end] : statement.nest.bounds)
        box.Add(var, {box.Of(begin).min, box.Of(end).max - 1});
      if (box.Of(fits).min == 1) return;
    }
    throw Undecided(suspect.doubt);
  }

  /// The limit does not stand if `after` overflows just past it, on parameters of a usual size.
  void SuspectPastLimit(Suspect suspect) {
    constexpr double kMostElements = 0x1p30;
    for (const Symbol& symbol : signature_.symbols) {
      suspect.symbols.push_back(std::clamp(size_limit_ * 2, symbol.range.min, symbol.range.max));
    }
    Box box = signature_.At(suspect.symbols);
    for (const Array& array : signature_.arrays) {
      if (ElementsOf(array, box) > kMostElements) return;
    }
    const Statement& statement = instances_[kAfter].model().statements[suspect.at.statement];
    for (const Bounds& each : statement.nest.bounds) {
      const std::int64_t last = box.Of(each.end).max - 1;
      box.Add(each.var, {last, last});
      suspect.at.iteration.push_back(last);
    }
    if (box.Of(statement.nest.formulas[statement.requirements[suspect.requirement].condition])
            .min == 1)
      return;
    attempt_.is_faithful = suspect.fault != RunFault::kCannotRun;
    if (attempt_.doubt.empty()) attempt_.doubt = "in after, " + suspect.doubt;
    attempt_.suspects.push_back(std::move(suspect));
  }

  /// Sizes at which `before` overflows are left out of the proof, and so are small ones at which it
  /// has another fault, such as `A[0]` with an extent of 0. Some ordinary sizes must remain.
  void CheckBefore() {
    constexpr std::int64_t kLarge = 4096;
    constexpr std::int64_t kOrdinary = 5;
    std::vector<Expr> are_large;
    std::vector<Expr> are_ordinary;
    for (const auto& [var, range] : signature_.symbols) {
      if (range.max >= kOrdinary) are_ordinary.push_back(Make(GE{var, Int(kOrdinary)}));
      if (range.max >= kLarge) are_large.push_back(Make(GE{var, Int(kLarge)}));
    }
    const Set all = sizes_;
    const Set ordinary = solver_.Where({}, are_ordinary);
    const Set large = solver_.Where({}, are_large);
    FindHazards(flows_[kBefore], [&](const Suspect& suspect, const Set& instances) {
      if (!instances.defined()) return LimitSizesFor(suspect, kBefore);
      const Set relevant = instances.When(all);
      if (relevant.IsEmpty()) return;
      const bool is_excused =
          suspect.fault != RunFault::kCannotRun && !suspect.is_conditional &&
          (suspect.fault == RunFault::kOverflow || relevant.When(large).IsEmpty());
      const Set rest = is_excused ? (sizes_ - relevant.Symbols()).Coalesced() : Set();
      if (!rest.defined() || (rest & ordinary).IsEmpty())
        return Suspicious(suspect, kBefore, relevant);
      sizes_ = rest;
    });
    if (!all.Within(sizes_)) {
      attempt_.assumptions.Add(
          fmt::format("{}, since before has a fault otherwise", sizes_.ToString(all)));
    }
  }

  void CheckAfter() {
    FindHazards(flows_[kAfter], [&](const Suspect& suspect, const Set& instances) {
      if (!instances.defined()) return LimitSizesFor(suspect, kAfter);
      const Set relevant = instances.When(sizes_);
      if (!relevant.IsEmpty()) Suspicious(suspect, kAfter, relevant);
    });
  }

  void MatchOutputs() {
    for (Instances& side : instances_) sizes_ = sizes_ & side.ConsistentSymbols();
    Matcher matcher({&flows_[kBefore], &flows_[kAfter]}, sizes_, deadline_);
    const Model& before = instances_[kBefore].model();
    const Model& after = instances_[kAfter].model();
    Grade grade = Grade::kExact;
    for (std::size_t i = 0; i < before.results.size(); ++i) {
      const Statement& result = before.statements[before.results[i]];
      const Set cells = instances_[kBefore].Domain(before.results[i]).When(sizes_);
      if (cells.IsEmpty()) continue;
      const Outcome outcome = matcher.Match(
          {ValueRef{result.value}, ValueRef{after.statements[after.results[i]].value}},
          cells.Identity());
      grade = std::min(grade, outcome.grade);
      if (outcome) continue;
      const Set failing = outcome.failing.Domain();
      Suspicious({.at = {before.results[i]},
                  .doubt = fmt::format("{} is computed in another way, and no input was found on "
                                       "which it differs",
                                       before.arrays[result.reads[0].array].name)},
                 kBefore, failing.IsEmpty() ? cells : failing);
    }
    if (grade == Grade::kUnproved) return;
    if (!matcher.CoversTraps()) {
      throw Undecided("after divides by, shifts by or indexes with data where before may not");
    }
    attempt_.verdict =
        grade == Grade::kExact ? Verdict::kEquivalent : Verdict::kEquivalentUpToRounding;
  }

  const Signature& signature_;
  const Deadline& deadline_;
  Attempt& attempt_;
  Solver solver_;
  BothSides<Instances> instances_;
  BothSides<Dataflow> flows_;
  /// The values of the symbols that the proof is for.
  Set sizes_;
  std::int64_t size_limit_ = kNoLimit;
  /// What set that limit, if it was `after` alone.
  std::optional<Suspect> limiting_;
};

}  // namespace

Attempt Prove(const BothSides<Model>& models, const Signature& signature, bool folds,
              const Deadline& deadline) {
  Attempt attempt;
  try {
    Prover(models, signature, folds, deadline, attempt).Run();
  } catch (const NotAffine&) {
    attempt.doubt = FirstNotAffine(models) + " is not affine";
  } catch (const Error& error) {
    attempt.doubt = deadline.HasPassed() ? "the time budget ran out" : error.what();
  }
  return attempt;
}

}  // namespace cinn_ir::proving
