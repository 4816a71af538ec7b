#include <cinn_ir/ir_diff.h>
#include <cinn_ir/ir_equal.h>
#include <fmt/core.h>

#include <algorithm>

#include "differ.h"

namespace cinn_ir {
namespace {

/// One way to be more tolerant.
struct Relaxation {
  std::string_view option;
  std::string_view flag;
  void (*apply)(CompareOptions&);
};

constexpr Relaxation kSuffixes = {
    "Names::kIgnoreSuffix", "--names suffix",
    [](CompareOptions& options) { options.names = std::max(options.names, Names::kIgnoreSuffix); }};

constexpr Relaxation kRelaxations[] = {
    {"ignore_annotations", "--ignore annotations",
     [](CompareOptions& options) { options.ignore_annotations = true; }},
    {"Names::kAlpha", "--names alpha",
     [](CompareOptions& options) { options.names = Names::kAlpha; }},
    {"map_free_variables", "--map-free-vars",
     [](CompareOptions& options) { options.map_free_variables = true; }},
    {"commutative", "--commutative", [](CompareOptions& options) { options.commutative = true; }},
    {"ignore_constant_data", "--ignore constant-data",
     [](CompareOptions& options) { options.ignore_constant_data = true; }},
};

/// Starts from every relaxation, and drops those that are not needed, the strongest first.
std::string Hint(const Node& a, const Node& b, const CompareOptions& given) {
  std::vector<Relaxation> needed(std::begin(kRelaxations), std::end(kRelaxations));
  const auto accepts = [&](const std::vector<Relaxation>& relaxations) {
    CompareOptions options = given;
    for (const Relaxation& relaxation : relaxations) relaxation.apply(options);
    try {
      return IrEqual(a, b, options);
    } catch (const PatternError&) {
      return false;  // The caller did not ask for suffixes.
    }
  };
  if (!accepts(needed)) return {};
  for (std::size_t i = needed.size(); i-- > 0;) {
    std::vector<Relaxation> fewer = needed;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (accepts(fewer)) needed = std::move(fewer);
  }
  std::vector<Relaxation> milder = needed;
  std::replace_if(
      milder.begin(), milder.end(),
      [](const Relaxation& one) { return one.option == "Names::kAlpha"; }, kSuffixes);
  if (accepts(milder)) needed = std::move(milder);
  std::string options;
  std::string flags;
  for (const Relaxation& relaxation : needed) {
    options.append(options.empty() ? "" : ", ").append(relaxation.option);
    flags.append(flags.empty() ? "" : " ").append(relaxation.flag);
  }
  return fmt::format("they are equal with {} ({})", flags, options);
}

Difference AsDifference(const Mismatch& mismatch, const Path& lhs, const Path& rhs) {
  return {Difference::Kind::kChanged,
          {SharedPath(lhs), mismatch.lhs()},
          {SharedPath(rhs), mismatch.rhs()},
          mismatch.reason()};
}

/// `program`, with the functions of each module in the order of their partners.
Node InPartnersOrder(const Node& program, const detail::Differ& differ) {
  if (!program.Is<ModuleNode>()) return program;
  ModuleNode module = *program.As<ModuleNode>();
  std::ranges::stable_sort(module.functions, {}, [&](const LoweredFunc& func) {
    const auto found = differ.partners().find(func.header());
    return found == differ.partners().end() ? 0 : found->second;
  });
  for (Module& inner : module.submodules)
    inner = Downcast<Module>(WithStack([&] { return InPartnersOrder(inner, differ); }));
  return Make(std::move(module));
}

/// The first difference that is left once the functions stand as `differ` paired them.
std::optional<Difference> FirstByName(const detail::Root& lhs, const detail::Root& rhs,
                                      const detail::Differ& differ, const CompareOptions& options) {
  const Node ordered = InPartnersOrder(rhs.node(), differ);
  const std::optional<Mismatch> first = FirstMismatch(lhs.node(), ordered, options);
  if (!first) return std::nullopt;
  Path path = first->rhs_path;
  const std::vector<Waypoint> way = Follow(ordered, path);
  for (std::size_t i = 1; i < way.size(); ++i) {
    if (!way[i].node.Is<FuncNode>()) continue;
    const Path to_module(path.data(), path.data() + way[i - 1].steps);
    const Node module = Follow(rhs.node(), to_module).back().node;
    const List<LoweredFunc>& functions = module.As<ModuleNode>()->functions;
    const auto is_it = [&](const LoweredFunc& func) { return func.SameAs(way[i].node); };
    path[way[i].steps - 1].index = std::ranges::find_if(functions, is_it) - functions.begin();
  }
  return AsDifference(*first, lhs.FromGiven(first->lhs_path), rhs.FromGiven(std::move(path)));
}

Diff FindDifferences(const Node& a, const Node& b, const CompareOptions& options, bool by_name) {
  if (IrEqual(a, b, options)) return {};
  // A file of several functions is a Module with no name, and a file of one is that function.
  const auto lists_functions = [](const Node& node) {
    return node.Is<ModuleNode>() && node.As<ModuleNode>()->name.empty();
  };
  // Two statements are compared as lists, so that one can be seen to wrap the other.
  const auto fits_a_list = [](const Node& node) {
    return IsStmt(node.kind()) || IsExpr(node.kind());
  };
  const bool as_lists = fits_a_list(a) && fits_a_list(b);
  const detail::Root lhs(a, as_lists ? Node(Body()) : b, by_name || lists_functions(b));
  const detail::Root rhs(b, as_lists ? Node(Body()) : a, by_name || lists_functions(a));
  detail::Differ differ(lhs, rhs, options, by_name);
  differ.Child(lhs.node(), rhs.node());
  Diff diff{differ.TakeDifferences(), {}};
  // Differ trusts hashes, and may take all that differs for the echo of something else.
  if (diff.empty() && by_name) {
    std::optional<Difference> first = FirstByName(lhs, rhs, differ, options);
    if (!first) return diff;
    diff.differences.push_back(std::move(*first));
  } else if (diff.empty()) {
    const Mismatch first = *FirstMismatch(a, b, options);
    diff.differences.push_back(AsDifference(first, first.lhs_path, first.rhs_path));
  }
  diff.hint = Hint(a, b, options);
  return diff;
}

}  // namespace

SharedPath::SharedPath(const Path& path) : last_(path.size()) {
  auto links = std::make_shared<std::vector<Link>>();
  for (const PathStep& step : path) links->push_back({step, links->size()});
  links_ = std::move(links);
}

Path SharedPath::ToPath() const {
  Path path;
  for (std::size_t at = last_; at != 0; at = (*links_)[at - 1].before)
    path.push_back((*links_)[at - 1].step);
  std::reverse(path.begin(), path.end());
  return path;
}

Diff IrDiff(const Node& a, const Node& b, const CompareOptions& options) {
  return FindDifferences(a, b, options, false);
}

Diff IrDiffByName(const Node& a, const Node& b, const CompareOptions& options) {
  return FindDifferences(a, b, options, true);
}

}  // namespace cinn_ir
