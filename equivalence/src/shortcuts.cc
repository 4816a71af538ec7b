#include "shortcuts.h"

#include <cinn_ir/stack.h>

#include <algorithm>

#include "indices.h"
#include "normalize.h"

namespace cinn_ir::proving {
namespace {

bool IsAmong(const std::vector<Var>& vars, const Var& var) {
  return std::ranges::any_of(vars, [&](const Var& each) { return each.SameAs(var); });
}

bool MentionsAny(const Expr& expr, const std::vector<Var>& vars) {
  return std::ranges::any_of(vars, [&](const Var& var) { return Mentions(expr, var); });
}

}  // namespace

Shortcuts::Shortcuts(Dataflow& flow, bool is_enabled)
    : flow_(flow), instances_(flow.instances()), model_(flow.model()), is_enabled_(is_enabled) {}

std::vector<Var> Shortcuts::Counted(int number) {
  const Statement& statement = model_.statements[number];
  const Nest& nest = instances_.NestOf(number);
  std::vector<Var> counted;
  for (const Var& var : instances_.VarsOf(number)) {
    for (int i = 0; i < std::ssize(nest.formulas) && !IsCellVar(var); ++i) {
      if (statement.roles[i].is_passive || !Mentions(nest.formulas[i], var)) continue;
      counted.push_back(var);
      break;
    }
  }
  return counted;
}

bool Shortcuts::IsByCell(int statement) {
  // A statement that depends on itself meets the first value.
  const auto [entry, is_new] = by_cell_.try_emplace(statement, false);
  if (is_new && is_enabled_) entry->second = WithStack([&] { return FindByCell(statement); });
  return entry->second;
}

bool Shortcuts::FindByCell(int number) {
  const Statement& statement = model_.statements[number];
  const bool is_update = flow_.IsUpdate(number);
  if (!statement.write || (!is_update && !Counted(number).empty())) return false;
  for (int read = 0; read < std::ssize(statement.reads); ++read) {
    const bool is_accumulator = is_update && statement.reads[read].array == statement.write->array;
    // An accumulator that the term uses too is read like anything else.
    const Operation* link = &model_.operations[statement.value];
    while (link->accumulator != kNone) link = &model_.operations[link->operands[link->accumulator]];
    if (is_accumulator && link->uses == 1) continue;
    if (!IsDirect(number, read)) return false;
  }
  return true;
}

bool Shortcuts::HasOneSource(int statement, int read) {
  const std::vector<Flow::Source>& sources = flow_.Of(statement, read).sources;
  if (sources.size() < 2) return sources.size() == 1;
  const int first = sources[0].statement;
  return std::ranges::all_of(sources, [&](const auto& each) { return each.statement == first; }) &&
         IsByCell(first);
}

bool Shortcuts::IsDirect(int statement, int read) {
  const Flow& flow = flow_.Of(statement, read);
  if (!HasOneSource(statement, read)) return false;
  const int source = flow.sources[0].statement;
  return (source == kNone || IsByCell(source)) &&
         (flow.updates.empty() || ToAllTerms(statement, read).defined());
}

Relation Shortcuts::ToCell(int statement, int read, int writer, const std::vector<Var>& free) {
  const std::vector<int>& cell = model_.statements[statement].reads[read].cell;
  Solver::ExprPairs equal;
  for (const Var& var : instances_.VarsOf(writer)) {
    if (IsAmong(free, var)) continue;
    equal.emplace_back(
        IsCellVar(var) ? instances_.NestOf(statement).formulas[cell[DimensionOf(var)]] : Int(0),
        var);
  }
  return instances_.Compare(statement, writer, Kind::kEQ, equal);
}

const Relation& Shortcuts::ToAllTerms(int statement, int read) {
  const auto [entry, is_new] = terms_.try_emplace({statement, read});
  const Flow& flow = flow_.Of(statement, read);
  if (!is_new || flow.updates.size() != 1 || flow.sources.size() != 1 ||
      !flow.updates[0].is_whole || !IsByCell(flow.updates[0].statement)) {
    return entry->second;
  }
  const int update = flow.updates[0].statement;
  const Nest& nest = instances_.NestOf(update);
  const std::vector<Var> counted = Counted(update);
  std::vector<Var> others = instances_.VarsOf(update);
  std::erase_if(others, [&](const Var& var) { return IsCellVar(var) || IsAmong(counted, var); });
  // The terms must be the same, and in the same order, whatever the other coordinates are.
  std::vector<Expr> conditions = nest.guards;
  for (const auto& [var, begin, end] : nest.bounds) conditions.push_back(InRange(var, begin, end));
  std::erase_if(conditions, [&](const Expr& each) { return !MentionsAny(each, counted); });
  const std::vector<std::size_t> owners =
      model_.OwnerLoops(update, model_.statements[update].write->array);
  for (std::size_t depth = 0; depth < nest.counters.size(); ++depth) {
    const bool is_pinned = depth < flow.sources[0].depth || std::ranges::contains(owners, depth);
    const Expr& counter = nest.counters[depth];
    if (MentionsAny(counter, counted) && (is_pinned || MentionsAny(counter, others)))
      return entry->second;
  }
  const auto is_counted = [&](int formula) { return MentionsAny(nest.formulas[formula], counted); };
  if (std::ranges::any_of(conditions,
                          [&](const Expr& each) { return MentionsAny(each, others); }) ||
      std::ranges::any_of(model_.statements[update].write->cell, is_counted)) {
    return entry->second;
  }
  Relation rest = flow.updates[0].to;
  for (std::size_t i = nest.bounds.size(); i-- > 0;) {
    if (IsAmong(counted, nest.bounds[i].var)) rest = rest.Dropping(i, 1);
  }
  const Set& readers = instances_.Domain(statement, model_.statements[statement].reads[read].under);
  if ((!others.empty() && !rest.IsFunction()) || !readers.Within(rest.Domain()))
    return entry->second;
  return entry->second = ToCell(statement, read, update, counted)
                             .To(instances_.solver().Where(instances_.VarsOf(update), conditions));
}

Relation Shortcuts::ToSource(int statement, int read, const Flow::Source& source) {
  if (!IsByCell(source.statement))
    return flow_.To({statement, &model_.statements[statement].reads[read]}, source);
  const Relation to = ToCell(statement, read, source.statement, {});
  return HasOneSource(statement, read) ? to : to.From(source.where);
}

Relation Shortcuts::ToUpdates(int statement, int read, const Flow::Updates& updates) {
  const Relation& all = ToAllTerms(statement, read);
  return all.defined() ? all : updates.to;
}

Set Shortcuts::Domain(int statement, int under) {
  if (!IsByCell(statement)) return instances_.Domain(statement, under);
  const std::vector<Var> counted = Counted(statement);
  std::vector<Expr> conditions;
  for (const Var& var : instances_.VarsOf(statement)) {
    const Interval range = instances_.Known(statement).Bounds(var);
    if (!range.is_bounded() || (!IsCellVar(var) && !IsAmong(counted, var))) continue;
    conditions.push_back(InRange(var, Int(range.min), Int(range.max + 1)));
  }
  for (; under != kNone; under = model_.statements[statement].roles[under].under) {
    conditions.push_back(instances_.NestOf(statement).formulas[under]);
  }
  return instances_.solver().Where(instances_.VarsOf(statement), conditions);
}

}  // namespace cinn_ir::proving
