// What proving.py calls. It gives plain dicts, which become that file's dataclasses.
#include <cinn_ir/equivalence_report.h>
#include <cinn_ir/ir_equivalent.h>

#include <algorithm>

#include "define.h"
#include "gil.h"
#include "words.h"

namespace cinn_ir::python {
namespace {

EquivalenceOptions Options(double seconds, bool bounded_fallback) {
  constexpr double kYear = 365 * 24 * 3600;  // Any longer might overflow a clock.
  if (!(seconds >= 0)) throw nb::value_error("budget must be a number of seconds, 0 or more");
  const std::chrono::duration<double> budget(std::min(seconds, kYear));
  return {.budget = std::chrono::ceil<std::chrono::milliseconds>(budget),
          .bounded_fallback = bounded_fallback};
}

nb::dict AsDict(const Counterexample& example) {
  nb::list inputs;
  for (const Counterexample::Element& input : example.inputs)
    inputs.append(
        nb::make_tuple(ToPython(input.tensor), ToPython(input.index), ToPython(input.value)));
  nb::dict fields;
  fields["sizes"] = ToPython(example.sizes);
  fields["fault"] = ToPython(example.fault);
  fields["fault_is_in_before"] = ToPython(example.fault_is_in_before);
  fields["tensor"] = ToPython(example.tensor);
  fields["element"] = ToPython(example.element);
  fields["before_value"] = ToPython(example.before_value);
  fields["after_value"] = ToPython(example.after_value);
  fields["inputs"] = nb::tuple(inputs);
  return fields;
}

nb::object Judge(const Node& before, const Node& after, double budget, bool bounded_fallback) {
  const EquivalenceOptions options = Options(budget, bounded_fallback);
  Equivalence result;
  std::string report;
  WithoutGil([&] {
    result = IrEquivalent(before, after, options);
    report = EquivalenceText(result, {before, "before"}, {after, "after"});
  });
  nb::dict fields;
  fields["verdict"] = ToPython(std::string(ToString(result.verdict)));
  fields["reason"] = ToPython(result.reason);
  fields["assumptions"] = ToPython(result.assumptions);
  fields["counterexample"] = nb::none();
  if (result.counterexample) fields["counterexample"] = AsDict(*result.counterexample);
  fields["proved"] = ToPython(result.IsProved());
  fields["report"] = ToPython(report);
  return fields;
}

}  // namespace

void BindProving(nb::module_& module) {
  module.attr("_BUDGET") = std::chrono::duration<double>(EquivalenceOptions().budget).count();
  Define(module, "_judge", "before after budget bounded_fallback", "", Judge);
  Define(
      module, "_check_equivalent", "before after bit_exact budget bounded_fallback", "",
      +[](const Node& before, const Node& after, bool bit_exact, double budget, bool fallback) {
        const EquivalenceCheck check{bit_exact, Options(budget, fallback)};
        return WithoutGil([&] { return CheckEquivalent(before, after, check); });
      });
}

}  // namespace cinn_ir::python
