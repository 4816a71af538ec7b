// The order in which the provers and the searches for a counterexample get their turns.
#include <cinn_ir/functions.h>
#include <cinn_ir/ir_equivalent.h>
#include <cinn_ir/verify.h>
#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <ranges>

#include "elements.h"
#include "extract.h"
#include "prover.h"
#include "renaming.h"
#include "runs.h"
#include "tvm_threads.h"

namespace cinn_ir {
namespace proving {
namespace {

using Finding = std::optional<Equivalence>;

/// Up to this many statements, following every element is quicker than a second proof.
constexpr double kFewSteps = 100'000;
constexpr double kMostSteps = 5'000'000;

/// Sizes to try where no proof points at any.
std::vector<Numbers> SizesToTry(const Signature& signature, const Deadline& deadline) {
  constexpr int kDraws = 14;
  std::mt19937 random(1);
  std::vector<Numbers> all;
  for (int draw = 0; draw < kDraws; ++draw) {
    Numbers sizes;
    for (const auto& [var, range] : signature.symbols) {
      const auto position = std::ssize(sizes);
      const std::int64_t fixed[] = {5 + 2 * position, 8,  3 - position % 2, 1, 0,
                                    -2 - position,    300};
      const std::int64_t size =
          draw < std::ssize(fixed) ? fixed[draw] : static_cast<int>(random() % 20) - 2;
      sizes.push_back(std::clamp(range.min > 1 ? range.min + size : size, range.min, range.max));
    }
    // A number that is no size may be as large as its type.
    for (std::size_t i = 0; draw >= kDraws - 2 && i < sizes.size(); ++i) {
      const Interval range = signature.symbols[i].range;
      if (range.max == INT32_MAX) sizes[i] = draw % 2 == 0 ? range.max : range.min;
    }
    const Box box = signature.At(sizes);
    const auto holds = [&](const Expr& condition) {
      deadline.Tick();
      return box.Of(condition).min == 1;
    };
    if (!std::ranges::contains(all, sizes) && std::ranges::all_of(signature.preconditions, holds))
      all.push_back(std::move(sizes));
  }
  return all;
}

bool AnyRequirement(const BothSides<Model>& models, FunctionRef<bool(const Requirement&)> test) {
  return std::ranges::any_of(models, [&](const Model& model) {
    return std::ranges::any_of(model.statements, [&](const Statement& statement) {
      return std::ranges::any_of(statement.requirements, test);
    });
  });
}

/// Whether one run shows all the faults that any data could give.
bool IsOblivious(const Model& model) {
  return !HasTrap(model) && std::ranges::none_of(model.statements, [](const Statement& statement) {
    return std::ranges::any_of(statement.reads, &ArrayAccess::is_conditional) ||
           std::ranges::any_of(statement.requirements, &Requirement::is_conditional) ||
           (statement.write && statement.write->is_conditional);
  });
}

constexpr const char* kTypeOfStored =
    "each tensor that is not declared has the type of what is stored in it";

/// The reason, if each side has a temporary whose type only a literal hints at, and the hints
/// differ.
std::optional<std::string> DoubtAboutHints(const BothSides<Model>& models) {
  const auto is_hinted = [](const Array& array) {
    return array.type.is_unknown() && !array.some_stored.is_unknown();
  };
  for (const Side side : {kBefore, kAfter}) {
    auto others = models[side == kBefore ? kAfter : kBefore].arrays | std::views::filter(is_hinted);
    for (const Array& array : models[side].arrays | std::views::filter(is_hinted)) {
      if (others.empty() || std::ranges::contains(others, array.some_stored, &Array::some_stored))
        continue;
      return fmt::format("{} has no type and is given {}, unlike {} on the other side; {}",
                         array.name, array.some_stored.ToString(), others.front().name,
                         HintToDeclare(array));
    }
  }
  return std::nullopt;
}

class Inquiry {
 public:
  Inquiry(BothSides<LoweredFunc> funcs, const EquivalenceOptions& options)
      : funcs_(std::move(funcs)),
        options_(options),
        deadline_(Deadline::Clock::now() +
                  std::min<std::chrono::milliseconds>(options.budget, std::chrono::years(1))) {}

  Equivalence Run() {
    Finding finding = Guarded([&] { return Investigate(); });
    if (finding && finding->verdict == Verdict::kDifferent && LearnsTypes())
      finding->assumptions.emplace_back(kTypeOfStored);
    if (finding) return std::move(*finding);
    if (may_be_same_ && DifferOnlyInNames(funcs_)) {
      return {Verdict::kEquivalent,
              {},
              {"before has no fault: the two differ only in names, and were not analysed"}};
    }
    return {Verdict::kUnknown, doubt_, assumptions_.all()};
  }

 private:
  /// A step that gives up leaves its reason, if it is the first.
  Finding Guarded(FunctionRef<Finding()> step) {
    try {
      return step();
    } catch (const Error& error) {
      Doubt(error.what());
    }
    return std::nullopt;
  }

  void Doubt(const std::string& reason) {
    if (doubt_.empty()) doubt_ = reason;
  }

  bool LearnsTypes() const {
    return models_ && std::ranges::any_of(*models_, [](const Model& model) {
             return std::ranges::any_of(model.arrays, &Array::is_untyped);
           });
  }

  Finding Investigate() {
    signature_.emplace(funcs_, assumptions_);
    subject_.emplace(Subject{funcs_, *signature_});
    Finding finding = InvestigateWith(Wrapping::kRuledOut);
    if (finding || !models_ || ModelsHold()) return finding;
    return InvestigateWith(Wrapping::kModelled);
  }

  Finding InvestigateWith(Wrapping wrapping) {
    models_.reset();
    Guarded([&] {
      models_ = Extract(funcs_, *signature_, wrapping, deadline_, assumptions_);
      return Finding();
    });
    if (!models_) return Search();
    RequireVisibleOutputs();
    const double steps =
        signature_->symbols.empty() ? Judge({}, deadline_).Steps() : kMostSteps * 2;
    const bool is_small = options_.bounded_fallback && steps <= kFewSteps;
    if (Finding finding = Prove(true, is_small ? 0.1 : 0.6)) return finding;
    if (!ModelsHold()) return std::nullopt;
    if (Finding finding = Guarded([&] { return is_small ? Exhaust(0.7) : Search(); }))
      return finding;
    if (Finding finding = Prove(false, 0.6)) return finding;
    if (options_.bounded_fallback && !is_small && steps <= kMostSteps) return Exhaust(1);
    AdviseOnTypes();
    return std::nullopt;
  }

  ElementJudge Judge(const Numbers& symbols, const Deadline& deadline) const {
    return {*subject_, *models_, symbols, DoubtsBefore(), deadline};
  }

  /// Whether `before` may have a fault that only a run would show.
  bool DoubtsBefore() const {
    const Model& before = (*models_)[kBefore];
    return before.indexes_with_data || HasTrap(before) ||
           (!safety_ && (suspects_before_ || !IsOblivious(before)));
  }

  /// In a dump, a temporary that nothing reads may be a view of an output.
  void RequireVisibleOutputs() {
    for (const Model& model : *models_) {
      for (const Array& array : model.arrays) {
        if (!array.is_untyped || array.writers.empty() ||
            !std::ranges::includes(array.writers, array.readers)) {
          continue;
        }
        hides_outputs_ = true;
        Doubt(fmt::format("{} is written and never read, so it may be a view of an output; {}",
                          array.name, HintToDeclare(array)));
      }
    }
    if ((*models_)[kBefore].results.empty() &&
        (IsDump(funcs_[kBefore]->args) || IsDump(funcs_[kAfter]->args))) {
      hides_outputs_ = true;
      Doubt("no parameter is written; declare the outputs, as in `out B: float32[8]`");
    }
    may_be_same_ = !hides_outputs_;
  }

  void AdviseOnTypes() {
    const std::vector<Array>& arrays = (*models_)[kBefore].arrays;
    const auto untyped = std::ranges::find_if(arrays, [](const Array& array) {
      return array.is_parameter && array.type.is_unknown() && !array.readers.empty();
    });
    if (untyped == arrays.end() || doubt_.contains("declare")) return;
    doubt_ += "; a type may decide it, so " + HintToDeclare(*untyped);
  }

  Finding Proved(Verdict verdict, const Assumptions& more) {
    if (hides_outputs_) return std::nullopt;
    if (!signature_->bars_proof.empty()) {
      Doubt(signature_->bars_proof);
      return std::nullopt;
    }
    if (const std::optional<std::string> doubt = DoubtAboutHints(*models_)) {
      Doubt(*doubt);
      return std::nullopt;
    }
    for (const std::string& text : more.all()) assumptions_.Add(text);
    const auto is_untyped = [](const Model& model) {
      return std::ranges::any_of(model.arrays, [](const Array& array) {
        return array.is_untyped || array.type.is_unknown();
      });
    };
    if (std::ranges::any_of(*models_, is_untyped)) {
      assumptions_.Add(kTypeOfStored);
      assumptions_.Add("no index of an undeclared type overflows");
      if (verdict != Verdict::kEquivalent) assumptions_.Add(kOperandsHaveOneType);
    }
    if (HasTrap((*models_)[kBefore])) assumptions_.Add("the data gives before no fault");
    return Equivalence{
        verdict, verdict == Verdict::kEquivalent ? "" : "the order of a float reduction changed",
        assumptions_.all()};
  }

  /// Whether `before` is not cleared of a fault at the sizes of `example`, where `after` has one.
  bool BeforeFaultsToo(const Counterexample& example) const {
    if (!example.fault || example.fault_is_in_before || !DoubtsBefore()) return false;
    // No run can tell where such an index of a dump goes.
    if (example.fault == RunFault::kOutOfRange && (*models_)[kBefore].indexes_with_data &&
        IsDump(funcs_[kBefore]->args)) {
      return true;
    }
    Numbers sizes;
    for (const Symbol& symbol : signature_->symbols)
      sizes.push_back(example.sizes.at(symbol.var->name.str()));
    return Rejects(*subject_, sizes, {}, deadline_);
  }

  /// Keeps only what holds whatever the data does to `before`, and whatever a dump leaves unsaid.
  Finding Admitted(Finding finding) const {
    if (finding && BeforeFaultsToo(*finding->counterexample)) return std::nullopt;
    if (!finding || !hides_outputs_) return finding;
    const RunFault fault = finding->counterexample->fault.value_or(RunFault::kUnwrittenRead);
    if (fault == RunFault::kUnwrittenRead) finding.reset();
    return finding;
  }

  Finding Prove(bool folds, double share) {
    const Attempt attempt = proving::Prove(*models_, *signature_, folds, deadline_.Share(share));
    is_faithful_ |= attempt.is_faithful;
    if (attempt.is_safe) safety_ = attempt.assumptions;
    if (attempt.verdict) return Proved(*attempt.verdict, attempt.assumptions);
    Doubt(attempt.doubt);
    suspects_before_ |= std::ranges::any_of(attempt.suspects, [](const Suspect& suspect) {
      return suspect.fault && suspect.side == kBefore;
    });
    const Deadline deadline = deadline_.Share(0.5);
    for (const Suspect& suspect : ModelsHold() ? attempt.suspects : std::vector<Suspect>()) {
      Finding finding = Admitted(Guarded([&] {
        ElementJudge judge = Judge(suspect.symbols, deadline);
        return suspect.fault ? ConfirmFault(*subject_, suspect, judge.tracer(suspect.side))
                             : judge.Judge(suspect.at);
      }));
      if (finding) return finding;
      if (suspect.fault && !std::ranges::contains(leads_, suspect.symbols))
        leads_.push_back(suspect.symbols);
    }
    return std::nullopt;
  }

  /// Whether no index wraps where the model takes it not to.
  bool ModelsHold() const {
    return (is_faithful_ || !AnyRequirement(*models_, [](const Requirement& requirement) {
              return requirement.fault == RunFault::kCannotRun;
            }));
  }

  /// Runs on several inputs, if the data may matter. `is_clean` says that all ran to their ends.
  RunOutcome RunOn(const Numbers& sizes, const Deadline& deadline) {
    const bool is_oblivious = models_ && std::ranges::all_of(*models_, IsOblivious);
    if (is_oblivious && safety_ && signature_->symbols.empty()) return {true};
    RunOutcome outcome;
    RunOptions run;
    // Only a model tells beforehand that a run is too long.
    if (!models_) run.max_steps = kMostRunSteps;
    for (run.seed = 1; run.seed <= (is_oblivious ? 1 : 4); ++run.seed) {
      RunOutcome one = RunBoth(*subject_, sizes, run, !is_oblivious, deadline);
      if (!models_ && !one.is_clean && !one.finding) break;
      // Data that `before` cannot take says nothing about `after`.
      const bool is_unfit =
          !is_oblivious && one.finding && one.finding->verdict == Verdict::kUnknown;
      if (!is_unfit || (!outcome.is_clean && run.seed == 1)) outcome = std::move(one);
      if (outcome.finding && !is_unfit) break;
    }
    return outcome;
  }

  /// Tests a few sizes and elements. It can refute, and never proves.
  Finding Search() {
    const Deadline deadline = deadline_.Share(models_ ? 0.5 : 1);
    std::vector<Numbers> all = SizesToTry(*signature_, deadline);
    all.insert(all.begin(), leads_.begin(), leads_.end());
    Finding fault_in_before;
    bool has_run = false;
    for (const Numbers& sizes : all) {
      const double steps = models_ ? Judge(sizes, deadline).Steps() : 0;
      RunOutcome run = steps <= kMostSteps ? RunOn(sizes, deadline) : RunOutcome();
      Finding finding = std::move(run.finding);
      if (!finding && models_) {
        ElementJudge judge = Judge(sizes, deadline);
        finding = Admitted(steps <= kFewSteps ? judge.JudgeAll() : judge.JudgeSome(8));
      }
      if (finding && finding->verdict == Verdict::kDifferent) return finding;
      // What `before` does at the smallest sizes does not clear it.
      has_run |= !finding && std::ranges::all_of(sizes, [](std::int64_t size) { return size > 4; });
      if (!fault_in_before) fault_in_before = std::move(finding);
    }
    return has_run || safety_ || MayTrapOnData() ? std::nullopt : fault_in_before;
  }

  bool MayTrapOnData() const { return models_ && HasTrap((*models_)[kBefore]); }

  /// The bounded fallback: follows every element of every output.
  Finding Exhaust(double share) {
    const Deadline deadline = deadline_.Share(share);
    RunOutcome run = RunOn({}, deadline);
    if (run.finding && (run.finding->verdict == Verdict::kDifferent || !MayTrapOnData())) {
      return std::move(run.finding);
    }
    ElementJudge judge = Judge({}, deadline);
    if (Finding finding = judge.JudgeAll()) return Admitted(std::move(finding));
    const bool is_safe = safety_ || (run.is_clean && std::ranges::all_of(*models_, IsOblivious));
    if (!is_safe || HasTrap((*models_)[kAfter]) ||
        judge.likeness() == ElementJudge::Likeness::kUnlike) {
      return std::nullopt;
    }
    return Proved(judge.likeness() == ElementJudge::Likeness::kExact
                      ? Verdict::kEquivalent
                      : Verdict::kEquivalentUpToRounding,
                  safety_.value_or(Assumptions()));
  }

  BothSides<LoweredFunc> funcs_;
  const EquivalenceOptions& options_;
  Deadline deadline_;
  Assumptions assumptions_;
  std::string doubt_;
  std::optional<Signature> signature_;
  std::optional<Subject> subject_;
  std::optional<BothSides<Model>> models_;
  /// Once both programs are known to have no fault, what that rests on.
  std::optional<Assumptions> safety_;
  /// Sizes at which a fault was suspected.
  std::vector<Numbers> leads_;
  bool hides_outputs_ = false;
  bool may_be_same_ = true;
  bool is_faithful_ = false;
  bool suspects_before_ = false;
};

LoweredFunc FunctionIn(const Node& program, std::string_view side) {
  if (!program.defined()) throw Error(fmt::format("{} is an empty handle", side));
  Verify(program);
  LoweredFunc func = SoleFunction(program);
  if (!func.defined()) {
    throw Error(fmt::format(
        "{} must be one function, since its parameters say what the outputs are", side));
  }
  return func;
}

}  // namespace
}  // namespace proving

std::string_view ToString(Verdict verdict) {
  constexpr std::string_view kWords[] = {"equivalent", "equivalent up to rounding", "different",
                                         "unknown"};
  return kWords[static_cast<int>(verdict)];
}

Equivalence IrEquivalent(const Node& before, const Node& after, const EquivalenceOptions& options) {
  const proving::BothSides<LoweredFunc> funcs = {proving::FunctionIn(before, "before"),
                                                 proving::FunctionIn(after, "after")};
  Equivalence result = proving::Inquiry(funcs, options).Run();
  if (std::optional<std::string> doubt = proving::DoubtAboutTvmThreads(result, funcs)) {
    return {Verdict::kUnknown, std::move(*doubt)};
  }
  if (!result.counterexample) return result;
  for (Counterexample::Place& place : result.counterexample->places) {
    if (!(place.in_before ? before : after).Is<ModuleNode>()) continue;
    place.path.insert(place.path.begin(), {PathStep::Field("functions"), PathStep::Index(0)});
  }
  return result;
}

}  // namespace cinn_ir
