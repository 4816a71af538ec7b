#include <cinn_ir/callee.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>
#include <fmt/core.h>

#include <algorithm>

#include "extractor.h"

namespace cinn_ir::proving {
namespace {

bool IsVector(const Node& node) {
  return node.Is<Ramp>() || node.Is<Broadcast>() || node.header()->type.lanes() > 1;
}

}  // namespace

Type Extractor::Meet(Type a, Type b) {
  if (a.is_unknown() && b.is_float()) return b;
  if (b.is_unknown() && a.is_float()) return a;
  return CommonType(a, b).value_or(kUnknownType);
}

Type Extractor::DeclaredType(const Expr& expr) {
  if (!expr.type().is_unknown()) return LaneOf(expr.type());
  if (!expr.header()->heavy()) return InferredType(expr);
  if (const auto found = draft_->types.find(expr.header()); found != draft_->types.end())
    return found->second;
  const Type type = WithStack([&] { return InferredType(expr); });
  return draft_->types[expr.header()] = type;
}

Type Extractor::InferredType(const Expr& expr) {
  if (const auto* load = expr.As<Load>())
    return LaneOf(model_.arrays[ViewOf(load->tensor).array].type);
  if (expr.Is<VarNode>()) {
    const Binding& binding = Find(expr);
    return binding.array != kNone ? LaneOf(model_.arrays[binding.array].type) : binding.value.type;
  }
  if (const auto* select = expr.As<Select>())
    return Meet(DeclaredType(select->true_value), DeclaredType(select->false_value));
  if (const auto* load = expr.As<IndirectLoad>()) return DeclaredType(load->pointer);
  const auto* call = expr.As<Call>();
  if (expr.Is<Reduce>() || expr.Is<Cast>() || (call != nullptr && !BuiltinArity(call->name)))
    return kUnknownType;
  std::optional<Type> type;
  ForEachChild(expr, [&](const Node& child, Role role) {
    if (role != Role::kValue || !IsExpr(child.kind())) return;
    const Type own = DeclaredType(Downcast<Expr>(child));
    type = Meet(type.value_or(own), own);
  });
  return type.value_or(kUnknownType);
}

Type Extractor::TypeOfCounter(const Var& var, Type first, Type second) {
  const Type type = CounterType(var, first, second);
  if (type.is_unknown() && !first.is_unknown() && !second.is_unknown()) {
    throw Undecided(fmt::format("{0} counts between {1} and {2}; declare it, as in `{0}: int32`",
                                var->name.view(), first.ToString(), second.ToString()));
  }
  return LaneOf(type);
}

bool Extractor::MayWiden(const Operand& value) {
  const bool is_exact = value.index.defined() && (value.type == kInt32 || value.type == kInt64);
  return value.type.is_integer() && !is_exact;
}

Extractor::Operand Extractor::Stored(const Operand& value, Array& array) {
  if (array.likely_type.is_unknown()) array.likely_type = value.type;
  if (array.is_untyped) {
    LearnType(array, value);
    return value;
  }
  // Only an integer widens, and one of an unknown type may.
  const Type type = LaneOf(array.type);
  Suggest(value, type);
  return value.type.is_unknown() && !type.is_integer() ? value : Convert(value, type, Mode::kData);
}

void Extractor::LearnType(Array& array, const Operand& value) const {
  const Type stored = value.type;
  const auto doubt = [&](Type other, std::string_view where) {
    throw Undecided(fmt::format("{} has no type and is given {}, but is {} {}; {}", array.name,
                                stored.ToString(), other.ToString(), where, HintToDeclare(array)));
  };
  // It may be the other side's buffer or a new one, and the two would hold different values.
  const Type namesake = signature_.TypeOfTemporary(array.name);
  if (!stored.is_unknown() && !namesake.is_unknown() && stored != namesake)
    doubt(namesake, "on the other side");
  if (array.type.is_unknown()) {
    if (array.some_stored.is_unknown()) array.some_stored = stored;
    if (!stored.is_unknown() && stored != array.some_stored)
      doubt(array.some_stored, "by an earlier store");
    // Among untyped inputs, the literal that starts a sum says little of what is added to it.
    const bool tells = signature_.has_typed_arrays || !value.index.defined();
    if (tells && array.writers.empty()) array.type = stored;
  } else if (stored != array.type && !(stored.is_unknown() && array.type.is_float())) {
    doubt(array.type, "by an earlier store");
  }
}

bool Extractor::CountsInIntegers(const Expr& condition) {
  if (condition.header()->heavy()) return true;
  if (IsLeaf(condition.kind()) || condition.Is<Load>()) return false;
  const auto counts = [&](const Node& node) {
    const bool is_arithmetic = node.kind() <= Kind::kFloorMod || node.Is<Minus>() ||
                               node.Is<Sum>() || node.Is<Product>() || node.Is<Ramp>();
    return is_arithmetic && DeclaredType(Downcast<Expr>(node)).is_integer();
  };
  const BinaryOp* op = AsBinary(condition);
  if (op == nullptr) return AnyNode(condition, counts);
  return counts(condition) || CountsInIntegers(op->a) || CountsInIntegers(op->b);
}

void Extractor::RequireKnownLanes(const Expr& expr) const {
  if (draft_->in_vector || !IsVector(expr)) return;
  Beyond(fmt::format("the vector {}, where no vector type is declared", PrintBrief(expr)));
}

void Extractor::RequireKnownLanes(const Tensor& tensor, const List<Expr>& indices) const {
  if (!tensor->type.is_unknown()) return;
  const auto has_lanes = [](const Expr& index) {
    return index.type().is_unknown() ? AnyNode(index, [](const Node& x) { return IsVector(x); })
                                     : IsVector(index);
  };
  const Array& array = model_.arrays[ViewOf(tensor).array];
  if (array.type.lanes() > 1 || (draft_->in_vector && std::ranges::none_of(indices, has_lanes))) {
    throw Undecided(fmt::format("{} may hold vectors; {}", array.name, HintToDeclare(array)));
  }
}

}  // namespace cinn_ir::proving
