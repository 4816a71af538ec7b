#include "hazards.h"

#include <cinn_ir/effects.h>
#include <fmt/core.h>

#include <algorithm>

#include "extract.h"
#include "indices.h"

namespace cinn_ir::proving {
namespace {

using Site = Instances::Site;
using Report = FunctionRef<void(const Suspect&, const Set&)>;

std::vector<Site> SitesOf(const Model& model, int array) {
  std::vector<Site> sites;
  for (const int writer : model.arrays[array].writers) {
    sites.push_back({writer, &*model.statements[writer].write});
  }
  for (const int reader : model.arrays[array].readers) {
    for (const ArrayAccess& read : model.statements[reader].reads) {
      if (read.array == array && !read.is_carry) sites.push_back({reader, &read});
    }
  }
  return sites;
}

class RaceFinder {
 public:
  RaceFinder(Instances& instances, const Report& report)
      : instances_(instances), model_(instances.model()), report_(report) {}

  void Run() {
    const auto is_concurrent = [](const ModelLoop& loop) { return IsConcurrent(loop.kind); };
    if (std::ranges::none_of(model_.loops, is_concurrent)) return;
    for (int array = 0; array < std::ssize(model_.arrays); ++array) {
      for (const Site& site : SitesOf(model_, array)) {
        const bool is_write = instances_.IsWrite(site);
        // An accumulator races only where its store does.
        if (!is_write && IsOwnCell(site)) continue;
        for (const int writer : instances_.WritersNear(site)) {
          if (is_write && writer > site.statement) break;
          instances_.deadline().Tick();
          BetweenIterations(instances_.WriteOf(writer), site);
          BetweenThreads(instances_.WriteOf(writer), site);
        }
      }
    }
  }

 private:
  /// Whether it touches the element that its statement writes.
  bool IsOwnCell(const Site& site) const {
    const Statement& statement = model_.statements[site.statement];
    return statement.write && statement.IsOneElement(*site.access, *statement.write);
  }

  void Found(const Site& a, const Site& b, const Relation& pairs, std::optional<std::size_t> loop) {
    if (!pairs.defined() || pairs.IsEmpty()) return;
    const auto read_of = [&](const Site& site) {
      const ArrayAccess* first = model_.statements[site.statement].reads.data();
      return instances_.IsWrite(site) ? kNone : static_cast<int>(site.access - first);
    };
    const Array& array = model_.arrays[a.access->array];
    report_({.fault = RunFault::kRace,
             .at = {a.statement},
             .read = read_of(a),
             .other = {b.statement},
             .other_read = read_of(b),
             .loop = loop,
             .is_conditional = a.access->is_conditional || b.access->is_conditional,
             .doubt =
                 fmt::format("there may be a race on {}{}", array.name,
                             array.hides_scope ? ", so its scope matters; " + HintToDeclare(array) +
                                                     " with `@local`, `@shared` or neither"
                                               : "")},
            pairs.Pairs());
  }

  void BetweenIterations(const Site& a, const Site& b) {
    const Array& array = model_.arrays[a.access->array];
    const std::size_t common = model_.CommonDepth(a.statement, b.statement);
    const bool same_cell = instances_.IsWrite(b);
    const auto times = [&](std::size_t from, std::size_t to) {
      return instances_.TimesOf(a.statement, b.statement, {from, to, same_cell}, false);
    };
    const auto is_affine = [&](const Solver::ExprPairs& pairs) {
      return std::ranges::all_of(pairs, [&](const auto& pair) {
        return instances_.NestOf(a.statement).IsAffine(pair.first) &&
               instances_.NestOf(b.statement).IsAffine(pair.second);
      });
    };
    for (std::size_t depth = array.depth; depth < common; ++depth) {
      const ModelLoop& loop = model_.loops[model_.statements[a.statement].loops[depth]];
      if (!IsConcurrent(loop.kind) || loop.is_thread()) continue;
      Solver::ExprPairs apart = times(depth, depth + 1);
      if (apart.empty()) continue;
      // Where a size splits the loop, its neighbours are taken to be concurrent too.
      const bool is_exact = is_affine(apart) && is_affine(times(0, depth));
      if (!is_exact) apart = times(array.depth, common);
      const Relation pairs = instances_.Meeting(a, b, is_exact ? depth : array.depth);
      for (const auto& time : apart) {
        Found(a, b, pairs & instances_.Compare(a.statement, b.statement, Kind::kNE, {time}), depth);
      }
    }
  }

  void BetweenThreads(const Site& write, const Site& other) {
    const Launch& launch = model_.statements[write.statement].launch;
    if (launch.number == kNone ||
        launch.number != model_.statements[other.statement].launch.number ||
        model_.arrays[write.access->array].copies == Copies::kPerThread) {
      return;
    }
    Unordered(write, other);
    if (write.access != other.access) Unordered(other, write);
  }

  /// `first` and then `second`, in different blocks, or on different threads with no barrier
  /// between.
  void Unordered(const Site& first, const Site& second) {
    const int a = first.statement;
    const int b = second.statement;
    const Launch& launch = model_.statements[a].launch;
    const Array& array = model_.arrays[first.access->array];
    const std::size_t depth = array.DepthAmongThreads(launch.depth);
    const bool same_cell = instances_.IsWrite(first) && instances_.IsWrite(second);
    const Relation meeting = instances_.Meeting(first, second, depth);
    const auto apart_on = [&](const std::vector<std::size_t>& axes) {
      const Relation pairs = Apart(meeting, a, b, axes);
      return pairs.defined() ? instances_.InOrder(pairs, a, b, depth, Kind::kLT, same_cell) : pairs;
    };
    if (array.copies == Copies::kOne)
      Found(first, second, apart_on(model_.BlockLoops(a)), std::nullopt);
    Relation apart = apart_on(model_.ThreadLoops(a));
    for (int barrier = 0; apart.defined() && barrier < std::ssize(model_.statements); ++barrier) {
      const Statement& statement = model_.statements[barrier];
      if (!statement.is_barrier || statement.launch.number != launch.number) continue;
      // It must be one that their own block reaches.
      const std::vector<std::size_t> blocks = model_.BlockLoops(barrier);
      if (!model_.HasAxes(a, barrier, blocks) && !model_.HasAxes(b, barrier, blocks)) continue;
      const Relation before = Preceding(a, barrier, launch.depth);
      const Relation after = Preceding(barrier, b, launch.depth);
      if (before.defined() && after.defined()) apart = apart - before.Then(after);
    }
    Found(first, second, apart, std::nullopt);
  }

  /// The pairs in which `b` lacks or differs on the axis of one of these loops around `a`.
  Relation Apart(const Relation& pairs, int a, int b, const std::vector<std::size_t>& depths) {
    if (!model_.HasAxes(b, a, depths)) return pairs;
    Relation apart;
    for (const auto& indices : IndicesOn(a, b, depths)) {
      const Relation differing = pairs & instances_.Compare(a, b, Kind::kNE, {indices});
      if (!differing.IsEmpty()) Unite(apart, differing);
    }
    return apart;
  }

  /// The index of `a` and of `b`, on each axis that these loops around `a` share with `b`.
  Solver::ExprPairs IndicesOn(int a, int b, const std::vector<std::size_t>& depths) {
    Solver::ExprPairs indices;
    for (const std::size_t depth : depths) {
      if (const std::optional<std::size_t> other = model_.LoopOn(b, model_.AxisAt(a, depth)))
        indices.emplace_back(instances_.Counter(a, depth), instances_.Counter(b, *other));
    }
    return indices;
  }

  /// `a` and then `b`, in one block.
  Relation Preceding(int a, int b, std::size_t depth) {
    Solver::ExprPairs equal = instances_.TimesOf(a, b, {0, depth}, false);
    equal.append_range(IndicesOn(a, b, model_.BlockLoops(a)));
    const Relation pairs = instances_.Compare(a, b, Kind::kEQ, equal)
                               .From(instances_.Domain(a))
                               .To(instances_.Domain(b));
    return instances_.InOrder(pairs, a, b, depth, Kind::kLT);
  }

  Instances& instances_;
  const Model& model_;
  const Report& report_;
};

void FindBrokenRequirements(Instances& instances, int number, const Report& report) {
  const Statement& statement = instances.model().statements[number];
  for (int i = 0; i < std::ssize(statement.requirements); ++i) {
    const Requirement& requirement = statement.requirements[i];
    const Expr& condition = instances.NestOf(number).formulas[requirement.condition];
    if (AsInteger(condition) == 1) continue;
    const Suspect suspect{
        .fault = requirement.fault,
        .at = {number},
        .requirement = i,
        .is_conditional = requirement.is_conditional && requirement.fault != RunFault::kOverflow,
        .doubt = fmt::format("it cannot be ruled out: {}{}{}", requirement.what,
                             requirement.tensor.empty() ? "" : " to ", requirement.tensor)};
    const bool is_overflow =
        requirement.fault == RunFault::kOverflow || requirement.fault == RunFault::kCannotRun;
    const auto multiplies = [](const Bounds& each) { return IsNonlinear(each.end); };
    if (is_overflow && (IsNonlinear(statement.nest.formulas[requirement.condition]) ||
                        std::ranges::any_of(statement.nest.bounds, multiplies))) {
      report(suspect, {});
      continue;
    }
    const Set broken = instances.Domain(number, statement.roles[requirement.condition].under) &
                       instances.Where(number, requirement.condition, false);
    if (!broken.IsEmpty()) report(suspect, broken);
  }
}

/// For each dimension, the indices up to the greatest that some access surely uses.
std::vector<Set> IndicesReached(Instances& instances, int array) {
  const Var index("?index", kInt64);
  const Relation down =
      instances.solver().Compare({index}, {index}, Kind::kGT, {{Plus(index, Int(1)), index}});
  std::vector<Set> reach(instances.model().arrays[array].rank.value_or(0),
                         instances.solver().Where({index}, {false}));
  for (const auto& [statement, access] : SitesOf(instances.model(), array)) {
    for (std::size_t i = 0; i < reach.size() && !access->is_conditional; ++i) {
      const Relation values = instances.Values(statement, {access->cell[i]});
      const Set used = values.From(instances.Domain(statement, access->under)).Then(down).Range();
      reach[i] = (reach[i] | used).Coalesced();
    }
  }
  return reach;
}

}  // namespace

void FindHazards(Dataflow& flow, FunctionRef<void(const Suspect&, const Set&)> report) {
  const Model& model = flow.model();
  const int count = static_cast<int>(model.statements.size() - model.results.size());
  for (int number = 0; number < count; ++number) {
    FindBrokenRequirements(flow.instances(), number, report);
  }
  RaceFinder(flow.instances(), report).Run();
  for (int number = 0; number < count; ++number) {
    const std::vector<ArrayAccess>& reads = model.statements[number].reads;
    for (int read = 0; read < std::ssize(reads); ++read) {
      const Set unwritten = flow.Unwritten(number, read);
      if (!unwritten.defined() || unwritten.IsEmpty()) continue;
      report({.fault = RunFault::kUnwrittenRead,
              .at = {number},
              .read = read,
              .is_conditional = reads[read].is_conditional,
              .doubt = fmt::format("{} may be read before it is written",
                                   model.arrays[reads[read].array].name)},
             unwritten);
    }
  }
}

void RequireWithinKnownExtents(Instances& before, Instances& after, const Set& sizes,
                               Assumptions& assumptions) {
  const std::vector<Array>& known = before.model().arrays;
  for (int number = 0; number < std::ssize(after.model().arrays); ++number) {
    const Array& array = after.model().arrays[number];
    if (array.shape || !array.rank) continue;
    const auto namesake = array.is_parameter ? known.begin() + number
                                             : std::ranges::find(known, array.name, &Array::name);
    if (namesake == known.end() || namesake->rank != array.rank) {
      assumptions.Add(fmt::format("{} is as large as after needs", array.name));
      continue;
    }
    assumptions.Add("before stays within the shapes that are not declared");
    const std::vector<Set> reach =
        IndicesReached(before, static_cast<int>(namesake - known.begin()));
    for (const auto& [statement, access] : SitesOf(after.model(), number)) {
      const Set domain = after.Domain(statement, access->under).When(sizes);
      for (std::size_t i = 0; i < reach.size(); ++i) {
        if (after.Values(statement, {access->cell[i]}).From(domain).Range().Within(reach[i]))
          continue;
        throw Undecided(
            fmt::format("after goes further into {} than before, so its shape matters; {}",
                        array.name, HintToDeclare(array)));
      }
    }
  }
}

}  // namespace cinn_ir::proving
