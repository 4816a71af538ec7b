#include "tracer.h"

#include <cinn_ir/stack.h>

#include <algorithm>
#include <map>

namespace cinn_ir::proving {
namespace {

Numbers ValuesIn(const Box& box, const Nest& nest, const std::vector<int>& formulas) {
  Numbers values;
  values.reserve(formulas.size());
  for (const int formula : formulas) values.push_back(box.ValueOf(nest.formulas[formula]));
  return values;
}

bool HoldsIn(const Box& box, const Statement& statement, int formula) {
  return formula == kNone || (HoldsIn(box, statement, statement.roles[formula].under) &&
                              box.ValueOf(statement.nest.formulas[formula]) != 0);
}

Interval RangeIn(const Box& box, const Bounds& bounds) {
  return {box.Of(bounds.begin).min, box.Of(bounds.end).max - 1};
}

}  // namespace

struct Tracer::Frame {
  /// For each read that was looked up.
  using Sources = std::map<int, std::optional<Instance>>;

  const Instance& instance;
  const Statement& statement;
  Box box;
  Sources& sources;
  std::vector<Instance> missing = {};
  boost::unordered_flat_map<int, int> shared = {};
};

/// Finds the last iteration that has the wanted values, by halving each loop in turn.
class Tracer::Search {
 public:
  Search(const Tracer& tracer, const Nest& nest, const Wanted& wanted)
      : deadline_(tracer.deadline_), nest_(nest), wanted_(wanted), box_(tracer.sizes_) {
    for (const Bounds& each : nest.bounds) first_ = box_.Add(each.var, {}) + 1 - nest.bounds.size();
  }

  /// The first `depth` loops are as in `iteration`. If `is_earlier`, the next one is below it.
  bool Run(const Numbers& iteration, std::size_t depth, bool is_earlier) {
    for (std::size_t i = 0; i < depth; ++i) at(i) = {iteration[i], iteration[i]};
    return From(depth, is_earlier ? iteration[depth] - 1 : Interval::kInfinity);
  }

  Numbers Found() {
    Numbers iteration;
    for (std::size_t i = 0; i < nest_.bounds.size(); ++i) iteration.push_back(at(i).min);
    return iteration;
  }

 private:
  Interval& at(std::size_t depth) { return box_.at(first_ + depth); }

  bool From(std::size_t depth, std::int64_t most = Interval::kInfinity) {
    if (depth == nest_.bounds.size()) {
      const auto holds = [&](const Expr& guard) { return box_.ValueOf(guard) != 0; };
      const auto is_met = [&](const auto& one) { return box_.ValueOf(*one.first) == one.second; };
      return std::ranges::all_of(nest_.guards, holds) && std::ranges::all_of(wanted_, is_met);
    }
    const Bounds& bounds = nest_.bounds[depth];
    // A guard around a loop may be all that keeps its bounds meaningful.
    if (!RangeIn(box_, bounds).is_bounded() && !IsPossible(depth)) return false;
    const Interval range{box_.ValueOf(bounds.begin), std::min(box_.ValueOf(bounds.end) - 1, most)};
    if (range.min > range.max) return false;
    if (most == Interval::kInfinity) return Within(depth, range);
    return Within(depth, {range.max, range.max}) ||
           (range.min < range.max && Within(depth, {range.min, range.max - 1}));
  }

  bool Within(std::size_t depth, Interval range) {
    deadline_.Tick();
    at(depth) = range;
    if (!IsPossible(depth + 1)) return false;
    if (range.min == range.max) return From(depth + 1);
    const std::int64_t middle = range.min + (range.max - range.min) / 2;
    return Within(depth, {middle + 1, range.max}) || Within(depth, {range.min, middle});
  }

  bool IsPossible(std::size_t free_from) {
    for (std::size_t i = free_from; i < nest_.bounds.size(); ++i) {
      at(i) = RangeIn(box_, nest_.bounds[i]);
      if (at(i).min > at(i).max) return false;
    }
    const auto may_be_met = [&](const auto& one) {
      const Interval range = box_.Of(*one.first);
      return range.min <= one.second && one.second <= range.max;
    };
    return std::ranges::all_of(wanted_, may_be_met) &&
           std::ranges::all_of(nest_.guards,
                               [&](const Expr& guard) { return box_.Of(guard).max != 0; });
  }

  const Deadline& deadline_;
  const Nest& nest_;
  const Wanted& wanted_;
  Box box_;
  std::size_t first_ = 0;
};

Tracer::Tracer(const Model& model, Side side, const Signature& signature, const Numbers& symbols,
               Terms& terms, const Deadline& deadline)
    : model_(model),
      side_(side),
      symbols_(symbols),
      sizes_(signature.At(symbols)),
      terms_(terms),
      deadline_(deadline) {}

Box Tracer::BoxOf(const Instance& instance) const {
  Box box = sizes_;
  const std::vector<Bounds>& bounds = model_.statements[instance.statement].nest.bounds;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    box.Add(bounds[i].var, {instance.iteration[i], instance.iteration[i]});
  }
  return box;
}

std::vector<Interval> Tracer::Ranges(int statement, Box& box) const {
  std::vector<Interval> ranges;
  box = sizes_;
  for (const Bounds& each : model_.statements[statement].nest.bounds) {
    box.Add(each.var, ranges.emplace_back(RangeIn(box, each)));
  }
  return ranges;
}

bool Tracer::Runs(const Instance& instance, int under) const {
  const Box box = BoxOf(instance);
  const Statement& statement = model_.statements[instance.statement];
  const auto is_inside = [&](const Bounds& each) {
    const std::int64_t value = box.ValueOf(each.var);
    return box.ValueOf(each.begin) <= value && value < box.ValueOf(each.end);
  };
  const auto holds = [&](const Expr& guard) { return box.ValueOf(guard) != 0; };
  return std::ranges::all_of(statement.nest.bounds, is_inside) &&
         std::ranges::all_of(statement.nest.guards, holds) && HoldsIn(box, statement, under);
}

Numbers Tracer::Evaluate(const Instance& instance, const std::vector<int>& formulas) const {
  return ValuesIn(BoxOf(instance), model_.statements[instance.statement].nest, formulas);
}

bool Tracer::Precedes(const Instance& a, const Instance& b) const {
  for (std::size_t i = 0; i < model_.CommonDepth(a.statement, b.statement); ++i) {
    if (a.iteration[i] != b.iteration[i]) return a.iteration[i] < b.iteration[i];
  }
  return a.statement < b.statement;
}

std::optional<Instance> Tracer::Latest(int statement, const Instance& limit, std::size_t depth,
                                       const Wanted& wanted) const {
  const std::size_t common = model_.CommonDepth(statement, limit.statement);
  if (statement >= limit.statement && common <= depth) return std::nullopt;
  Search search(*this, model_.statements[statement].nest, wanted);
  bool is_found = statement < limit.statement && search.Run(limit.iteration, common, false);
  for (std::size_t level = common; !is_found && level-- > depth;) {
    is_found = search.Run(limit.iteration, level, true);
  }
  return is_found ? std::optional(Instance{statement, search.Found()}) : std::nullopt;
}

const RangeTree& Tracer::WrittenRanges(int array) const {
  const std::vector<int>& writers = model_.arrays[array].writers;
  const auto written = [&](std::size_t position) {
    const Statement& statement = model_.statements[writers[position]];
    Box box;
    Ranges(writers[position], box);
    RangeTree::Ranges ranges;
    for (const int index : statement.write->cell)
      ranges.push_back(box.Of(statement.nest.formulas[index]));
    return ranges;
  };
  return written_.try_emplace(array, writers.size(), written).first->second;
}

std::optional<Instance> Tracer::SourceOf(const Instance& instance, const ArrayAccess& read) const {
  const Array& array = model_.arrays[read.array];
  if (array.writers.empty()) return std::nullopt;
  const Numbers cell = Evaluate(instance, read.cell);
  std::optional<Instance> last;
  // Only a run after the one found so far counts, and it shares this many loops with the reader.
  std::size_t depth = array.depth;
  const auto look_at = [&](std::size_t position) {
    const int writer = array.writers[position];
    const std::size_t common = model_.CommonDepth(writer, instance.statement);
    // Writers further off share no more loops than this one.
    if (common < depth || (writer >= instance.statement && common == depth)) return false;
    if (last && writer < instance.statement &&
        model_.CommonDepth(writer, last->statement) <= depth &&
        model_.CommonDepth(last->statement, instance.statement) == depth) {
      return false;
    }
    const Statement& statement = model_.statements[writer];
    Wanted wanted;
    for (std::size_t i = 0; i < cell.size(); ++i) {
      wanted.emplace_back(&statement.nest.formulas[statement.write->cell[i]], cell[i]);
    }
    for (const std::size_t owner : model_.OwnerLoops(writer, read.array)) {
      const Name& axis = model_.loops[statement.loops[owner]].axis;
      if (const std::optional<std::size_t> own = model_.LoopOn(instance.statement, axis)) {
        wanted.emplace_back(&statement.nest.counters[owner], instance.iteration[*own]);
      }
    }
    std::optional<Instance> found = Latest(writer, instance, depth, wanted);
    if (found && (!last || Precedes(*last, *found))) {
      last = std::move(found);
      while (depth < common && last->iteration[depth] == instance.iteration[depth]) ++depth;
    }
    return true;
  };
  RangeTree::Ranges element;
  for (const std::int64_t index : cell) element.push_back({index, index});
  const std::size_t earlier =
      std::ranges::lower_bound(array.writers, instance.statement) - array.writers.begin();
  const RangeTree& written = WrittenRanges(read.array);
  written.Backwards(element, earlier, look_at);
  written.Forwards(element, earlier, look_at);
  return last;
}

bool Tracer::IsUnwritten(const Instance& instance, const ArrayAccess& read,
                         const std::optional<Instance>& source) const {
  if (source) {
    return !model_.HasAxes(instance.statement, source->statement,
                           model_.OwnerLoops(source->statement, read.array));
  }
  const Array& array = model_.arrays[read.array];
  const bool may_keep = read.is_carry || !model_.statements[instance.statement].origin.defined();
  return !array.is_parameter || (array.direction == Direction::kOut && !may_keep);
}

int Tracer::Read(const ArrayAccess& read, int number, Frame& frame) {
  const auto [entry, is_new] = frame.sources.try_emplace(number);
  if (is_new) entry->second = SourceOf(frame.instance, read);
  const std::optional<Instance>& source = entry->second;
  if (IsUnwritten(frame.instance, read, source)) {
    if (read.is_carry || read.is_conditional) return terms_.Unwritten();
    throw FaultMet({RunFault::kUnwrittenRead, side_, symbols_, frame.instance, kNone, number});
  }
  if (source) {
    const auto found = stored_.find({source->statement, source->iteration});
    if (found != stored_.end()) return found->second;
    frame.missing.push_back(*source);
    return kNone;
  }
  return terms_.Element(read.array, Type(model_.arrays[read.array].type.scalar()),
                        ValuesIn(frame.box, frame.statement.nest, read.cell));
}

int Tracer::Compute(int number, Frame& frame) {
  const Operation& operation = model_.operations[number];
  const auto formula = [&] {
    return frame.box.ValueOf(frame.statement.nest.formulas[operation.formula]);
  };
  const auto of = [&](int operand) {
    if (model_.operations[operand].uses < 2)
      return WithStack([&] { return Compute(operand, frame); });
    if (const auto found = frame.shared.find(operand); found != frame.shared.end())
      return found->second;
    const int term = WithStack([&] { return Compute(operand, frame); });
    return frame.shared[operand] = term;
  };
  switch (operation.form) {
    case Form::kConstant:
      return terms_.Constant(operation.constant);
    case Form::kIndex:
      return terms_.Constant({operation.type.is_unknown() ? kInt32 : operation.type, formula()});
    case Form::kRead:
      return Read(frame.statement.reads[operation.read], operation.read, frame);
    case Form::kChoice:
      return of(operation.operands[formula() != 0 ? 0 : 1]);
    default:
      Term::Operands operands;
      for (const int operand : operation.operands) operands.push_back(of(operand));
      if (std::ranges::contains(operands, kNone)) return kNone;
      return terms_.Apply(
          operation.op, operation.type, operands,
          operation.accumulator != kNone &&
              model_.operations[operation.operands[operation.accumulator]].form == Form::kRead);
  }
}

void Tracer::CheckRequirements(const Frame& frame) const {
  for (int i = 0; i < std::ssize(frame.statement.requirements); ++i) {
    const Requirement& requirement = frame.statement.requirements[i];
    if (!HoldsIn(frame.box, frame.statement, frame.statement.roles[requirement.condition].under) ||
        frame.box.ValueOf(frame.statement.nest.formulas[requirement.condition]) != 0) {
      continue;
    }
    if (requirement.is_conditional || requirement.fault == RunFault::kCannotRun)
      throw Undecided(requirement.what);
    throw FaultMet({requirement.fault, side_, symbols_, frame.instance, i});
  }
}

/// An accumulator may come by way of a Let or a copy. If it was read, its term is known.
void Tracer::NoteAccumulator(int term, const Frame& frame) {
  const std::optional<ArrayAccess>& write = frame.statement.write;
  if (!write || terms_.at(term).form != Term::Form::kApply ||
      !IsChain(terms_.OperatorOf(term).kind) ||
      model_.operations[frame.statement.value].accumulator != kNone ||
      model_.arrays[write->array].readers.empty()) {
    return;
  }
  if (const std::optional<Instance> source = SourceOf(frame.instance, *write)) {
    const auto old = stored_.find({source->statement, source->iteration});
    if (old != stored_.end()) terms_.NoteAccumulator(term, old->second);
  }
}

/// It keeps its own stack, since leaving a deep recursion at the deadline would take seconds.
int Tracer::TermOf(const Instance& instance) {
  constexpr std::size_t kLongestChain = 1'000'000;
  std::vector<std::pair<Instance, Frame::Sources>> waiting = {{instance, {}}};
  while (!waiting.empty()) {
    deadline_.Tick();
    if (waiting.size() > kLongestChain)
      throw Undecided("an element depends on too long a chain of stores");
    auto& [next, sources] = waiting.back();
    std::pair key(next.statement, next.iteration);
    if (stored_.contains(key)) {
      waiting.pop_back();
      continue;
    }
    Frame frame{next, model_.statements[next.statement], BoxOf(next), sources};
    CheckRequirements(frame);
    const int term = Compute(frame.statement.value, frame);
    if (term != kNone) {
      NoteAccumulator(term, frame);
      stored_.emplace(std::move(key), term);
    }
    for (Instance& missing : frame.missing)
      waiting.emplace_back(std::move(missing), Frame::Sources());
  }
  return stored_.at({instance.statement, instance.iteration});
}

}  // namespace cinn_ir::proving
