#include "findings.h"

#include <fmt/format.h>

#include <algorithm>

namespace cinn_ir::proving {
namespace {

Counterexample::Place PlaceOf(const Subject& subject, Side side, const Stmt& stmt,
                              std::string note) {
  return {side == kBefore, RunError(RunFault::kCannotRun, {}, stmt).PathIn(subject.funcs[side]),
          std::move(note)};
}

Equivalence NewFinding(const Subject& subject, const Numbers& symbols, std::string reason) {
  Equivalence finding{Verdict::kDifferent, std::move(reason), {}, Counterexample()};
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    finding.counterexample->sizes[subject.signature.symbols[i].var->name.str()] = symbols[i];
  }
  return finding;
}

/// Such as ` at i = 0, j = 3`.
std::string When(const Model& model, const Instance& instance) {
  std::string text;
  for (std::size_t i = 0; i < instance.iteration.size(); ++i) {
    text += fmt::format("{}{} = {}", i == 0 ? " at " : ", ",
                        model.loops[model.statements[instance.statement].loops[i]].name.view(),
                        instance.iteration[i]);
  }
  return text;
}

const ArrayAccess& AccessOf(const Model& model, const Instance& instance, int read) {
  const Statement& statement = model.statements[instance.statement];
  return read == kNone ? *statement.write : statement.reads[read];
}

/// Whether, on an axis that these loops around `a` and some loop around `b` have, the two differ.
bool DifferOn(const Model& model, const Instance& a, const Instance& b,
              const std::vector<std::size_t>& depths) {
  return std::ranges::any_of(depths, [&](std::size_t depth) {
    const std::optional<std::size_t> other =
        model.LoopOn(b.statement, model.AxisAt(a.statement, depth));
    return other && b.iteration[*other] != a.iteration[depth];
  });
}

/// Whether `b` lacks or differs on the axis of one of these loops around `a`.
bool AreApart(const Model& model, const Instance& a, const Instance& b,
              const std::vector<std::size_t>& depths) {
  return !model.HasAxes(b.statement, a.statement, depths) || DifferOn(model, a, b, depths);
}

bool AreInTwoBlocks(const Model& model, const Suspect& suspect) {
  return model.arrays[AccessOf(model, suspect.at, suspect.read).array].copies == Copies::kOne &&
         AreApart(model, suspect.at, suspect.other, model.BlockLoops(suspect.at.statement));
}

bool AreConcurrent(const Suspect& suspect, const Tracer& tracer) {
  const Model& model = tracer.model();
  const Instance& first = suspect.at;
  const Instance& second = suspect.other;
  const int array = AccessOf(model, first, suspect.read).array;
  const bool is_bound =
      !suspect.loop ||
      model.loops[model.statements[first.statement].loops[*suspect.loop]].kind == ForKind::kBound;
  if (is_bound && model.arrays[array].hides_scope && model.arrays[array].copies == Copies::kOne)
    return false;
  if (DifferOn(model, first, second, model.OwnerLoops(first.statement, array))) return false;
  const Launch& launch = model.statements[first.statement].launch;
  const std::size_t shared = suspect.loop ? std::max(model.arrays[array].depth, *suspect.loop)
                                          : model.arrays[array].DepthAmongThreads(launch.depth);
  for (std::size_t i = 0; i < shared; ++i) {
    if (first.iteration[i] != second.iteration[i]) return false;
  }
  if (suspect.loop) return first.iteration[shared] != second.iteration[shared];
  if (!tracer.Precedes(first, second)) return false;
  if (AreInTwoBlocks(model, suspect)) return true;
  if (!AreApart(model, first, second, model.ThreadLoops(first.statement))) return false;
  for (int barrier = 0; barrier < std::ssize(model.statements); ++barrier) {
    const Statement& statement = model.statements[barrier];
    if (!statement.is_barrier || statement.launch.number != launch.number) continue;
    const std::optional<Instance> last = tracer.Latest(barrier, second, launch.depth);
    if (last && tracer.Precedes(first, *last)) return false;
  }
  return true;
}

}  // namespace

std::string ElementName(const std::string& tensor, const Numbers& element) {
  return fmt::format("{}[{}]", tensor, fmt::join(element, ", "));
}

Equivalence FaultFinding(const Subject& subject, const Numbers& symbols, Side side, RunFault fault,
                         const std::string& what, const Stmt& stmt) {
  Equivalence finding =
      NewFinding(subject, symbols,
                 (side == kBefore ? "before itself has a fault: " : "after has a fault: ") + what);
  if (side == kBefore) finding.verdict = Verdict::kUnknown;
  finding.counterexample->fault = fault;
  finding.counterexample->fault_is_in_before = side == kBefore;
  if (stmt.defined()) finding.counterexample->places.push_back(PlaceOf(subject, side, stmt, what));
  return finding;
}

Equivalence ValueFinding(const Subject& subject, const Numbers& symbols, const std::string& tensor,
                         const Numbers& element, const BothSides<detail::Value>& values,
                         const BothSides<Stmt>& stores) {
  const auto describe = [&](Side side) {
    return stores[side].defined() ? values[side].ToString()
                                  : fmt::format("left as it was ({})", values[side].ToString());
  };
  const std::string name = ElementName(tensor, element);
  Equivalence finding = NewFinding(
      subject, symbols,
      fmt::format("{} is {} before, and {} after", name, describe(kBefore), describe(kAfter)));
  Counterexample& example = *finding.counterexample;
  example.tensor = tensor;
  example.element = element;
  example.before_value = values[kBefore].ToString();
  example.after_value = values[kAfter].ToString();
  for (const Side side : {kBefore, kAfter}) {
    if (!stores[side].defined()) continue;
    example.places.push_back(
        PlaceOf(subject, side, stores[side],
                fmt::format("this stores {} in {}", values[side].ToString(), name)));
  }
  return finding;
}

std::optional<Equivalence> ConfirmFault(const Subject& subject, const Suspect& suspect,
                                        const Tracer& tracer) {
  const Model& model = tracer.model();
  const Statement& statement = model.statements[suspect.at.statement];
  const auto finding = [&](const std::string& what, const std::string& tensor, Numbers element) {
    Equivalence found = FaultFinding(subject, suspect.symbols, suspect.side, *suspect.fault, what,
                                     statement.origin);
    found.counterexample->tensor = tensor;
    found.counterexample->element = std::move(element);
    return found;
  };
  if (suspect.requirement != kNone) {
    const Requirement& requirement = statement.requirements[suspect.requirement];
    if (requirement.is_conditional || requirement.fault == RunFault::kCannotRun ||
        !tracer.Runs(suspect.at, statement.roles[requirement.condition].under) ||
        tracer.Evaluate(suspect.at, {requirement.condition})[0] != 0) {
      return std::nullopt;
    }
    const Numbers element = tracer.Evaluate(suspect.at, requirement.element);
    const std::string name =
        requirement.tensor.empty() ? "" : " " + ElementName(requirement.tensor, element);
    return finding(requirement.what + name + When(model, suspect.at), requirement.tensor, element);
  }
  const auto happens = [&](const Instance& instance, const ArrayAccess& access) {
    return !access.is_conditional && tracer.Runs(instance, access.under);
  };
  const ArrayAccess& access = AccessOf(model, suspect.at, suspect.read);
  if (!happens(suspect.at, access)) return std::nullopt;
  const std::string& tensor = model.arrays[access.array].name;
  const Numbers cell = tracer.Evaluate(suspect.at, access.cell);
  if (suspect.fault == RunFault::kUnwrittenRead) {
    const std::optional<Instance> source = tracer.SourceOf(suspect.at, access);
    if (!tracer.IsUnwritten(suspect.at, access, source)) return std::nullopt;
    return finding(
        fmt::format("read of unwritten {}{}{}", ElementName(tensor, cell), When(model, suspect.at),
                    source ? ": another thread wrote its own copy" : ""),
        tensor, cell);
  }
  const ArrayAccess& other = AccessOf(model, suspect.other, suspect.other_read);
  if (!happens(suspect.other, other) || tracer.Evaluate(suspect.other, other.cell) != cell ||
      !AreConcurrent(suspect, tracer)) {
    return std::nullopt;
  }
  const std::string who =
      suspect.loop
          ? "two iterations of loop " + model.loops[statement.loops[*suspect.loop]].name.str()
      : AreInTwoBlocks(model, suspect) ? "two blocks of threads"
                                       : "two threads, with no barrier between them,";
  const bool both_write = suspect.read == kNone && suspect.other_read == kNone;
  Equivalence found = finding(fmt::format("race on {}: {} {}", ElementName(tensor, cell), who,
                                          both_write ? "both write it" : "read and write it"),
                              tensor, cell);
  found.counterexample->places.clear();
  for (const auto& [instance, read] :
       {std::pair(suspect.at, suspect.read), {suspect.other, suspect.other_read}}) {
    found.counterexample->places.push_back(PlaceOf(
        subject, suspect.side, model.statements[instance.statement].origin,
        fmt::format("this {} it{}", read == kNone ? "writes" : "reads", When(model, instance))));
  }
  return found;
}

}  // namespace cinn_ir::proving
