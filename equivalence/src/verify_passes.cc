#include <cinn_ir/equivalence_report.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/parallel.h>
#include <cinn_ir/verify.h>
#include <fmt/core.h>

namespace cinn_ir {
namespace {

/// Whatever the options of a comparison overlook may matter, in a dump even a name.
bool MayChangeMeaning(const Section& section) {
  if (section.status == Section::Status::kChanged) return true;
  return section.status == Section::Status::kSame && section.lhs.node.defined() &&
         !IrEqual(section.lhs.node, section.rhs.node);
}

Equivalence Judge(const Section& section, const EquivalenceOptions& options) {
  try {
    for (const Problem& problem : FindProblems(section.lhs.node, 1)) {
      return {Verdict::kUnknown, "before is ill-formed: " + problem.message};
    }
    return IrEquivalent(section.lhs.node, section.rhs.node, options);
  } catch (const VerifyError& error) {
    Counterexample example;
    example.places.push_back({false, error.problem().path, error.problem().message});
    return {Verdict::kDifferent, "after is ill-formed", {}, example};
  } catch (const Error& error) {
    return {Verdict::kUnknown, error.what()};
  }
}

/// The dumps of one function stand together.
std::size_t CountLoneDumps(const Report& report) {
  const auto starts = [&](std::size_t i) {
    return i == report.sections.size() || report.sections[i].status == Section::Status::kAppeared;
  };
  std::size_t count = 0;
  for (std::size_t i = 0; i < report.sections.size(); ++i)
    count += starts(i) && starts(i + 1) ? 1 : 0;
  return count;
}

}  // namespace

Verdict VerifyPasses(Report& report, const EquivalenceCheck& check) {
  if (report.Count(Section::Status::kAppeared) == report.sections.size()) {
    report.summary += "\nno function has two dumps, so no pass could be verified";
    return Verdict::kUnknown;
  }
  std::vector<Equivalence> results(report.sections.size(), {Verdict::kEquivalent});
  ParallelFor(results.size(), [&](std::size_t i) {
    Section& section = report.sections[i];
    if (section.status == Section::Status::kCutOff ||
        section.status == Section::Status::kUnreadable) {
      results[i].verdict = Verdict::kUnknown;
    }
    if (!MayChangeMeaning(section)) return;
    results[i] = Judge(section, check.options);
    if (!section.note.empty()) section.note += '\n';
    section.note += EquivalenceText(results[i], section.lhs, section.rhs);
    section.note.pop_back();
  });
  Verdict worst = Verdict::kEquivalent;
  std::size_t unknown = 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i].verdict == Verdict::kUnknown) {
      ++unknown;
    } else if (!results[i].IsProved(check.bit_exact)) {
      report.summary +=
          "\nthe first pass that changed the meaning: " + Printable(report.sections[i].title);
      return results[i].verdict;
    } else if (results[i].verdict != Verdict::kEquivalent) {
      worst = results[i].verdict;
    }
  }
  if (const std::size_t alone = CountLoneDumps(report); alone > 0) {
    report.summary += fmt::format("\n{} of the functions had one dump only", alone);
  }
  if (report.Count(Section::Status::kAppeared) > 1)
    report.summary +=
        "\nfunctions are followed by name, so a pass that renames one is not verified";
  report.summary += unknown > 0
                        ? fmt::format("\n{} of the passes could not be verified", unknown)
                        : fmt::format("\nevery function stayed {} from its first dump to its last",
                                      ToString(worst));
  return unknown > 0 ? Verdict::kUnknown : worst;
}

}  // namespace cinn_ir
