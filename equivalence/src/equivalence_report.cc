#include <cinn_ir/checked_side.h>
#include <cinn_ir/equivalence_report.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/verify.h>
#include <fmt/format.h>

#include "findings.h"

namespace cinn_ir {
namespace {

using Place = Counterexample::Place;

constexpr std::size_t kMostInputsShown = 12;

std::optional<Span> SpanOf(const Program& program, const Path& path) {
  if (!program.source) return std::nullopt;
  // A module of one is printed as its function.
  const bool is_unwrapped =
      program.node.Is<FuncNode>() && !path.empty() && path[0].name == "functions";
  return program.source->Locate(
      program.FromRoot({path.begin() + (is_unwrapped ? 2 : 0), path.end()}));
}

std::string Shown(const Program& program, const Path& path, const std::string& note) {
  if (const std::optional<Span> span = SpanOf(program, path)) {
    return program.source->text().Report(*span, Printable(note));
  }
  return fmt::format("{}: {}", Printable(ToString(path)), Printable(note));
}

std::string Assignment(const Counterexample::Element& input) {
  return fmt::format(
      "{} = {}",
      input.index.empty() ? input.tensor : proving::ElementName(input.tensor, input.index),
      input.value);
}

template <class Items, class F>
std::string Joined(const Items& items, const F& text_of) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + text_of(item);
  return text;
}

std::string PlaceJson(const Place& place, const Program& program) {
  const std::optional<Span> span = SpanOf(program, place.path);
  const Position position = span ? program.source->text().PositionOf(span->begin) : Position();
  return fmt::format(
      R"({{"side": "{}", "path": {}, "line": {}, "column": {}, "text": {}, "note": {}}})",
      place.in_before ? "before" : "after", JsonString(ToString(place.path)), position.line,
      position.column, JsonString(span ? Excerpt(program.source->text().Text(*span), 200) : ""),
      JsonString(place.note));
}

std::string CounterexampleJson(const Counterexample& example, const Program& before,
                               const Program& after) {
  constexpr std::string_view kFaults[] = {"out of range",     "unwritten read", "overflow",
                                          "division by zero", "race",           "divergent barrier",
                                          "cannot run"};
  const auto or_null = [](const std::string& text) {
    return text.empty() ? "null" : JsonString(text);
  };
  const std::string fault = example.fault
                                ? fmt::format(R"({{"kind": "{}", "side": "{}"}})",
                                              kFaults[static_cast<int>(*example.fault)],
                                              example.fault_is_in_before ? "before" : "after")
                                : "null";
  const auto size = [](const auto& entry) {
    return fmt::format("{}: {}", JsonString(entry.first), entry.second);
  };
  const auto input = [](const Counterexample::Element& element) {
    return fmt::format(R"({{"tensor": {}, "element": [{}], "value": {}}})",
                       JsonString(element.tensor), fmt::join(element.index, ", "),
                       JsonString(element.value));
  };
  const auto place = [&](const Place& each) {
    return PlaceJson(each, each.in_before ? before : after);
  };
  return fmt::format(
      R"({{"sizes": {{{}}}, "fault": {}, "tensor": {}, "element": [{}], "before": {}, )"
      R"("after": {}, "places": [{}], "inputs": [{}]}})",
      Joined(example.sizes, size), fault, or_null(example.tensor), fmt::join(example.element, ", "),
      or_null(example.before_value), or_null(example.after_value), Joined(example.places, place),
      Joined(example.inputs, input));
}

}  // namespace

std::string EquivalenceText(const Equivalence& result, const Program& before,
                            const Program& after) {
  std::string text(ToString(result.verdict));
  text += result.reason.empty() ? "\n" : ": " + Printable(result.reason) + "\n";
  if (const std::optional<Counterexample>& example = result.counterexample) {
    const auto size = [](const auto& entry) {
      return fmt::format("{} = {}", entry.first, entry.second);
    };
    if (!example->sizes.empty()) text += "sizes: " + Printable(Joined(example->sizes, size)) + "\n";
    const std::size_t shown = std::min(example->inputs.size(), kMostInputsShown);
    const std::size_t more = example->inputs.size() - shown;
    if (shown > 0) {
      text += fmt::format("inputs: {}{}\n",
                          Printable(Joined(std::span(example->inputs).first(shown), Assignment)),
                          more == 0 ? "" : fmt::format(", and {} more", more));
    }
    for (const Place& place : example->places) {
      text += Shown(place.in_before ? before : after, place.path, place.note) + "\n";
    }
  }
  for (const std::string& assumption : result.assumptions)
    text += "assumed: " + Printable(assumption) + "\n";
  return text;
}

std::string EquivalenceJson(const Equivalence& result, const Program& before,
                            const Program& after) {
  return fmt::format(
      R"({{"verdict": "{}", "reason": {}, "assumptions": [{}], "counterexample": {}}})"
      "\n",
      ToString(result.verdict), JsonString(result.reason), Joined(result.assumptions, JsonString),
      result.counterexample ? CounterexampleJson(*result.counterexample, before, after) : "null");
}

std::optional<std::string> CheckEquivalent(const IrOrText& before, const IrOrText& after,
                                           const EquivalenceCheck& check) {
  try {
    const CheckedSide sides[] = {{before, "before"}, {after, "after"}};
    for (const CheckedSide& side : sides) {
      for (const Problem& problem : FindProblems(side.node(), 1)) {
        return Shown(side.program(), problem.path, problem.message);
      }
    }
    const Equivalence result = IrEquivalent(sides[0].node(), sides[1].node(), check.options);
    if (result.IsProved(check.bit_exact)) return std::nullopt;
    return EquivalenceText(result, sides[0].program(), sides[1].program());
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace cinn_ir
