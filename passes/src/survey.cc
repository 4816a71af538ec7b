#include "survey.h"

namespace cinn_ir::passes {

void Survey::MarkMutable(const Expr& target) {
  if (target.Is<VarNode>()) mutable_.insert(target.header());
  if (const auto* lane = target.As<IndirectLoad>()) MarkMutable(lane->pointer);
}

Survey::Survey(const Node& unit) : unit_(unit) { WalkInside(&unit); }

[[gnu::always_inline]] inline void Survey::Walk(const Node& node) {
  if (const auto* var = node.As<VarNode>()) return names_.Touch(var->name.header());
  if (!IsLeaf(node.kind())) WalkInside(&node);
}

void Survey::NoteEntity(const Node& entity) {
  if (names_.Find(entity.header()) != 0) return;
  if (entity.header()->Has(detail::Header::kOwnView))
    return NoteEntity(entity.As<TensorNode>()->buffer);
  names_.Touch(entity.header());
  names_.Touch(NameOf(entity).header());
  WithStack([&] { ForEachChild(entity, [&](const Node& child, Role /*role*/) { Walk(child); }); });
}

void Survey::WalkInside(const Node* node) {
  // It goes down the heavier side of an operator in a loop, so a chain needs no stack.
  for (;; ++size_) {
    if (detail::MayRepeat(*node) && !seen_.insert(node->header()).second) return;
    const BinaryOp* op = AsBinary(*node);
    if (op == nullptr) break;
    const bool is_left = op->a.header()->weight >= op->b.header()->weight;
    Walk(is_left ? op->b : op->a);
    node = is_left ? &op->a : &op->b;
    if (IsLeaf(node->kind())) {
      ++size_;
      return Walk(*node);
    }
  }
  if (IsEntity(node->kind())) return NoteEntity(*node);
  ++size_;
  if (const auto* load = node->As<Load>(); load != nullptr && !node->header()->heavy()) {
    if (names_.Find(load->tensor.header()) == 0) NoteEntity(load->tensor);
    for (const Expr& index : load->indices) Walk(index);
    return;
  }
  statements_ += IsStmt(node->kind()) ? 1 : 0;
  if (const auto* loop = node->As<For>(); loop != nullptr && loop->attrs.empty()) {
    Walk(loop->var);
    Walk(loop->begin);
    Walk(loop->end);
    return WithStack([&] { WalkInside(&loop->body); });
  }
  if (node->kind() < Kind::kBlock || node->Is<Let>() || node->Is<IndirectStore>()) NoteOwn(*node);
  WithStack([&] { ForEachChild(*node, [&](const Node& child, Role /*role*/) { Walk(child); }); });
}

void Survey::NoteOwn(const Node& node) {
  if (const auto* let = node.As<Let>(); let != nullptr && !let->value.defined()) {
    MarkMutable(let->var);
  } else if (const auto* store = node.As<IndirectStore>()) {
    if (store->pointer.type().pointers() == 0) MarkMutable(store->pointer);
  } else if (const auto* call = node.As<Call>()) {
    for (const Expr& target : call->write_args) MarkMutable(target);
  } else if (const auto* intrinsic = node.As<IntrinsicOp>()) {
    for (const Expr& target : intrinsic->operands) MarkMutable(target);
  }
  has_calls_ |= node.Is<Call>() || (node.kind() >= Kind::kIntrinsicOp && IsExpr(node.kind()));
  has_reductions_ |= node.Is<Reduce>();
}

bool Survey::MentionsMutable(const Expr& expr) const {
  return !mutable_.empty() && AnyNode(expr, [&](const Node& node) { return IsMutable(node); });
}

bool Survey::HasReduction(const Expr& expr) {
  if (expr.header()->heavy()) asked_.push_back(expr);
  return AnyPart(expr, holds_reduction_, [](const Node& node) { return node.Is<Reduce>(); });
}

Name Survey::Fresh(std::string_view stem) {
  for (;;) {
    Name name(std::string(stem) + std::to_string(next_++));
    names_.Grow();
    if (names_.Find(name.header()) == 0) return name;
  }
}

}  // namespace cinn_ir::passes
