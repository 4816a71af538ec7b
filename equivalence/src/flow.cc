#include "flow.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cover.h"

namespace cinn_ir::proving {
namespace {

/// What is left of `open`; no handle if nothing is.
Set Without(const Set& open, const Set& covered) {
  if (open.Within(covered)) return {};
  return (open - covered).Coalesced();
}

}  // namespace

bool Dataflow::IsUpdate(int statement) {
  const int value = model().statements[statement].value;
  if (!folds_ || value == kNone || model().operations[value].accumulator == kNone) return false;
  // One that touches each element once is better compared as a plain store.
  return !instances_.WritesOnce(statement);
}

bool Dataflow::Sees(const Site& read, int writer) const {
  return model().HasAxes(read.statement, writer, model().OwnerLoops(writer, read.access->array));
}

Relation Dataflow::To(const Site& read, const Flow::Source& source) {
  const int writer = source.statement;
  if (!source.earlier.defined()) {
    source.last = source.earlier =
        instances_.Meeting(read, instances_.WriteOf(writer), source.depth);
  }
  if (source.last.defined()) return source.last;
  const Solver::ExprPairs times = instances_.TimesOf(
      writer, writer, {source.depth, model().statements[writer].loops.size(), true});
  if (times.empty() || source.earlier.IsFunction()) return source.last = source.earlier;
  const std::vector<Var>& vars = instances_.VarsOf(writer);
  std::vector<Expr> key;
  for (const auto& time : times) key.push_back(time.first);
  key.insert(key.end(), vars.begin(), vars.end());
  const Relation timed = source.earlier.Then(instances_.solver().Function(vars, key));
  return source.last = timed.Greatest().Dropping(0, times.size()).Coalesced();
}

/// Where two writers both come before a reader, drops the earlier one.
void Dataflow::KeepLatest(const Site& read, std::vector<Flow::Source>& found, std::size_t depth) {
  const auto written = [&](std::size_t i) {
    return instances_.RangesOf(instances_.WriteOf(found[i].statement));
  };
  const RangeTree tree(found.size(), written);
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const std::size_t j : tree.Meeting(written(i))) {
      Flow::Source& a = found[i];
      Flow::Source& b = found[j];
      if (j >= i || !a.where.defined()) break;
      if (a.statement == b.statement || !b.where.defined()) continue;
      const Set both = a.where & b.where;
      if (both.IsEmpty()) continue;
      const Relation pairs = To(read, a).From(both).Reversed().Then(To(read, b));
      const Relation later =
          instances_.InOrder(pairs, a.statement, b.statement, depth, Kind::kGT, true);
      if (later.defined()) {
        const Set wins = (To(read, a).From(both).Then(later) & To(read, b)).Domain();
        b.where = Without(b.where, wins);
      }
      if (b.where.defined()) a.where = Without(a.where, b.where);
    }
  }
  std::erase_if(found, [](const Flow::Source& source) { return !source.where.defined(); });
  for (Flow::Source& source : found) {
    if (source.last.defined()) source.last = source.last.From(source.where);
  }
}

/// The last instance of `writer` in an earlier iteration of these loops.
std::vector<Flow::Source> Dataflow::Carried(const Site& read, int writer,
                                            const Instances::Loops& loops, Set open) {
  std::vector<Flow::Source> found;
  const Relation meeting =
      instances_.Meeting(read, instances_.WriteOf(writer), loops.from).From(open);
  if (meeting.IsEmpty()) return found;
  const Instances::Ordered ordered =
      instances_.Order(meeting, read.statement, writer, loops, Kind::kGT);
  for (auto apart = ordered.apart.rbegin(); apart != ordered.apart.rend() && open.defined();
       ++apart) {
    Relation to = apart->From(open);
    if (to.IsEmpty()) continue;
    found.push_back({to.Domain(), writer, loops.from, to});
    open = Without(open, found.back().where);
  }
  return found;
}

bool Dataflow::WritesEachOnce(int writer) {
  if (instances_.WritesOnce(writer)) return true;
  if (const auto known = writes_each_once_.find(writer); known != writes_each_once_.end())
    return known->second;
  const Relation cells = instances_.Values(writer, model().statements[writer].write->cell);
  return writes_each_once_[writer] = cells.From(instances_.Domain(writer)).Reversed().IsFunction();
}

/// The reads of a stencil unite into few pieces, so one question can clear them all. False means
/// "ask of each".
bool Dataflow::PrecedesStencil(int writer, const Site& read) {
  constexpr int kFewestReads = 4;
  const auto [entry, is_new] = precedes_stencil_.try_emplace({writer, read.statement}, false);
  const std::vector<ArrayAccess>& reads = model().statements[read.statement].reads;
  const int array = read.access->array;
  if (!is_new || std::ranges::count(reads, array, &ArrayAccess::array) < kFewestReads)
    return entry->second;
  const std::size_t depth = model().arrays[array].depth;
  try {
    Relation all;
    for (const ArrayAccess& each : reads) {
      if (each.array != array) continue;
      Unite(all, instances_.Meeting({read.statement, &each}, instances_.WriteOf(writer), depth));
    }
    entry->second =
        !instances_.InOrder(all.Coalesced(), read.statement, writer, depth, Kind::kLT).defined();
  } catch (const NotAffine&) {
    return false;
  }
  return entry->second;
}

/// Where one statement writes each element once, and never too late, its loops do not matter.
std::optional<Flow::Source> Dataflow::OnlySource(const Site& read, int writer) {
  const std::size_t depth = model().arrays[read.access->array].depth;
  const std::size_t common = model().CommonDepth(read.statement, writer);
  if (writer == read.statement || common == depth) return std::nullopt;
  if (writer < read.statement &&
      IsCoveredOnce(model(), read, writer, common, instances_.KnownAsWritten(read.statement))) {
    return Flow::Source{instances_.Domain(read.statement, read.access->under), writer, common};
  }
  const Relation to = instances_.Meeting(read, instances_.WriteOf(writer), depth);
  if (!WritesEachOnce(writer)) return std::nullopt;
  if (!PrecedesStencil(writer, read) &&
      instances_.InOrder(to, read.statement, writer, depth, Kind::kLT).defined()) {
    return std::nullopt;
  }
  return Flow::Source{to.Domain(), writer, depth, to, to};
}

/// Looks back from the read, through ever outer loops, until each instance has a source.
Flow Dataflow::FindSources(const Site& read, bool needs_instances) {
  const Array& array = model().arrays[read.access->array];
  std::vector<int> writers;
  std::set<std::size_t, std::greater<>> depths = {array.depth};
  for (const int writer : instances_.WritersNear(read)) {
    if (IsUpdate(writer)) continue;
    writers.push_back(writer);
    depths.insert(model().CommonDepth(read.statement, writer));
  }
  instances_.deadline().Check();
  Flow flow;
  Set open = instances_.Domain(read.statement, read.access->under);
  const auto take = [&](std::vector<Flow::Source> found, std::size_t depth) {
    if (needs_instances && found.size() > 1) KeepLatest(read, found, depth);
    for (Flow::Source& source : found) {
      if (!Sees(read, source.statement)) Unite(flow.unwritten, source.where);
      if (open.defined()) open = source.earlier.defined() ? Without(open, source.where) : Set();
      flow.sources.push_back(std::move(source));
    }
  };
  if (const auto only = writers.size() == 1 ? OnlySource(read, writers[0]) : std::nullopt) {
    take({*only}, array.depth);
    depths.clear();
  }
  for (auto level = depths.begin(); level != depths.end() && open.defined(); ++level) {
    const std::size_t depth = *level;
    // Earlier in the same iteration. Writers that share a deeper loop take turns.
    std::vector<Flow::Source> found;
    for (auto writer = writers.rbegin(); writer != writers.rend(); ++writer) {
      if (*writer >= read.statement || model().CommonDepth(read.statement, *writer) != depth)
        continue;
      if (!found.empty() && model().CommonDepth(found.back().statement, *writer) == depth) {
        take(std::exchange(found, {}), depth);
        if (!open.defined()) break;
      }
      if (!instances_.MayMeet(read, instances_.WriteOf(*writer), depth)) continue;
      if (flow.sources.empty() &&
          IsCoveredOnce(model(), read, *writer, depth, instances_.KnownAsWritten(read.statement))) {
        found.push_back({open, *writer, depth});
        continue;
      }
      Relation to = instances_.Meeting(read, instances_.WriteOf(*writer), depth);
      if (!flow.sources.empty()) to = to.From(open);
      if (to.IsEmpty()) continue;
      found.push_back({to.Domain(), *writer, depth, to});
    }
    take(std::exchange(found, {}), depth);
    if (!open.defined() || std::next(level) == depths.end()) break;
    const Instances::Loops loops{*std::next(level), depth};
    for (const int writer : writers) {
      if (model().CommonDepth(read.statement, writer) < depth) continue;
      std::ranges::move(Carried(read, writer, loops, open), std::back_inserter(found));
    }
    take(std::move(found), loops.from);
  }
  if (!open.defined()) return flow;
  flow.sources.push_back({open, kNone, array.depth});
  // What a conditional store leaves of an output is the caller's, unless the function reads it.
  const bool is_ending = !model().statements[read.statement].origin.defined();
  const bool may_keep = is_ending || (read.access->is_carry && array.readers.empty());
  if (!array.is_parameter || (array.direction == Direction::kOut && !may_keep)) {
    Unite(flow.unwritten, open);
  }
  return flow;
}

/// From a reader to the updates that come after its source: no handle if none do, and nothing if
/// all do.
std::optional<Relation> Dataflow::SinceSource(const Site& read, int update,
                                              const Flow::Source& source) {
  if (source.statement == kNone) return std::nullopt;
  if (model().CommonDepth(source.statement, update) == source.depth) {
    return source.statement < update ? std::nullopt : std::optional(Relation());
  }
  const Relation pairs = instances_.Meeting(instances_.WriteOf(source.statement),
                                            instances_.WriteOf(update), source.depth);
  const auto in_order = [&](Kind comparison) {
    return instances_.InOrder(pairs, source.statement, update, source.depth, comparison, true);
  };
  if (!in_order(Kind::kGT).defined()) return std::nullopt;
  const Relation later = in_order(Kind::kLT);
  return later.defined() ? To(read, source).Then(later) : later;
}

void Dataflow::AddUpdates(const Site& read, Flow& flow) {
  const Array& array = model().arrays[read.access->array];
  for (const int update : instances_.WritersNear(read)) {
    if (!IsUpdate(update)) continue;
    Relation all;
    bool is_whole = true;
    for (const Flow::Source& source : flow.sources) {
      if (model().CommonDepth(read.statement, update) < source.depth ||
          !instances_.MayMeet(read, instances_.WriteOf(update), source.depth))
        continue;
      Relation to = instances_.Meeting(read, instances_.WriteOf(update), source.depth);
      if (flow.sources.size() > 1) to = to.From(source.where);
      // Where every update comes first, which is usual, the order adds no constraint.
      if (read.statement == update ||
          instances_.InOrder(to, read.statement, update, source.depth, Kind::kLT).defined()) {
        to = instances_.InOrder(to, read.statement, update, source.depth, Kind::kGT);
        is_whole = false;
      }
      if (const std::optional<Relation> since =
              to.defined() ? SinceSource(read, update, source) : std::nullopt) {
        to = since->defined() ? to & *since : *since;
        is_whole = false;
      }
      if (to.defined() && !to.IsEmpty()) Unite(all, to);
    }
    if (!all.defined()) continue;
    const Kind op = model().operations[model().statements[update].value].op.kind;
    if (!flow.updates.empty()) {
      const int other = flow.updates.front().statement;
      const std::vector<std::size_t> owners = model().OwnerLoops(update, read.access->array);
      if (op != flow.op || !model().HasAxes(other, update, owners) ||
          owners.size() != model().OwnerLoops(other, read.access->array).size()) {
        throw Undecided(fmt::format("{} is reduced in two ways at once", array.name));
      }
    }
    if (!Sees(read, update)) Unite(flow.unwritten, all.Domain());
    flow.op = op;
    flow.updates.push_back({update, all.Coalesced(), is_whole});
  }
}

const Flow& Dataflow::Of(int statement, int read) {
  if (const auto found = flows_.find({statement, read}); found != flows_.end())
    return found->second;
  const Site site{statement, &model().statements[statement].reads[read]};
  Flow flow = FindSources(site, true);
  AddUpdates(site, flow);
  return flows_[{statement, read}] = std::move(flow);
}

Set Dataflow::Unwritten(int statement, int read) {
  const Statement& reader = model().statements[statement];
  const Array& array = model().arrays[reader.reads[read].array];
  if (array.is_parameter && array.direction != Direction::kOut) return {};
  if (!IsUpdate(statement) || reader.reads[read].array != reader.write->array) {
    return Of(statement, read).unwritten;
  }
  // An earlier update needs a source too, so only the sources matter, and whose copy it updates.
  const Site site{statement, &reader.reads[read]};
  const bool sees_all =
      std::ranges::all_of(array.writers, [&](int writer) { return Sees(site, writer); });
  return sees_all ? FindSources(site, false).unwritten : Of(statement, read).unwritten;
}

}  // namespace cinn_ir::proving
