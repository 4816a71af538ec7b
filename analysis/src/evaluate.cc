#include "evaluate.h"

#include <cinn_ir/callee.h>
#include <cinn_ir/detail/chain.h>
#include <cinn_ir/effects.h>
#include <cinn_ir/printer.h>
#include <fmt/format.h>

#include <cmath>

#include "walk.h"

namespace cinn_ir::detail {
namespace {

[[noreturn]] void CannotRun(const std::string& why) { throw RunError(RunFault::kCannotRun, why); }

/// An unknown type does not say how many lanes a value has, nor how far it widens.
[[noreturn]] void ThrowUntyped(const Expr& expr) {
  CannotRun(fmt::format("the type of {} is unknown; declare that of each variable in it",
                        PrintBrief(expr)));
}

Type ValueType(Type type) { return type.bits() > 0 ? LaneType(type) : type; }

}  // namespace

void Evaluator::Step() {
  if (++steps_ > options_.max_steps) {
    CannotRun(fmt::format("the run takes more than {} steps", options_.max_steps));
  }
  if (options_.on_step) options_.on_step();
  if (!remembered_.empty()) remembered_.clear();
}

void Evaluator::Bind(Binding binding) {
  if (!remembered_.empty()) remembered_.clear();
  bindings_.Push(std::move(binding));
}

Binding& Evaluator::Find(const Node& name) {
  if (Binding* binding = bindings_.Find(name.header())) return *binding;
  CannotRun(fmt::format("{} has no value; declare it as a parameter", NameOf(name).view()));
}

Binding Evaluator::Compute(const Var& var, const Expr& value, bool is_index) {
  Binding binding{var.header(), {kVoid}};
  const int lanes = var.type().pointers() > 0
                        ? 1
                        : std::max(var.type().lanes(), value.defined() ? value.type().lanes() : 1);
  if (lanes > 1 && var.type().is_unknown()) ThrowUntyped(var);
  if (lanes > 1) binding.lanes = std::make_shared<std::vector<Value>>();
  for (int lane = 0; lane < lanes; ++lane) {
    if (value.defined())
      binding.value = Convert(Evaluate(value, lane, is_index), ValueType(var.type()));
    if (lanes > 1) binding.lanes->push_back(binding.value);
  }
  return binding;
}

std::vector<std::int64_t> Evaluator::Extents(const Name& name, Type type, const Shape& shape) {
  if (!shape || type.bits() == 0) {
    CannotRun(
        fmt::format("the type and shape of {0} are unknown; declare it, as in `{0}: float32[8, 8]`",
                    name.view()));
  }
  std::vector<std::int64_t> extents;
  for (const Expr& extent : *shape) extents.push_back(Index(extent));
  return extents;
}

std::size_t Evaluator::Declare(const Buffer& buffer) {
  const std::vector<std::int64_t> shape = Extents(buffer->name, buffer->type, buffer->shape);
  std::vector<std::int64_t> strides;
  for (const Expr& stride : buffer->strides) strides.push_back(Index(stride));
  const std::size_t storage = memory_.Allocate(buffer, buffer->type, shape, strides);
  const auto first = static_cast<std::int64_t>(memory_.at(storage).CellOf(0));
  Bind({buffer.header(),
        {LaneType(buffer->type).Pointer(), first, 0, storage + 1},
        {},
        shape,
        !strides.empty()});
  return storage;
}

void Evaluator::Declare(const Tensor& view) {
  std::vector<std::int64_t> shape = Extents(view->name, view->type, view->shape);
  CountCells(view->type, shape, view->name);
  const Binding& buffer = Find(view->buffer);
  const bool is_strided = buffer.is_strided && shape == buffer.shape &&
                          view->type.lanes() == view->buffer->type.lanes();
  Bind({view.header(), buffer.value, {}, std::move(shape), is_strided});
}

std::int64_t Evaluator::Index(const Expr& expr, int lane) {
  const Value value = Evaluate(expr, lane, true);
  if (!value.type.is_integer()) CannotRun(PrintBrief(expr) + " is no integer");
  if (value.type == kUInt64 && value.integer < 0)
    throw RunError(RunFault::kOverflow, "an index overflows int64");
  return value.integer;
}

Address Evaluator::Within(std::size_t storage, std::int64_t offset, Type type, const Name& name) {
  const Memory::Storage& target = memory_.at(storage);
  if (type.bits() != target.type.bits()) {
    CannotRun(fmt::format("{} holds {}, and cannot be viewed as {}", target.buffer->name.view(),
                          target.type.ToString(), type.ToString()));
  }
  if (offset < 0 || static_cast<std::size_t>(offset) >= target.cells.size()) {
    throw RunError(RunFault::kOutOfRange,
                   fmt::format("out-of-range access to {} at offset {} of {}",
                               (name.empty() ? target.buffer->name : name).view(), offset,
                               target.cells.size()));
  }
  return {storage, static_cast<std::size_t>(offset), LaneType(type)};
}

Address Evaluator::Locate(const Tensor& tensor, const List<Expr>& indices, int lane) {
  const Node& name = tensor.is_own_view() ? static_cast<const Node&>(tensor->buffer) : tensor;
  // By position, since evaluating an index may move the bindings.
  const std::size_t at = bindings_.PositionOf(Find(name));
  const std::size_t rank = bindings_[at].shape.size();
  std::int64_t offset = 0;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const std::int64_t index = Index(indices[i], lane);
    const std::vector<std::int64_t>& shape = bindings_[at].shape;
    const std::int64_t extent =
        indices.size() == rank ? shape[i]
                               : static_cast<std::int64_t>(CountCells(kBool, shape, tensor->name));
    if (index < 0 || index >= extent) {
      std::vector<std::int64_t> all;
      for (const Expr& each : indices) all.push_back(Index(each, lane));
      throw RunError(
          RunFault::kOutOfRange,
          fmt::format("out-of-range access {}[{}]: its shape is [{}]", tensor->name.view(),
                      fmt::join(all, ", "), fmt::join(bindings_[at].shape, ", ")));
    }
    offset = offset * extent + index;
  }
  const int lanes = tensor->type.lanes();
  const Value& start = bindings_[at].value;
  offset = offset * lanes + lane % lanes;
  offset = bindings_[at].is_strided
               ? static_cast<std::int64_t>(memory_.at(start.storage - 1).CellOf(offset))
               : start.integer + offset;
  return Within(start.storage - 1, offset, tensor->type, tensor->name);
}

Address Evaluator::Locate(const Expr& pointer, const List<Expr>& indices, int lane) {
  const Value base = Evaluate(pointer);
  if (base.storage == 0 || indices.size() != 1) CannotRun("cannot follow " + PrintBrief(pointer));
  const Type type = base.type.Element();
  const Value scaled =
      Operate(Kind::kMul, {kInt64, Index(indices[0], lane)}, {kInt64, type.lanes()}, true);
  const Value offset =
      Operate(Kind::kAdd, scaled, {kInt64, base.integer + lane % type.lanes()}, true);
  return Within(base.storage - 1, offset.integer, type, {});
}

Value Evaluator::Read(const Address& address) {
  return Value::FromBits(address.type, memory_.Read(address.storage, address.offset));
}

void Evaluator::Write(const Stmt& stmt, const Address& address, const Value& value) {
  if (options_.on_store)
    options_.on_store(stmt, memory_.at(address.storage).buffer, address.offset);
  const std::uint64_t bits = Convert(value, address.type).Bits();
  const Type own = LaneType(memory_.at(address.storage).type);
  memory_.Write(address.storage, address.offset,
                own == address.type ? bits : Value::FromBits(own, bits).Bits());
}

Value Evaluator::Evaluate(const Expr& expr, int lane, bool is_index) {
  if (expr.Is<VarNode>()) {
    const Binding& binding = Find(expr);
    const Value& value =
        binding.lanes ? (*binding.lanes)[lane % binding.lanes->size()] : binding.value;
    if (value.type == kVoid)
      throw RunError(RunFault::kUnwrittenRead, "read of unwritten " + NameOf(expr).str());
    return value;
  }
  if (expr.kind() >= Kind::kIntImm && expr.kind() <= Kind::kFloatImm) return Value::Of(expr);
  if (!expr.header()->heavy()) return Compound(expr, lane, is_index);
  const std::pair key(expr.header(), lane * 2 + (is_index ? 1 : 0));
  if (const auto found = remembered_.find(key); found != remembered_.end()) return found->second;
  const std::uint64_t calls = impure_calls_;
  const Value value = WithStack([&] { return Compound(expr, lane, is_index); });
  if (MayRepeat(expr) && calls == impure_calls_) remembered_.emplace(key, value);
  return value;
}

Value Evaluator::Compound(const Expr& expr, int lane, bool is_index) {
  const auto of = [&](const Expr& operand) { return Evaluate(operand, lane, is_index); };
  const auto fold = [&](Kind kind, const List<Expr>& operands) {
    Value total = of(operands[0]);
    for (std::size_t i = 1; i < operands.size(); ++i)
      total = Operate(kind, total, of(operands[i]), is_index);
    return total;
  };
  if (const BinaryOp* op = AsBinary(expr)) {
    const auto extend = [&](const Value& a, const Expr& link) {
      const Expr& b = AsBinary(link)->b;
      if (link.Is<And>() || link.Is<Or>()) return (a.integer != 0) == link.Is<And>() ? of(b) : a;
      return Operate(link.kind(), a, of(b), is_index);
    };
    return IsLink(op->a) ? FoldChain(expr, of, extend) : extend(of(op->a), expr);
  }
  if (expr.type().is_unknown() && (expr.Is<Select>() || expr.Is<Ramp>() || expr.Is<Broadcast>()))
    ThrowUntyped(expr);
  switch (expr.kind()) {
    case Kind::kLoad:
      return Read(Locate(expr.As<Load>()->tensor, expr.As<Load>()->indices, lane));
    case Kind::kMinus: {
      const Value value = of(expr.As<Minus>()->value);
      if (value.type.is_float()) return Convert({kFloat64, 0, -value.real}, value.type);
      return Operate(Kind::kSub, {value.type}, value, is_index);
    }
    case Kind::kNot:
      return {kBool, of(expr.As<Not>()->value).integer == 0 ? 1 : 0};
    case Kind::kCast:
      return Convert(of(expr.As<Cast>()->value), ValueType(expr.type()));
    case Kind::kSelect: {
      const Select& select = *expr.As<Select>();
      return Convert(of(of(select.condition).integer != 0 ? select.true_value : select.false_value),
                     ValueType(expr.type()));
    }
    case Kind::kRamp: {
      const Value base = Evaluate(expr.As<Ramp>()->base, 0, is_index);
      const Value stride = Evaluate(expr.As<Ramp>()->stride, 0, is_index);
      const Value steps = Convert({kInt32, lane}, stride.type);
      return Operate(Kind::kAdd, base, Operate(Kind::kMul, stride, steps, is_index), is_index);
    }
    case Kind::kBroadcast:
      return Evaluate(expr.As<Broadcast>()->value, 0, is_index);
    case Kind::kSum:
      return fold(Kind::kAdd, expr.As<Sum>()->operands);
    case Kind::kProduct:
      return fold(Kind::kMul, expr.As<Product>()->operands);
    case Kind::kCall:
      return Invoke(*expr.As<Call>(), lane, is_index);
    case Kind::kReduce: {
      const Reduce& reduce = *expr.As<Reduce>();
      const Type type = ValueType(expr.type());
      return Fold(reduce, 0,
                  reduce.init.defined() ? Convert(of(reduce.init), type)
                                        : EmptyReduction(CombinerOf(reduce.op), type),
                  lane);
    }
    case Kind::kIndirectLoad:
      return Indirect(*expr.As<IndirectLoad>(), lane);
    case Kind::kConstant: {
      const Constant& constant = *expr.As<Constant>();
      const std::size_t storage =
          memory_.Allocate(Make(BufferNode{"constant"}), constant.type, constant.shape.ToVector());
      for (std::size_t i = 0; i < constant.size(); ++i) {
        memory_.at(storage).cells[i] = {Value::Of(constant.At(i)).Bits(), true};
      }
      return {constant.type.Pointer(), 0, 0, storage + 1};
    }
    case Kind::kTensorOperand:
      return Find(expr.As<TensorOperand>()->tensor->buffer).value;
    case Kind::kBufferOperand:
      return Find(expr.As<BufferOperand>()->buffer).value;
    case Kind::kIntrinsicOp: {
      const IntrinsicOp& op = *expr.As<IntrinsicOp>();
      if (op.operands.size() != 1 || op.kind > IntrinsicKind::kBufferGetDataConstHandle) break;
      if (op.kind != IntrinsicKind::kGetAddr) return of(op.operands[0]);
      const auto* load = op.operands[0].As<Load>();
      if (load == nullptr) break;
      const Address address = Locate(load->tensor, load->indices, 0);
      return {address.type.Pointer(), static_cast<std::int64_t>(address.offset), 0,
              address.storage + 1};
    }
    default:
      break;
  }
  CannotRun(PrintBrief(expr) + " has no meaning outside its runtime");
}

Value Evaluator::Indirect(const IndirectLoad& load, int lane) {
  const Type base = load.pointer.type();
  const auto* constant = load.pointer.As<Constant>();
  if (constant == nullptr && (base.pointers() > 0 || base.lanes() == 1)) {
    return Read(Locate(load.pointer, load.indices, lane));
  }
  const bool by_axis = constant != nullptr && load.indices.size() == constant->shape.size();
  if (!by_axis && load.indices.size() != 1)
    CannotRun("wrong number of indices on " + PrintBrief(load.pointer));
  std::int64_t offset = 0;
  for (std::size_t i = 0; i < load.indices.size(); ++i) {
    const std::int64_t extent = by_axis               ? constant->shape[i]
                                : constant != nullptr ? static_cast<std::int64_t>(constant->size())
                                                      : base.lanes();
    const std::int64_t index = Index(load.indices[i], lane);
    if (index < 0 || index >= extent) {
      throw RunError(RunFault::kOutOfRange,
                     fmt::format("out-of-range index {} on {}", index, PrintBrief(load.pointer)));
    }
    offset = offset * extent + index;
  }
  return constant != nullptr ? Value::Of(constant->At(offset))
                             : Evaluate(load.pointer, static_cast<int>(offset));
}

Type Evaluator::TypeOfCounter(const Var& var, const Expr& first, const Expr& second) {
  const Type type = CounterType(var, first.type(), second.type());
  if (type.is_unknown()) {
    CannotRun(fmt::format("the type of {0} is unknown; declare it, as in `{0}: int32`",
                          var->name.view()));
  }
  return LaneType(type);
}

Value Evaluator::Fold(const Reduce& reduce, std::size_t axis, Value total, int lane) {
  if (axis == reduce.axes.size()) {
    // Every term is evaluated, so `and` and `or` are the least and the greatest.
    const Kind kind = CombinerOf(reduce.op);
    return Operate(kind == Kind::kAnd  ? Kind::kMin
                   : kind == Kind::kOr ? Kind::kMax
                                       : kind,
                   total, Evaluate(reduce.body, lane), false);
  }
  const Axis& over = reduce.axes[axis];
  if (!over.info.begin.defined() || !over.info.end.defined()) {
    CannotRun(fmt::format("the reduction axis {} has no bounds", over.var->name.view()));
  }
  const Type type = TypeOfCounter(over.var, over.info.begin, over.info.end);
  const std::int64_t end = Index(over.info.end);
  for (std::int64_t i = Index(over.info.begin); i < end; ++i) {
    Bind({over.var.header(), Convert({kInt64, i}, type)});
    total = WithStack([&] { return Fold(reduce, axis + 1, total, lane); });
    bindings_.Pop();
    Step();
  }
  return total;
}

Value Evaluator::Invoke(const Call& call, int lane, bool is_index) {
  std::vector<Value> arguments;
  for (const Expr& argument : call.read_args) {
    if (!argument.Is<StringImm>()) arguments.push_back(Evaluate(argument, lane, is_index));
  }
  if (BuiltinArity(call.name) == arguments.size()) {
    const Value result = CallMaths(call.name.view(), arguments);
    return call.type.bits() > 0 ? Convert(result, LaneType(call.type)) : result;
  }
  if (call.effect != Effect::kPure) ++impure_calls_;
  if (IsBuiltinCallee(call.name)) {
    const std::uint64_t bits = random_();
    if (call.type.is_integer())
      return Convert({kInt64, static_cast<std::int64_t>(bits >> 33)}, LaneType(call.type));
    return Convert({kFloat32, 0, static_cast<double>(bits >> 40) * 0x1p-24}, ValueType(call.type));
  }
  if (!options_.call || !call.write_args.empty()) {
    CannotRun(fmt::format("the callee {} is unknown", call.name.view()));
  }
  std::vector<Expr> literals;
  auto next = arguments.begin();
  for (const Expr& argument : call.read_args) {
    literals.push_back(argument.Is<StringImm>() ? argument : (next++)->ToLiteral());
  }
  const Expr result = options_.call(call, literals);
  return result.defined() ? Convert(Value::Of(result), ValueType(call.type)) : Value{kVoid};
}

}  // namespace cinn_ir::detail
