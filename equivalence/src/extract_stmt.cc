#include <cinn_ir/barriers.h>
#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/effects.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/stack.h>
#include <fmt/core.h>

#include <algorithm>

#include "extractor.h"
#include "indices.h"

namespace cinn_ir::proving {
namespace {

/// The one store that is all of `body`, if there is one.
const Store* OnlyStore(const Body& body) {
  return body->stmts.size() == 1 ? body->stmts[0].As<Store>() : nullptr;
}

}  // namespace

void Extractor::Walk(const Stmt& stmt) {
  deadline_.Tick();
  const detail::ScopedValue origin(origin_, &stmt);
  if (waiting_.empty() || IsDeclaration(stmt.kind()) || EffectsOf(stmt).has_barrier) {
    return WithStack([&] { Dispatch(stmt); });
  }
  const Scope scope(*this);
  EnterWaiting();
  WithStack([&] { Dispatch(stmt); });
}

Extractor::Operand Extractor::IndexNow(const Expr& expr) {
  Operand result;
  Emit([&] { result = Translate(expr, Mode::kIndex); });
  if (!result.index.defined()) Beyond(PrintBrief(expr) + ", a bound that depends on data");
  result.index = Tidy(result.index, known_);
  return result;
}

void Extractor::RequireUniform(const Expr& expr) const {
  for (const ModelLoop& loop : waiting_) {
    if (Mentions(expr, loop.bounds.var)) Beyond("a barrier that only some threads may reach");
  }
}

void Extractor::Dispatch(const Stmt& stmt) {
  if (const auto* store = stmt.As<Store>()) return WalkStore(*store);
  if (const auto* let = stmt.As<Let>()) return WalkLet(*let);
  if (const auto* declaration = stmt.As<DeclareBuffer>()) return Declare(declaration->buffer);
  if (const auto* declaration = stmt.As<DeclareTensor>()) {
    const Tensor& view = declaration->tensor;
    Binding binding = Find(view->buffer);
    if (view->shape) {
      binding.shape = Extents(view->shape, view->type);
      RequireExtents(view->name, *binding.shape);
    }
    return Bind(view, std::move(binding));
  }
  const Scope scope(*this);
  if (const auto* block = stmt.As<Block>()) {
    for (const Stmt& inner : block->stmts) Walk(inner);
  } else if (const auto* loop = stmt.As<For>()) {
    const Operand given = IndexNow(loop->begin);
    const Operand begin = Held(given, loop->var, {given.type});
    const Operand end = IndexNow(loop->end);
    const Type type = TypeOfCounter(loop->var, begin.type, end.type);
    ModelLoop made = NewLoop(loop->var->name, begin.index, end.index);
    made.kind = loop->kind;
    made.axis = loop->thread_axis;
    WalkLoop(stmt, made, [&](const ModelLoop& entered) {
      Bind(loop->var, {.value = Counter(entered, type)});
      Walk(loop->body);
    });
  } else if (const auto* realize = stmt.As<ScheduleBlockRealize>()) {
    std::vector<Operand> values;
    for (const Expr& value : realize->values) values.push_back(IndexNow(value));
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Var& axis = realize->block->axes[i].var;
      Bind(axis, {.value = Held(values[i], axis, {values[i].type})});
    }
    Walk(realize->block->body);
  } else if (const auto* branch = stmt.As<IfThenElse>()) {
    WalkBranch(*branch);
  } else if (const auto* poly = stmt.As<PolyFor>()) {
    WalkPolyFor(stmt, *poly);
  } else if (const auto* alloc = stmt.As<Alloc>()) {
    WalkAlloc(*alloc);
  } else if (const auto* release = stmt.As<Free>()) {
    const int array = Find(release->buffer).array;
    if (model_.arrays[array].is_parameter || loops_ != homes_[array]) Beyond(PrintBrief(stmt));
    freed_.push_back(array);
  } else if (IsBarrier(stmt)) {
    if (predicate_ != kNone) Beyond("a barrier that only some threads may reach");
    for (const ModelLoop& thread : waiting_)
      Guard(Make(LT{thread.bounds.begin, thread.bounds.end}));
    for (const Expr& guard : guards_) RequireUniform(guard);
    Emit([&] { draft_->statement.is_barrier = true; });
  } else if (const auto* evaluate = stmt.As<Evaluate>()) {
    Emit([&] { Translate(evaluate->value, Mode::kData); });
  } else {
    Beyond("a store through a pointer");
  }
}

void Extractor::WalkLoop(const Stmt& stmt, const ModelLoop& loop,
                         FunctionRef<void(const ModelLoop&)> body) {
  RequireUniform(loop.bounds.begin);
  RequireUniform(loop.bounds.end);
  if (loop.kind == ForKind::kBound && loop.axis.empty() && launch_.number != kNone) {
    Beyond("a loop that is bound to an unknown axis, inside another bound loop");
  }
  const bool launches = loop.kind == ForKind::kBound && launch_.number == kNone;
  if (launches && FindShortBarrierLoop(stmt).defined())
    Beyond("a barrier in a loop that may leave some threads idle");
  const detail::ScopedValue launch(launch_,
                                   launches ? Launch{launches_++, loops_.size()} : launch_);
  if (loop.is_thread() && EffectsOf(stmt).has_barrier) {
    waiting_.push_back(loop);
  } else {
    Enter(loop);
  }
  body(loop);
}

/// Counts the iterations from 0, which needs a condition that can only turn false.
void Extractor::WalkPolyFor(const Stmt& stmt, const PolyFor& poly) {
  const Operand given = IndexNow(poly.init);
  const Operand first = Held(given, poly.var, {given.type});
  const Expr& init = first.index;
  const Type type = TypeOfCounter(poly.var, first.type, poly.step.type());
  const std::int64_t step = AsInteger(poly.step).value_or(0);
  if (step == 0) Beyond("a poly_for whose step is no literal");
  if (step < 0 && poly.var.type() == kUInt64) Beyond("a uint64 poly_for with a negative step");
  const auto bind = [&](const ModelLoop& loop) {
    const Expr value = Tidy(Plus(init, Times(loop.bounds.var, Int(step))), known_);
    Bind(poly.var, {.value = {type, value, known_.Bounds(value)}});
  };
  Expr count;
  {
    const Scope scope(*this);
    const ModelLoop trial = NewLoop(poly.var->name, Int(0), {});
    const Var& counter = trial.bounds.var;
    bind(trial);
    std::vector<Expr> parts;
    Emit([&] {
      const Operand condition = Translate(poly.condition, Mode::kIndex);
      if (!condition.index.defined()) Beyond("a poly_for whose condition depends on data");
      AppendConjuncts(condition.index, parts);
      draft_->statement = {};  // Its requirements are made below, in the real bounds.
    });
    for (const Expr& part : parts) {
      std::optional<Linear> slack = known_.Slack(part);
      const std::int64_t factor = slack ? slack->FactorOf(counter) : 0;
      if (factor >= 0 || Mentions(slack->AddTerm(counter, -factor).ToExpr(kInt64), counter)) {
        Beyond("the condition " + PrintBrief(poly.condition));
      }
      const Expr limit = Plus(Quotient(slack->ToExpr(kInt64), Int(-factor)), Int(1));
      count = count.defined() ? Expr(Make(Min{count, limit})) : limit;
    }
  }
  count = Tidy(count, known_);
  {
    const Scope scope(*this);
    EnterWaiting();
    const Expr tests = Tidy(Plus(Make(Max{count, Int(0)}), Int(1)), known_);
    const ModelLoop each_test = NewLoop(poly.var->name, Int(0), tests);
    Enter(each_test);
    bind(each_test);
    Emit([&] {
      Operand value = Find(poly.var).value;
      Fits(value, Mode::kIndex, false, poly.var);
      Translate(poly.condition, Mode::kIndex);
    });
  }
  ModelLoop loop = NewLoop(poly.var->name, Int(0), count);
  if (poly.kind == ForKind::kBound && (step != 1 || AsInteger(init) != 0)) {
    Beyond("a bound poly_for that does not count from 0");
  }
  loop.kind = poly.kind;
  loop.axis = poly.thread_axis;
  WalkLoop(stmt, loop, [&](const ModelLoop& entered) {
    bind(entered);
    Walk(poly.body);
  });
}

void Extractor::WalkBranch(const IfThenElse& branch) {
  std::vector<Expr> parts = {branch.condition};
  if (branch.else_case->stmts.empty()) {
    parts.clear();
    AppendConjuncts(branch.condition, parts);
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Operand condition;
    Emit([&] {
      condition = Translate(parts[i], Mode::kIndex);
      if (condition.index.defined()) return;
      draft_->statement = {};
      draft_->operations.clear();
    });
    if (!condition.index.defined()) {
      Expr rest = parts[i];
      while (++i < parts.size()) rest = Make(And{rest, parts[i]});
      return WalkDataBranch(rest, branch);
    }
    if (!branch.else_case->stmts.empty()) {
      const Expr holds = Tidy(condition.index, known_);
      for (const bool taken : {true, false}) {
        const Scope scope(*this);
        Guard(taken ? holds : Expr(Make(Not{holds})));
        Walk(taken ? branch.then_case : branch.else_case);
      }
      return;
    }
    Guard(condition.index);
  }
  Walk(branch.then_case);
}

int Extractor::AddPredicate(FunctionRef<Operand()> condition) {
  const int array = AddInternal(kBool);
  Emit([&] {
    const auto side = [&](bool reached) { return reached ? condition() : Literal({kBool, 0}); };
    Write(AccessTo(array, {}),
          predicate_ == kNone ? condition()
                              : Choose(Read(AccessTo(predicate_, {})), side, kBool, Mode::kData));
  });
  return array;
}

void Extractor::WalkDataBranch(const Expr& condition, const IfThenElse& branch) {
  const Store* first = OnlyStore(branch.then_case);
  const Store* second = OnlyStore(branch.else_case);
  if (first != nullptr && second != nullptr && first->tensor.SameAs(second->tensor) &&
      first->value.type() == second->value.type() &&
      std::ranges::equal(first->indices, second->indices, SameExpr) &&
      !CountsInIntegers(condition)) {
    return WalkStore(
        {first->tensor, first->indices, Make(Select{condition, first->value, second->value})});
  }
  const int taken = AddPredicate([&] { return Translate(condition, Mode::kIndex); });
  {
    const detail::ScopedValue predicate(predicate_, taken);
    Walk(branch.then_case);
  }
  if (branch.else_case->stmts.empty()) return;
  predicate_ =
      AddPredicate([&] { return Apply({Kind::kNot}, kBool, {Read(AccessTo(taken, {}))}); });
  Walk(branch.else_case);
}

void Extractor::WalkLet(const Let& let) {
  if (!let.value.defined()) Beyond(fmt::format("{}, which has no value", let.var->name.view()));
  const Type type = LaneOf(let.var.type().is_unknown() ? let.value.type() : let.var.type());
  const int lanes = std::max(let.var.type().lanes(), let.value.type().lanes());
  const int array = AddInternal(type, lanes);
  Binding binding;
  {
    const Scope scope(*this);
    EnterWaiting();
    const Expr lane = EnterLanes(lanes);
    if (lanes > 1) binding.lane = Downcast<Ref<VarNode>>(lane);
    Emit([&] {
      draft_->SetLane(lane);
      const auto value = [&] {
        const Operand given = Translate(let.value, Mode::kLet);
        Suggest(given, type);
        // Only a float of the same type can be given to a float.
        return type.is_float() && given.type.is_unknown() && !given.index.defined()
                   ? given
                   : Convert(given, type, Mode::kLet);
      };
      const Operand reached = predicate_ == kNone ? Operand{} : Read(AccessTo(predicate_, {}));
      Operand result = predicate_ == kNone ? value() : Given(reached, true, value);
      if (result.index.defined()) {
        result.index = Tidy(result.index, known_);
        binding.value = result;
        return;
      }
      model_.arrays[array].type = result.type;
      Write(AccessTo(array, std::vector<Expr>(lanes > 1 ? 1 : 0, lane)), result);
      binding.array = array;
    });
  }
  Bind(let.var, std::move(binding));
}

void Extractor::WalkAlloc(const Alloc& alloc) {
  const int number = Find(alloc.buffer).array;
  Array& array = model_.arrays[number];
  if (array.is_parameter || !array.writers.empty() || !array.readers.empty() ||
      alloc.condition.defined() || !guards_.empty() || predicate_ != kNone ||
      std::ranges::any_of(loops_,
                          [&](int loop) { return IsConcurrent(model_.loops[loop].kind); })) {
    Beyond(fmt::format("this alloc of {}", array.name));
  }
  array.depth = loops_.size();
  homes_[number] = loops_;
  if (!array.shape && !alloc.extents.empty()) {
    array.shape = Extents(alloc.extents, array.type);
    array.rank = array.shape->size();
  }
  Walk(alloc.body);
}

}  // namespace cinn_ir::proving
