#include "type_check.h"

#include <cinn_ir/callee.h>
#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/escape.h>
#include <fmt/core.h>

#include <set>

#include "typing.h"

namespace cinn_ir::detail {
namespace {

/// Nothing is known of such a type, so every use of it passes.
bool IsOpaque(Type type) { return type.is_unknown() || (type.is_named() && type.pointers() == 0); }

/// 0 unless the type and every extent are known.
double SizeInBits(Type type, const Shape& shape) {
  if (!shape) return 0;
  double bits = static_cast<double>(type.bits()) * type.lanes();
  for (const Expr& extent : *shape)
    bits *= extent.Is<IntImm>() ? static_cast<double>(extent.As<IntImm>()->value) : 0;
  return bits;
}

class TypeCheck {
 public:
  explicit TypeCheck(Kind kind) : kind_(kind) {}

  std::optional<std::string> problem() && { return std::move(problem_); }

  void Check(const BinaryOp& node) {
    if (kind_ == Kind::kAnd || kind_ == Kind::kOr) {
      Bool(node.a, "an operand");
      Bool(node.b, "an operand");
    } else if (kind_ != Kind::kEQ && kind_ != Kind::kNE) {
      Number(node.a);
      Number(node.b);
    }
    Meet(node.a.type(), node.b.type());
  }
  void Check(const Minus& node) { Number(node.value); }
  void Check(const Not& node) { Bool(node.value, "the operand"); }
  void Check(const Cast& node) {
    const Type from = node.value.type();
    const bool both_values = from.bits() > 0 && node.type.bits() > 0;
    const bool is_address = from == kHandle || from.pointers() > 0;
    if (from == kVoid || (is_address && node.type.is_float()) ||
        (both_values && from.lanes() != node.type.lanes())) {
      Fail("cannot cast {} to {}", from.ToString(), node.type.ToString());
    }
  }
  void Check(const Select& node) {
    Bool(node.condition, "the condition");
    Meet(node.true_value.type(), node.false_value.type());
    const int lanes = node.condition.type().lanes();
    if (lanes > 1 && !IsOpaque(node.true_value.type()) && lanes != node.true_value.type().lanes()) {
      Fail("a condition of {} lanes cannot select {}", lanes, node.true_value.type().ToString());
    }
  }
  void Check(const Ramp& node) {
    Number(node.base);
    Single(node.base, "the base");
    Meet(node.base.type(), node.stride.type());
  }
  void Check(const Broadcast& node) { Single(node.value, "the value"); }
  void Check(const Sum& node) { Operands(node.operands); }
  void Check(const Product& node) { Operands(node.operands); }
  void Check(const Load& node) { Access(node.tensor, node.indices); }
  void Check(const IndirectLoad& node) { Indirect(node.pointer, node.indices); }
  void Check(const Call& node) {
    if (const std::optional<std::size_t> arity = BuiltinArity(node.name)) {
      if (*arity != node.read_args.size()) {
        Fail("{} takes {} argument{}, not {}", node.name.view(), *arity, *arity == 1 ? "" : "s",
             node.read_args.size());
      }
      for (const Expr& arg : node.read_args) Meet(node.read_args.front().type(), arg.type());
    }
  }
  void Check(const Reduce& node) {
    if (node.op == ReduceOp::kAll || node.op == ReduceOp::kAny) {
      Bool(node.body, "the body");
    } else {
      Number(node.body);
    }
    if (node.init.defined()) Meet(node.init.type(), node.body.type());
    Axes(node.axes);
  }
  void Check(const Store& node) {
    Access(node.tensor, node.indices);
    Assignable(AccessType(node.tensor->type, node.indices), node.value, node.tensor->name);
  }
  void Check(const IndirectStore& node) {
    Indirect(node.pointer, node.indices);
    Assignable(AccessType(node.pointer.type().Element(), node.indices), node.value, {});
  }
  void Check(const Let& node) {
    if (node.value.defined()) Assignable(node.var.type(), node.value, node.var->name);
    Bounds(node.info);
  }
  void Check(const IfThenElse& node) { Condition(node.condition); }
  void Check(const Alloc& node) {
    for (const Expr& extent : node.extents) Index(extent, "an extent");
    if (node.condition.defined()) Condition(node.condition);
  }
  void Check(const For& node) {
    Counter(node.var, node.begin, node.end);
    if (node.kind == ForKind::kVectorized && node.vector_factor < 1)
      Fail("a vector factor cannot be {}", node.vector_factor);
  }
  void Check(const PolyFor& node) {
    Counter(node.var, node.init, node.step);
    Condition(node.condition);
  }
  void Check(const ScheduleBlock& node) { Axes(node.axes); }
  void Check(const ScheduleBlockRealize& node) {
    for (std::size_t i = 0; i < node.values.size(); ++i) {
      const Var& var = node.block->axes[i].var;
      Assignable(var.type(), node.values[i], var->name);
    }
  }
  void Check(const BufferNode& node) {
    Extents(node.shape);
    for (const Expr& stride : node.strides) Index(stride, "a stride");
    if (node.offset.defined()) Index(node.offset, "the offset");
    if (node.shape && !node.strides.empty() && node.shape->size() != node.strides.size()) {
      Fail("{} has rank {}, but {} strides", Excerpt(node.name.view()), node.shape->size(),
           node.strides.size());
    }
  }
  void Check(const TensorNode& node) {
    Extents(node.shape);
    const double bits = SizeInBits(node.type, node.shape);
    const double room = SizeInBits(node.buffer->type, node.buffer->shape);
    if (room > 0 && bits > room && node.buffer->strides.empty())
      Fail("{} is larger than the buffer {} that it views", Excerpt(node.name.view()),
           Excerpt(node.buffer->name.view()));
  }
  void Check(const ModuleNode& node) {
    // A file of dumps has no name, and may well hold several states of one function.
    std::set<const Header*> names;
    for (const LoweredFunc& func : node.functions) {
      if (!names.insert(func->name.header()).second && !node.name.empty())
        Fail("function {} is defined twice", Excerpt(func->name.view()));
    }
  }
  void Check(const FuncNode& node) {
    for (const Argument& arg : node.args) Bounds(arg.info);
  }
  /// Any other node accepts children of every type.
  template <class T>
  void Check(const T& /*node*/) {}

 private:
  template <class... Args>
  void Fail(fmt::format_string<const Args&...> format, const Args&... args) {
    if (!problem_) problem_ = fmt::format(format, args...);
  }

  void Expect(bool holds, const Expr& expr, std::string_view what, std::string_view wanted) {
    if (holds || IsOpaque(expr.type())) return;
    Fail("{} of this {} is {}, but must be {}", what, KindName(kind_), expr.type().ToString(),
         wanted);
  }
  void Bool(const Expr& expr, std::string_view what) {
    Expect(expr.type().is_bool(), expr, what, "bool");
  }
  void Number(const Expr& expr) { Expect(expr.type().is_number(), expr, "an operand", "a number"); }
  void Single(const Expr& expr, std::string_view what) {
    Expect(expr.type().lanes() == 1, expr, what, "a scalar");
  }
  void Index(const Expr& expr, std::string_view what) {
    Expect(expr.type().is_integer() && expr.type().lanes() == 1, expr, what, "an integer");
  }
  void Condition(const Expr& expr) {
    Bool(expr, "the condition");
    Single(expr, "the condition");
  }

  void Meet(Type a, Type b) {
    if (IsOpaque(a) || IsOpaque(b) || CommonType(a, b)) return;
    Fail("this {} mixes {} and {}; cast one of them", KindName(kind_), a.ToString(), b.ToString());
  }
  void Operands(const List<Expr>& operands) {
    if (operands.empty()) Fail("a {} needs an operand", KindName(kind_));
    Type type = kUnknownType;
    for (const Expr& operand : operands) {
      Number(operand);
      Meet(type, operand.type());
      type = IsOpaque(type) ? operand.type() : CommonType(type, operand.type()).value_or(type);
    }
  }

  void Assignable(Type target, const Expr& value, const Name& name) {
    const Type type = value.type();
    if (type == target || IsOpaque(target) || IsOpaque(type)) return;
    if (CommonType(target, type) == target.WithConst(false)) return;
    Fail("{} holds {}, but is given {}", name.empty() ? "this pointer" : Excerpt(name.view()),
         target.ToString(), type.ToString());
  }

  void Indices(const List<Expr>& indices) {
    int lanes = 1;
    for (const Expr& index : indices) {
      const Type type = index.type();
      Expect(type.is_integer(), index, "an index", "an integer");
      if (type.lanes() == 1) continue;
      if (lanes != 1 && lanes != type.lanes())
        Fail("these indices have {} and {} lanes", lanes, type.lanes());
      lanes = type.lanes();
    }
  }
  void Access(const Tensor& tensor, const List<Expr>& indices) {
    Indices(indices);
    if (tensor->shape && tensor->shape->size() != indices.size() && indices.size() != 1) {
      Fail("{} has rank {}, but is given {} indices", Excerpt(tensor->name.view()),
           tensor->shape->size(), indices.size());
    }
  }
  void Indirect(const Expr& pointer, const List<Expr>& indices) {
    Expect(pointer.type().pointers() > 0 || pointer.type().lanes() > 1, pointer, "the base",
           "a pointer or a vector");
    Indices(indices);
  }

  void Counter(const Var& var, const Expr& first, const Expr& second) {
    Index(first, "a bound");
    Index(second, "a bound");
    Index(var, "the variable");
    Assignable(var.type(), first, var->name);
    Assignable(var.type(), second, var->name);
  }
  void Bounds(const VarInfo& info) {
    if (info.begin.defined()) Number(info.begin);
    if (info.end.defined()) Number(info.end);
  }
  void Axes(const List<Axis>& axes) {
    for (const Axis& axis : axes) {
      Index(axis.var, "an axis");
      if (axis.info.begin.defined()) Index(axis.info.begin, "a bound");
      if (axis.info.end.defined()) Index(axis.info.end, "a bound");
    }
  }
  void Extents(const Shape& shape) {
    if (!shape) return;
    for (const Expr& extent : *shape) {
      Index(extent, "an extent");
      const auto* literal = extent.As<IntImm>();
      if (literal != nullptr && literal->value < 0) Fail("an extent cannot be {}", literal->value);
    }
  }

  Kind kind_;
  std::optional<std::string> problem_;
};

}  // namespace

std::optional<std::string> TypeProblem(const Node& node) {
  TypeCheck check(node.kind());
  Dispatch(node.header(), [&](const auto& fields) { check.Check(fields); });
  return std::move(check).problem();
}

}  // namespace cinn_ir::detail
