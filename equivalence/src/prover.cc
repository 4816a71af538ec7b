#include "prover.h"

#include <fmt/core.h>

#include <algorithm>

#include "box.h"
#include "hazards.h"
#include "indices.h"
#include "matcher.h"

namespace cinn_ir::proving {
namespace {

std::vector<Var> VarsOf(const Signature& signature) {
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
        instances_{Instances(models[kBefore], signature, solver_),
                   Instances(models[kAfter], signature, solver_)},
        flows_{Dataflow(instances_[kBefore], folds), Dataflow(instances_[kAfter], folds)},
        sizes_(instances_[kBefore].symbols()) {}

  void Run() {
    CheckBefore();
    if (attempt_.suspects.empty()) CheckAfter();
    if (!attempt_.suspects.empty()) return;
    RequireWithinKnownExtents(instances_[kBefore], instances_[kAfter], sizes_,
                              attempt_.assumptions);
    attempt_.is_safe = true;
    MatchOutputs();
  }

 private:
  void Suspicious(Suspect suspect, Side side, const Set& instances) {
    constexpr std::size_t kMostSuspects = 4;
    if (attempt_.suspects.size() == kMostSuspects) return;
    const Solver::Point point = solver_.Sample(instances);
    suspect.side = side;
    suspect.symbols = point.symbols;
    auto coordinate = point.coordinates.begin();
    for (Instance* instance : {&suspect.at, &suspect.other}) {
      if (instance->statement == kNone) continue;
      Box box;
      for (std::size_t i = 0; i < point.symbols.size(); ++i) {
        box.Add(signature_.symbols[i].var, {point.symbols[i], point.symbols[i]});
      }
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

  bool IsAssumedAway(const Set& instances) {
    if (!instances.defined()) attempt_.assumptions.Add("no product of sizes overflows");
    return !instances.defined();
  }

  /// Sizes at which `before` overflows are left out of the proof, and so are small ones at which it
  /// has another fault, such as `A[0]` with an extent of 0.
  void CheckBefore() {
    constexpr std::int64_t kLarge = 4096;
    std::vector<Expr> are_large;
    for (const auto& [var, range] : signature_.symbols) {
      if (range.max >= kLarge) are_large.push_back(Make(GE{var, Int(kLarge)}));
    }
    const Set all = sizes_;
    const Set large = solver_.Where({}, are_large);
    FindHazards(flows_[kBefore], [&](const Suspect& suspect, const Set& instances) {
      if (IsAssumedAway(instances)) return;
      const bool overflows =
          suspect.fault == RunFault::kOverflow || suspect.fault == RunFault::kCannotRun;
      if (!signature_.symbols.empty() && (overflows || instances.When(large).IsEmpty())) {
        const Set rest = (sizes_ - instances.Symbols()).Coalesced();
        if (!rest.IsEmpty()) {
          sizes_ = rest;
          return;
        }
      }
      Suspicious(suspect, kBefore, instances);
    });
    if (!all.Within(sizes_)) {
      attempt_.assumptions.Add(
          fmt::format("{}, since before has a fault otherwise", sizes_.ToString(all)));
    }
  }

  void CheckAfter() {
    FindHazards(flows_[kAfter], [&](const Suspect& suspect, const Set& instances) {
      if (IsAssumedAway(instances)) return;
      const Set relevant = instances.When(sizes_);
      if (!relevant.IsEmpty()) Suspicious(suspect, kAfter, relevant);
    });
  }

  void MatchOutputs() {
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
};

}  // namespace

Attempt Prove(const BothSides<Model>& models, const Signature& signature, bool folds,
              const Deadline& deadline) {
  Attempt attempt;
  try {
    Prover(models, signature, folds, deadline, attempt).Run();
  } catch (const Error& error) {
    attempt.doubt = deadline.HasPassed() ? "the time budget ran out" : error.what();
  }
  return attempt;
}

}  // namespace cinn_ir::proving
