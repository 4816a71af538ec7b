#include <cinn_ir/callee.h>
#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/stack.h>
#include <fmt/core.h>

#include <algorithm>

#include "box.h"
#include "extractor.h"
#include "indices.h"

namespace cinn_ir::proving {
namespace {

/// Past this, arithmetic on indices is left as data.
constexpr std::uint32_t kHeaviestIndex = 1024;

/// A 64-bit type stops short, so that sums of its values still fit in the model.
Interval ValuesOf(Type type) {
  const std::int64_t half = std::int64_t{1} << std::min(type.bits() - 1, 62);
  if (type.is_int()) return {-half, half - 1};
  return {0, type.bits() == 64 ? half : half * 2 - 1};
}

}  // namespace

Extractor::Operand Extractor::Translate(const Expr& expr, Mode mode) {
  RequireKnownLanes(expr);
  if (expr.Is<VarNode>()) return Variable(expr);
  if (expr.kind() >= Kind::kIntImm && expr.kind() <= Kind::kFloatImm) {
    return Literal(detail::Value::Of(expr));
  }
  if (!expr.header()->heavy()) return Compound(expr, mode);
  const std::pair key(expr.header(), mode);
  const auto found = draft_->remembered.find(key);
  if (found != draft_->remembered.end()) return found->second;
  Operand result = WithStack([&] { return Compound(expr, mode); });
  if (expr.header()->shared()) draft_->remembered.emplace(key, result);
  return result;
}

Extractor::Operand Extractor::Literal(const detail::Value& value) {
  if (value.type.is_bool()) return {kBool, value.integer != 0, {value.integer, value.integer}};
  const Interval small = ValuesOf(kInt64);
  const std::int64_t least = value.type.is_uint() ? 0 : small.min;
  if (value.type.is_integer() && value.integer >= least && value.integer <= small.max) {
    return {value.type, Int(value.integer), {value.integer, value.integer}};
  }
  return {
      .type = value.type,
      .operation = AddOperation({.form = Form::kConstant, .type = value.type, .constant = value})};
}

Extractor::Operand Extractor::Variable(const Expr& var) {
  const Binding& binding = Find(var);
  if (binding.array != kNone) {
    const Array& array = model_.arrays[binding.array];
    if (var.type().is_unknown() &&
        (array.type.lanes() > 1 || (draft_->in_vector && array.type.is_unknown())))
      Beyond(fmt::format("{}, which may be a vector; declare its type", NameOf(var).view()));
    return Read(AccessTo(binding.array,
                         std::vector<Expr>(*model_.arrays[binding.array].rank, draft_->lane)));
  }
  Operand value = binding.value;
  if (binding.lane.defined()) value.index = Replace(value.index, {{binding.lane, draft_->lane}});
  return value;
}

int Extractor::AsData(const Operand& value) {
  if (!value.index.defined()) return value.operation;
  const auto constant = [&](Type type, std::int64_t number) {
    return AddOperation({.form = Form::kConstant, .type = type, .constant = {type, number}});
  };
  const Expr index = Tidy(value.index, known_);
  if (const std::optional<std::int64_t> number = AsInteger(index)) {
    return constant(value.type.is_unknown() ? kInt32 : value.type, *number);
  }
  Operation operation{.form = Form::kIndex, .type = value.type, .formula = AddFormula(index)};
  if (value.type.is_bool()) {
    operation.form = Form::kChoice;
    operation.operands = {constant(kBool, 1), constant(kBool, 0)};
  }
  return AddOperation(std::move(operation));
}

Extractor::Operand Extractor::Apply(const Operator& op, Type type,
                                    const std::vector<Operand>& operands, std::uint8_t traps) {
  Operation operation{.form = Form::kApply, .type = type, .op = op, .traps = traps};
  for (const Operand& operand : operands) operation.operands.push_back(AsData(operand));
  if (op.kind == Kind::kMinus) {
    const Operation& inner = model_.operations[operation.operands[0]];
    if (inner.form == Form::kConstant) return Literal(Compute(op, {&inner.constant, 1}));
  }
  return {.type = type, .operation = AddOperation(std::move(operation))};
}

void Extractor::Suggest(const Operand& value, Type type) {
  if (value.operation == kNone || !value.type.is_unknown() || type.is_unknown()) return;
  const Operation& operation = model_.operations[value.operation];
  if (operation.form != Form::kRead) return;
  Type& likely = model_.arrays[draft_->statement.reads[operation.read].array].likely_type;
  if (!likely.is_float()) likely = type;
}

/// Whether `value` can stay an index. If it `wraps`, leaving its type is no fault in any mode.
bool Extractor::Fits(Operand& value, Mode mode, bool wraps, const Expr& source) {
  if (mode != Mode::kIndex && value.index.header()->weight > kHeaviestIndex) return false;
  if (value.index.header()->weight > 8 * kHeaviestIndex) Beyond("an index of this size");
  if (!value.type.is_integer()) return true;
  const Interval all = ValuesOf(value.type);
  if (value.range.min >= all.min && value.range.max <= all.max) return true;
  const Expr fits = InRange(value.index, Int(all.min), Int(all.max + 1));
  const auto what = [&] {
    return fmt::format("{} overflows {}", PrintBrief(source), value.type.ToString());
  };
  const int bits = value.type.bits();
  if (mode == Mode::kIndex && !wraps) {
    // Past the model's own limit there may be no fault yet, so none is confirmed.
    const std::size_t count = draft_->statement.requirements.size();
    Require(fits, RunFault::kOverflow, what);
    if (bits == 64 && draft_->statement.requirements.size() > count) {
      draft_->statement.requirements.back().is_conditional = true;
    }
  } else if (mode != Mode::kData && wrapping_ == Wrapping::kRuledOut && bits >= 32) {
    Require(fits, RunFault::kCannotRun, what);
  } else if (AsInteger(Tidy(fits, known_)) != 1) {
    if (mode != Mode::kIndex || bits == 64) return false;
    value.index =
        Plus(Remainder(Less(value.index, Int(all.min)), Int(all.max - all.min + 1)), Int(all.min));
    value.range = all;
  }
  value.range = {std::max(value.range.min, all.min), std::min(value.range.max, all.max)};
  return true;
}

Extractor::Operand Extractor::Convert(const Operand& value, Type type, Mode mode) {
  if (type.is_unknown() || value.type == type) return value;
  if (value.index.defined() && type.is_integer()) {
    Operand result{type, value.index, value.range};
    if (value.type.is_bool()) result.index = Make(Select{value.index, Int(1), Int(0)});
    if (Fits(result, mode, true, value.index)) return result;
  }
  return Apply({Kind::kCast, type}, type, {value});
}

Extractor::Operand Extractor::Binary(Kind kind, Operand a, Operand b, Mode mode,
                                     const Expr& source) {
  if (kind == Kind::kFracOp) kind = Kind::kDiv;
  if (kind == Kind::kGT || kind == Kind::kGE) {
    return Binary(kind == Kind::kGT ? Kind::kLT : Kind::kLE, b, a, mode, source);
  }
  const Type common = Meet(a.type, b.type);
  const Type type = IsComparison(kind) ? kBool : common;
  if (common.is_unknown() && !a.type.is_unknown() && !b.type.is_unknown() &&
      (a.type.is_float() || b.type.is_float()))
    Beyond(fmt::format("{}, which mixes {} and {}", PrintBrief(source), a.type.ToString(),
                       b.type.ToString()));
  Suggest(a, b.type);
  Suggest(b, a.type);
  if (!a.type.is_unknown()) a = Convert(a, common, mode);
  if (!b.type.is_unknown()) b = Convert(b, common, mode);
  const bool divides = IsDivision(kind) && !common.is_float();
  if (divides && b.index.defined() && b.range.min <= 0 && b.range.max >= 0) {
    Require(Make(NE{b.index, Int(0)}), RunFault::kDivisionByZero,
            [&] { return "integer division by zero in " + PrintBrief(source); });
  }
  if (a.index.defined() && b.index.defined() && !a.type.is_bool()) {
    const auto is_fixed = [](const Operand& x) { return x.range.min == x.range.max; };
    const bool is_affine = kind == Kind::kMul ? is_fixed(a) || is_fixed(b)
                                              : !divides || (is_fixed(b) && b.range.min > 0);
    Operand result{type, MakeBinary(kind, a.index, b.index), Combine(kind, a.range, b.range)};
    if ((is_affine || mode != Mode::kData) && Fits(result, mode, false, source)) {
      return result;
    }
  }
  const bool may_overflow =
      mode == Mode::kIndex && type.is_integer() &&
      (kind <= Kind::kMul || (divides && !(b.index.defined() && b.range.min >= 0)));
  if (kind <= Kind::kMul && type.is_unknown() && (MayWiden(a) || MayWiden(b))) {
    // No law may take it apart, or negate it, as if it had been widened already.
    if (kind == Kind::kSub) return Apply({kind}, type, {a, b});
    const auto sealed = [&](const Operand& x) {
      return MayWiden(x) ? Apply({Kind::kCast, kUnknownType}, kUnknownType, {x}) : x;
    };
    return Apply({kind}, type, {sealed(a), sealed(b)});
  }
  if (kind == Kind::kSub) {
    // The least int32 has no negative of its own type.
    if (type.is_unknown() && b.type == kInt32 && b.range.min <= INT32_MIN)
      return Apply({kind}, type, {a, b});
    if (type.is_unknown() && !b.index.defined()) assumptions_.Add(kOperandsHaveOneType);
    const Operator negation{Kind::kMinus, type.is_unknown() ? kVoid : kUnknownType};
    return Apply({Kind::kAdd}, type, {a, Apply(negation, b.type, {b})},
                 may_overflow ? kOverflowOfDifference : 0);
  }
  return Apply({kind}, type, {a, b},
               (may_overflow ? kOverflow : 0) | (divides && !b.index.defined() ? kBadOperand : 0));
}

Extractor::Operand Extractor::Separately(FunctionRef<Operand()> translate) {
  auto outer = std::exchange(draft_->remembered, {});
  Operand result = translate();
  draft_->remembered = std::move(outer);
  return result;
}

Extractor::Operand Extractor::Under(const Expr& condition, FunctionRef<Operand()> translate) {
  const detail::ScopedValue under(draft_->under, AddFormula(condition));
  const Simplifier::Scope scope(known_);
  known_.Assume(draft_->statement.nest.formulas[draft_->under]);
  return Separately(translate);
}

Extractor::Operand Extractor::Given(const Operand& condition, bool holds,
                                    FunctionRef<Operand()> translate) {
  draft_->conditions.emplace_back(condition.operation, holds);
  Operand result = Separately(translate);
  draft_->conditions.pop_back();
  return result;
}

Extractor::Operand Extractor::Choose(const Operand& condition, FunctionRef<Operand(bool)> side,
                                     Type type, Mode mode) {
  const auto converted = [&](bool holds) {
    const Operand value = side(holds);
    return value.type.is_unknown() ? value : Convert(value, type, mode);
  };
  if (!condition.index.defined()) {
    const Operand a = Given(condition, true, [&] { return converted(true); });
    const Operand b = Given(condition, false, [&] { return converted(false); });
    return Apply({Kind::kSelect}, Meet(a.type, b.type), {condition, a, b});
  }
  deadline_.Check();
  const Expr test = Tidy(condition.index, known_);
  if (const std::optional<std::int64_t> value = AsInteger(test)) return converted(*value != 0);
  const Operand a = Under(test, [&] { return converted(true); });
  const Operand b = Under(Make(Not{test}), [&] { return converted(false); });
  if (a.index.defined() && b.index.defined()) {
    Operand result{Meet(a.type, b.type),
                   Make(Select{test, a.index, b.index}),
                   {std::min(a.range.min, b.range.min), std::max(a.range.max, b.range.max)}};
    if (result.type.is_bool()) {
      const Expr first = AsInteger(a.index) == 1 ? test : Expr(Make(And{test, a.index}));
      result.index = AsInteger(b.index) == 0 ? first
                     : AsInteger(a.index) == 1
                         ? Expr(Make(Or{test, b.index}))
                         : Make(Or{first, Make(And{Make(Not{test}), b.index})});
    }
    if (Fits(result, mode, false, test)) return result;
  }
  const Type common = Meet(a.type, b.type);
  return {.type = common,
          .operation = AddOperation({.form = Form::kChoice,
                                     .type = common,
                                     .operands = {AsData(a), AsData(b)},
                                     .formula = AddFormula(test)})};
}

Extractor::Operand Extractor::Logic(const Expr& expr, Mode mode) {
  const BinaryOp& op = *AsBinary(expr);
  const bool goes_on = expr.Is<And>();
  const Operand a = Translate(op.a, mode);
  const auto second = [&] { return Translate(op.b, mode); };
  if (!a.index.defined()) return Apply({expr.kind()}, kBool, {a, Given(a, goes_on, second)});
  const auto side = [&](bool holds) {
    return holds == goes_on ? second() : Literal({kBool, holds ? 1 : 0});
  };
  return Choose(a, side, kBool, mode);
}

/// An operand that is the same in all lanes.
Extractor::Operand Extractor::Scalar(const Expr& expr, Mode mode) {
  const detail::ScopedValue scalar(draft_->in_vector, false);
  return Translate(expr, mode);
}

Extractor::Operand Extractor::Invoke(const Call& call, Mode mode) {
  if (call.effect != Effect::kPure || !call.write_args.empty() || !call.attrs.empty()) {
    if (call.effect != Effect::kSideEffects)
      Beyond(fmt::format("the call to {}", call.name.view()));
    Beyond(fmt::format("the call to {}; if it is pure, write `@effect(pure)` after it",
                       call.name.view()));
  }
  const bool is_builtin = IsBuiltinCallee(call.name);
  // Only a built-in function is known to work lane by lane.
  if (!is_builtin && call.type.lanes() > 1)
    Beyond(fmt::format("the call to {}, which gives a vector", call.name.view()));
  if (mode == Mode::kLet) mode = Mode::kData;
  std::vector<Operand> operands;
  for (const Expr& argument : call.read_args)
    operands.push_back(is_builtin ? Translate(argument, mode) : Scalar(argument, mode));
  const std::string_view name = call.name.view();
  const bool shifts = name.ends_with("_shift") && operands.size() == 2;
  for (const Operand& operand : operands) {
    Suggest(operand, shifts || name.starts_with("bitwise_") ? kInt32 : kFloat32);
  }
  const bool may_trap = shifts && !(operands[1].index.defined() && operands[1].range.min >= 0 &&
                                    operands[1].range.max < std::max(operands[0].type.bits(), 8));
  const Type type = LaneOf(call.type);
  if (!is_builtin) {
    if (draft_->in_vector && type.is_unknown())
      Beyond(fmt::format("the call to {}, which may give a vector", name));
    return Apply({Kind::kCall, type, call.name}, type, operands, may_trap ? kBadOperand : 0);
  }
  // What it gives follows from its operands, which a dump may know better.
  Type own = operands.empty() ? type : operands[0].type;
  for (const Operand& operand : operands)
    own = CommonType(own, operand.type).value_or(kUnknownType);
  if (DefaultCall(call.name, {0.0f}).type == kBool) own = kBool;
  return Convert(
      Apply({Kind::kCall, kUnknownType, call.name}, own, operands, may_trap ? kBadOperand : 0),
      type, Mode::kData);
}

/// Emits an init and an update before the statement that is being built, and reads their result.
Extractor::Operand Extractor::Fold(const Reduce& reduce, Type type, Mode mode) {
  const Kind kind = detail::CombinerOf(reduce.op);
  if (IsConditional() || !waiting_.empty()) Beyond("a Reduce that data or threads decide to run");
  if (type.is_unknown()) Beyond("a Reduce of an unknown type");
  const int total = AddInternal(type);
  const Expr lane = draft_->lane;
  const bool in_vector = draft_->in_vector;
  if (mode == Mode::kLet) mode = Mode::kData;
  const Scope scope(*this);
  const Statement& outer = draft_->statement;
  const auto first = std::ssize(guards_);
  for (int under = draft_->under; under != kNone; under = outer.roles[under].under) {
    guards_.insert(guards_.begin() + first, outer.nest.formulas[under]);
  }
  Emit([&] {
    draft_->lane = lane;
    draft_->in_vector = in_vector;
    const Kind chain = kind == Kind::kSub ? Kind::kAdd : kind == Kind::kDiv ? Kind::kMul : kind;
    Write(AccessTo(total, {}), reduce.init.defined()
                                   ? Convert(Translate(reduce.init, mode), type, Mode::kData)
                                   : Literal(detail::EmptyReduction(chain, type)));
  });
  {
    const Scope axes(*this);
    for (const Axis& axis : reduce.axes) {
      if (!axis.info.begin.defined() || !axis.info.end.defined()) {
        Beyond(fmt::format("the reduction axis {}, which has no bounds", axis.var->name.view()));
      }
      const Operand begin = IndexNow(axis.info.begin);
      const Operand end = IndexNow(axis.info.end);
      const ModelLoop loop = NewLoop(axis.var->name, begin.index, end.index);
      Enter(loop);
      const Operand counter = Counter(loop, TypeOfCounter(axis.var, begin.type, end.type));
      Bind(axis.var, {.value = Held(counter, axis.var, {begin.type, end.type})});
    }
    Emit([&] {
      draft_->lane = lane;
      draft_->in_vector = in_vector;
      const Operand old = Read(AccessTo(total, {}));
      Write(AccessTo(total, {}),
            Binary(kind, old, Translate(reduce.body, Mode::kData), Mode::kData, reduce.body));
    });
  }
  return Read(AccessTo(total, {}));
}

Extractor::Operand Extractor::Compound(const Expr& expr, Mode mode) {
  const auto of = [&](const Expr& operand) { return Translate(operand, mode); };
  const auto chain = [&](Kind kind, const List<Expr>& operands) {
    Operand total = of(operands[0]);
    for (std::size_t i = 1; i < operands.size(); ++i) {
      total = Binary(kind, total, of(operands[i]), mode, expr);
    }
    return total;
  };
  if (expr.Is<And>() || expr.Is<Or>()) return Logic(expr, mode);
  if (const BinaryOp* op = AsBinary(expr)) {
    const Operand a = of(op->a);
    return Binary(expr.kind(), a, of(op->b), mode, expr);
  }
  switch (expr.kind()) {
    case Kind::kLoad:
      return LoadFrom(*expr.As<Load>());
    case Kind::kIndirectLoad:
      return LoadIndirect(*expr.As<IndirectLoad>(), mode);
    case Kind::kMinus: {
      const Operand value = of(expr.As<Minus>()->value);
      if (!value.index.defined())
        return Apply({Kind::kMinus}, value.type, {value},
                     mode == Mode::kIndex && value.type.is_integer() ? kOverflow : 0);
      return Binary(Kind::kSub, {value.type, Int(0), {0, 0}}, value, mode, expr);
    }
    case Kind::kNot: {
      const Operand value = of(expr.As<Not>()->value);
      if (!value.index.defined()) return Apply({Kind::kNot}, kBool, {value});
      return {kBool, Make(Not{value.index}), {0, 1}};
    }
    case Kind::kCast:
      return Convert(of(expr.As<Cast>()->value), LaneOf(expr.type()), mode);
    case Kind::kSelect: {
      const Select& select = *expr.As<Select>();
      const auto side = [&](bool holds) {
        return of(holds ? select.true_value : select.false_value);
      };
      const Type type = DeclaredType(expr);
      if (type.is_unknown())
        assumptions_.Add("the two values of a select have one type, where it is not declared");
      return Choose(of(select.condition), side, type, mode);
    }
    case Kind::kRamp: {
      const Operand base = Scalar(expr.As<Ramp>()->base, mode);
      const Operand stride = Scalar(expr.As<Ramp>()->stride, mode);
      const Operand lane = {kInt32, draft_->lane, {0, expr.As<Ramp>()->lanes - 1}};
      const Operand step = Binary(Kind::kMul, stride, Convert(lane, stride.type, mode), mode, expr);
      return Binary(Kind::kAdd, base, step, mode, expr);
    }
    case Kind::kBroadcast:
      return Scalar(expr.As<Broadcast>()->value, mode);
    case Kind::kSum:
      return chain(Kind::kAdd, expr.As<Sum>()->operands);
    case Kind::kProduct:
      return chain(Kind::kMul, expr.As<Product>()->operands);
    case Kind::kCall:
      return Invoke(*expr.As<Call>(), mode);
    case Kind::kReduce:
      return Fold(*expr.As<Reduce>(), LaneOf(expr.type()), mode);
    default:
      Beyond(PrintBrief(expr));
  }
}

}  // namespace cinn_ir::proving
