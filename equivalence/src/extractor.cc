#include "extractor.h"

#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/effects.h>
#include <fmt/core.h>

#include <algorithm>

#include "indices.h"

namespace cinn_ir::proving {
namespace {

void RequireRowMajor(const BufferNode& buffer) {
  if (buffer.strides.empty() && (!buffer.offset.defined() || AsInteger(buffer.offset) == 0)) return;
  throw Undecided(fmt::format("{} has strides or an offset", buffer.name.view()));
}

}  // namespace

Extractor::Scope::Scope(Extractor& owner)
    : owner_(owner),
      known_(owner.known_),
      names_(owner.names_.size()),
      loops_(owner.loops_.size()),
      guards_(owner.guards_.size()),
      waiting_(owner.waiting_),
      predicate_(owner.predicate_) {}

Extractor::Scope::~Scope() {
  for (; owner_.names_.size() > names_; owner_.names_.pop_back()) {
    owner_.bindings_[owner_.names_.back().header()].pop_back();
  }
  owner_.loops_.resize(loops_);
  owner_.guards_.resize(guards_);
  owner_.waiting_ = std::move(waiting_);
  owner_.predicate_ = predicate_;
}

Extractor::Extractor(const Signature& signature, Wrapping wrapping, const Deadline& deadline,
                     Assumptions& assumptions)
    : signature_(signature),
      wrapping_(wrapping),
      deadline_(deadline),
      assumptions_(assumptions),
      known_(signature.Known()) {}

Model Extractor::Run(const FuncNode& func, Side side) && {
  const Stmt whole = func.body;
  origin_ = &whole;
  for (const Array& array : signature_.arrays) AddArray(array);
  for (const Signature::Entity& entity : signature_.entities[side]) {
    if (entity.symbol != kNone) {
      const auto& [var, range] = signature_.symbols[entity.symbol];
      Bind(entity.node, {.value = {LaneOf(entity.type), var, range}});
      continue;
    }
    model_.arrays[entity.array].direction = entity.direction;
    Binding binding;
    binding.array = entity.array;
    if (const auto* buffer = entity.node.As<BufferNode>()) {
      RequireRowMajor(*buffer);
      binding.shape = Extents(buffer->shape, buffer->type);
    }
    Bind(entity.node, std::move(binding));
  }
  for (const Buffer& buffer : func.temp_buffers) Declare(buffer);
  for (const Stmt& stmt : func.setup) Walk(stmt);
  Walk(func.body);
  for (const Stmt& stmt : func.cleanup) Walk(stmt);
  for (const int array : gathered_) {
    const Array& table = model_.arrays[array];
    if (!table.is_parameter || !table.writers.empty() || table.direction == Direction::kOut) {
      Beyond(fmt::format("an index into {} that depends on data", table.name));
    }
  }
  return std::move(model_);
}

void Extractor::Beyond(const std::string& what) {
  throw Undecided("the prover cannot follow " + what);
}

Type Extractor::LaneOf(Type type) {
  if (type.is_unknown()) return kUnknownType;
  if (type.bits() == 0 || type.pointers() > 0) Beyond("a value of type " + type.ToString());
  return detail::LaneType(type);
}

void Extractor::Bind(const Node& name, Binding binding) {
  bindings_[name.header()].push_back(std::move(binding));
  names_.push_back(name);
}

const Extractor::Binding& Extractor::Find(const Node& name) const {
  const auto found = bindings_.find(name.header());
  if (found == bindings_.end() || found->second.empty()) {
    Beyond(fmt::format("{}, which the function does not define", NameOf(name).view()));
  }
  return found->second.back();
}

std::size_t Extractor::CountBoundLoops() const {
  return waiting_.size() + std::ranges::count_if(loops_, [&](int loop) {
           return model_.loops[loop].kind == ForKind::kBound;
         });
}

int Extractor::AddArray(Array array) {
  array.depth = loops_.size();
  if (!waiting_.empty() && array.copies == Copies::kOne) {
    array.copies = Copies::kPerThread;
    if (!array.is_internal) private_to_.emplace(model_.arrays.size(), CountBoundLoops());
  }
  model_.arrays.push_back(std::move(array));
  homes_.push_back(loops_);
  predicates_.push_back(predicate_);
  return static_cast<int>(model_.arrays.size()) - 1;
}

int Extractor::AddInternal(Type type, int lanes) {
  Array array{"a value", type, std::vector<Expr>(lanes > 1 ? 1 : 0, Int(lanes))};
  array.rank = array.shape->size();
  array.is_internal = true;
  return AddArray(std::move(array));
}

std::optional<std::vector<Expr>> Extractor::Extents(const Shape& shape, Type type) {
  if (!shape) return std::nullopt;
  std::vector<Expr> extents;
  for (const Expr& extent : *shape) {
    extents.push_back(extent.Is<IntImm>() ? Int(*AsInteger(extent)) : IndexNow(extent).index);
  }
  if (type.lanes() > 1) extents.push_back(Int(type.lanes()));
  return extents;
}

void Extractor::RequireExtents(const Name& name, const std::vector<Expr>& shape) {
  for (const Expr& extent : shape) {
    if (extent.Is<IntImm>() && *AsInteger(extent) >= 0) continue;
    Emit([&] {
      Require(Make(GE{extent, Int(0)}), RunFault::kOutOfRange,
              [&] { return fmt::format("{} has a negative extent", name.view()); });
    });
  }
}

void Extractor::Declare(const Buffer& buffer) {
  RequireRowMajor(*buffer);
  Array array{buffer->name.str(), buffer->type, Extents(buffer->shape, buffer->type)};
  array.is_untyped = buffer->type.is_unknown();
  if (array.shape) {
    array.rank = array.shape->size();
    RequireExtents(buffer->name, *array.shape);
  }
  array.copies = CopiesOf(buffer);
  array.hides_scope = HidesScope(buffer);
  for (const ModelLoop& thread : waiting_) {
    const auto varies = [&](const Expr& extent) { return Mentions(extent, thread.bounds.var); };
    if (array.copies == Copies::kPerBlock && array.shape &&
        std::ranges::any_of(*array.shape, varies))
      Beyond(
          fmt::format("the shared buffer {}, to which threads give different shapes", array.name));
  }
  if (array.copies == Copies::kPerBlock &&
      std::ranges::any_of(loops_, [&](int loop) { return model_.loops[loop].is_thread(); })) {
    Beyond(fmt::format("{}, which threads declare and share with no barrier", array.name));
  }
  Binding binding;
  binding.shape = array.shape;
  binding.array = AddArray(std::move(array));
  Bind(buffer, std::move(binding));
}

ModelLoop Extractor::NewLoop(const Name& name, const Expr& begin, const Expr& end) {
  constexpr std::size_t kDeepest = 200;
  if (loops_.size() >= kDeepest) Beyond(fmt::format("more than {} nested loops", kDeepest));
  const auto is_taken = [&](const Var& var) {
    const auto is_counter = [&](const ModelLoop& loop) { return loop.bounds.var.SameAs(var); };
    return std::ranges::any_of(loops_, [&](int loop) { return is_counter(model_.loops[loop]); }) ||
           std::ranges::any_of(waiting_, is_counter) ||
           std::ranges::any_of(signature_.symbols,
                               [&](const Symbol& symbol) { return symbol.var.SameAs(var); });
  };
  // The prover's own variables start with a question mark.
  Var var(name.view().starts_with('?') ? Name("i") : name, kInt64);
  while (is_taken(var)) var = Var(var->name.str() + "_", kInt64);
  BindRange(known_, var, begin, end);
  return {{var, begin, end}, name};
}

Extractor::Operand Extractor::Counter(const ModelLoop& loop, Type type) const {
  return {LaneOf(type), loop.bounds.var, known_.Bounds(loop.bounds.var)};
}

Extractor::Operand Extractor::Held(Operand value, const Var& var,
                                   std::initializer_list<Type> sources) {
  if (var.type().is_unknown()) return value;
  const Type type = LaneOf(var.type());
  if (std::ranges::none_of(sources, [&](Type source) { return MayNotHold(type, source); })) {
    value.type = type;
    return value;
  }
  value.type = kInt64;
  Emit([&] { value = Convert(value, type, Mode::kIndex); });
  if (!value.index.defined()) Beyond(fmt::format("{}, which may wrap", var->name.view()));
  return value;
}

void Extractor::Enter(const ModelLoop& loop) {
  loops_.push_back(static_cast<int>(model_.loops.size()));
  model_.loops.push_back(loop);
}

void Extractor::EnterWaiting() {
  for (const ModelLoop& loop : std::exchange(waiting_, {})) Enter(loop);
}

Expr Extractor::EnterLanes(int lanes) {
  if (lanes == 1) return Int(0);
  const ModelLoop loop = NewLoop("lane", Int(0), Int(lanes));
  Enter(loop);
  return loop.bounds.var;
}

void Extractor::Guard(const Expr& condition) {
  std::vector<Expr> parts;
  AppendConjuncts(condition, parts);
  for (const Expr& part : parts) {
    const Expr guard = Tidy(part, known_);
    if (AsInteger(guard) == 1) continue;
    guards_.push_back(guard);
    known_.Assume(guard);
  }
}

void Extractor::Emit(FunctionRef<void()> build) {
  deadline_.Tick();
  Draft draft{.statement = {*origin_, {}, {}}, .lane = Int(0)};
  {
    const detail::ScopedValue current(draft_, &draft);
    build();
  }
  Statement& statement = draft.statement;
  if (!statement.write && !statement.is_barrier && statement.reads.empty() &&
      statement.requirements.empty() && std::ranges::none_of(draft.operations, [&](int id) {
        return model_.operations[id].traps != 0;
      })) {
    return;
  }
  const Scope scope(*this);
  if (!statement.is_barrier) EnterWaiting();
  statement.loops = loops_;
  statement.launch = launch_;
  statement.nest.guards = guards_;
  for (const int loop : loops_) {
    statement.nest.bounds.push_back(model_.loops[loop].bounds);
    statement.nest.counters.push_back(model_.loops[loop].bounds.var);
  }
  const int number = static_cast<int>(model_.statements.size());
  for (const int operation : draft.operations) model_.operations[operation].statement = number;
  if (statement.write) model_.arrays[statement.write->array].writers.push_back(number);
  for (const ArrayAccess& read : statement.reads) {
    std::vector<int>& readers = model_.arrays[read.array].readers;
    if (!read.is_carry && (readers.empty() || readers.back() != number)) readers.push_back(number);
  }
  model_.statements.push_back(std::move(statement));
}

int Extractor::AddFormula(const Expr& expr, bool is_passive) {
  Statement& statement = draft_->statement;
  statement.nest.formulas.push_back(Tidy(expr, known_));
  statement.roles.push_back({draft_->under, is_passive});
  return static_cast<int>(statement.roles.size()) - 1;
}

void Extractor::Require(const Expr& condition, RunFault fault, FunctionRef<std::string()> what,
                        const std::string& tensor, const std::vector<Expr>& element) {
  const Expr open = Tidy(condition, known_);
  if (AsInteger(open) == 1) return;
  Requirement requirement{AddFormula(open, true), fault, what(), IsConditional(), tensor};
  for (const Expr& index : element) requirement.element.push_back(AddFormula(index, true));
  draft_->statement.requirements.push_back(std::move(requirement));
}

int Extractor::AddOperation(Operation operation) {
  deadline_.Tick();
  operation.under = draft_->under;
  if (operation.traps != 0) operation.conditions = draft_->conditions;
  for (const int operand : operation.operands) ++model_.operations[operand].uses;
  draft_->operations.push_back(static_cast<int>(model_.operations.size()));
  model_.operations.push_back(std::move(operation));
  return draft_->operations.back();
}

}  // namespace cinn_ir::proving
