// What comparing.py calls, once it has made nodes of its operands.
#include <cinn_ir/checks.h>
#include <cinn_ir/deduplicate.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/report.h>

#include <sstream>

#include "define.h"
#include "gil.h"
#include "words.h"

namespace cinn_ir::python {

template <>
struct Convert<CompareOptions> {
  static CompareOptions From(nb::handle object) {
    CompareOptions options;
    // As with CINN_IR_FIELDS, an option that is missing here does not compile.
    auto& [names, suffix_pattern, map_free_variables, ignore_annotations, ignore_constant_data,
           commutative, match_sharing] = options;
    bool has_names = false;
    bool has_pattern = false;
    for (const nb::handle entry : EntriesOf(object)) {
      const auto key = FromPython<std::string>(entry[0]);
      const auto take = [&]<class T>(std::string_view name, T& option) {
        if (key == name) option = FromPython<T>(entry[1]);
        return key == name;
      };
#define CINN_IR_TAKE(option) take(#option, option)
      if (CINN_IR_TAKE(names)) {
        has_names = true;
      } else if (CINN_IR_TAKE(suffix_pattern)) {
        has_pattern = true;
      } else if (!CINN_IR_TAKE(map_free_variables) && !CINN_IR_TAKE(ignore_annotations) &&
                 !CINN_IR_TAKE(ignore_constant_data) && !CINN_IR_TAKE(commutative) &&
                 !CINN_IR_TAKE(match_sharing)) {
        throw nb::type_error(("there is no option " + Excerpt(key)).c_str());
      }
#undef CINN_IR_TAKE
    }
    if (has_pattern && !has_names) names = Names::kIgnoreSuffix;
    if (has_pattern && names != Names::kIgnoreSuffix)
      throw nb::value_error("suffix_pattern goes with names='suffix'");
    return options;
  }
  static std::string Hint(Flow /*flow*/) { return "collections.abc.Mapping[str, object]"; }
};

template <>
struct Convert<Report> : ConvertBound<Report> {};
template <>
struct Convert<Difference> : ConvertBound<Difference> {};

namespace {

Report Compared(const Node& a, const Node& b, const CompareOptions& options) {
  return WithoutGil([&]() -> Report {
    if (IrEqual(a, b, options)) return {.sections = {Section{}}};
    return {.sections = {CompareSides({a, "left"}, {b, "right"}, options)}};
  });
}

template <auto kWrite, auto... kMore>
std::string Written(const Report& report) {
  return WithoutGil([&] {
    std::ostringstream out;
    kWrite(report, out, kMore...);
    return std::move(out).str();
  });
}

template <Difference::Side Difference::* kSide>
void AddSide(nb::handle difference, const std::string& name) {
  DefineProperty(
      difference, name.c_str(), +[](const Difference& self) { return (self.*kSide).node; });
  DefineProperty(
      difference, (name + "_path").c_str(),
      +[](const Difference& self) { return ToString((self.*kSide).path.ToPath()); });
}

void BindReports(nb::module_& module) {
  const nb::class_<Difference> difference(
      module, "Difference", nb::is_final(),
      "One difference: the innermost node on each side, and the path to it.");
  DefineProperty(difference, "kind", +[](const Difference& self) { return self.kind; });
  DefineProperty(difference, "reason", +[](const Difference& self) { return self.reason; });
  AddSide<&Difference::lhs>(difference, "lhs");
  AddSide<&Difference::rhs>(difference, "rhs");
  Define(
      difference, "__repr__", "self", "", +[](const Difference& self) {
        return "<" + std::string(EnumName(self.kind)) + ": " + self.reason + ">";
      });

  const nb::class_<Report> report(module, "_Report", nb::is_final());
  Define(
      report, "differences", "self", "",
      +[](const Report& self) { return self.sections.front().diff.differences; });
  Define(
      report, "hint", "self", "",
      +[](const Report& self) { return self.sections.front().diff.hint; });
  Define(report, "text", "self", "", Written<WriteText, false>);
  Define(report, "json", "self", "", Written<WriteJson>);
  Define(report, "html", "self", "", Written<WriteHtml>);
  Define(module, "_compare", "a b options", "", Compared);
}

}  // namespace

void BindComparing(nb::module_& module) {
  BindReports(module);
  module.attr("HASH_VERSION") = kIrHashVersion;
  Define(
      module, "_equal", "a b options", "",
      +[](const Node& a, const Node& b, const CompareOptions& options) {
        return WithoutGilIfLarge(a, [&] { return IrEqual(a, b, options); });
      });
  Define(
      module, "_hash", "node options", "", +[](const Node& node, const CompareOptions& options) {
        return WithoutGilIfLarge(node, [&] { return IrHash(node, options); });
      });
  Define(
      module, "_assert_equal", "a b options", "",
      +[](const Node& a, const Node& b, const CompareOptions& options) {
        WithoutGil([&] { AssertIrEqual(a, b, options); });
      });
  Define(
      module, "_deduplicate", "programs options threads", "",
      +[](const std::vector<Node>& programs, const CompareOptions& options, std::int32_t threads) {
        if (threads < 0) throw nb::value_error("threads cannot be negative");
        Groups groups = WithoutGil([&] { return Deduplicate(programs, options, threads); });
        return std::pair(std::move(groups.group_of), std::move(groups.first_of));
      });
  // This keeps the GIL, since it reads the environment, which another thread may be changing.
  Define(
      module, "_check_golden", "actual file options", "",
      +[](const Node& actual, const std::string& file, const CompareOptions& options) {
        return CheckGolden(actual, file, options);
      });
}

}  // namespace cinn_ir::python
