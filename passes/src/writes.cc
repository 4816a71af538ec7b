#include "writes.h"

#include <algorithm>

namespace cinn_ir::passes {
namespace {

/// More stores than this to one buffer between two loads end reuse, which keeps the pass linear.
constexpr int kMostStores = 256;

Interval RangeOf(const Expr& index, const Simplifier& known) {
  if (const auto* literal = index.As<IntImm>()) return {literal->value, literal->value};
  return IsIndexLike(index) && !index.header()->heavy() ? known.Bounds(index) : Interval{};
}

/// Whether unequal indices name different cells, wherever in the function the two stand.
bool HasFixedLayout(const Tensor& tensor) {
  if (!tensor->buffer->strides.empty()) return false;
  const auto is_literal = [](const Expr& extent) { return extent.Is<IntImm>(); };
  const Shape& shape = tensor->shape;
  return tensor.is_own_view() ||
         (shape && (shape->size() == 1 || std::all_of(shape->begin(), shape->end(), is_literal)));
}

}  // namespace

Body BodyOf(const Node& unit) {
  return unit.Is<FuncNode>() ? unit.As<FuncNode>()->body : Body(Downcast<Stmt>(unit));
}

void ForEachBody(const Stmt& stmt, FunctionRef<void(const Stmt&)> visit) {
  if (const auto* loop = stmt.As<For>()) return visit(loop->body);
  if (const auto* loop = stmt.As<PolyFor>()) return visit(loop->body);
  if (const auto* realize = stmt.As<ScheduleBlockRealize>()) return visit(realize->block->body);
  if (const auto* alloc = stmt.As<Alloc>()) return visit(alloc->body);
  if (const auto* branch = stmt.As<IfThenElse>()) {
    visit(branch->then_case);
    visit(branch->else_case);
  }
}

Writes::Writes(const Node& unit, const Survey& survey, const CseOptions& options)
    : survey_(survey), options_(options), stmts_(1) {
  Facts facts(survey);
  Walk(BodyOf(unit), facts);
}

Effect Writes::EffectOf(const Call& call) const {
  if (!call.write_args.empty() || IsBarrier(Node::Share(detail::HeaderOf(call)))) {
    return Effect::kSideEffects;
  }
  if (options_.effects.empty()) return call.effect;
  const auto declared = options_.effects.find(call.name.str());
  return declared == options_.effects.end() ? call.effect : declared->second;
}

bool Writes::MayWrite(const Node& expr) const {
  return AnyNode(Downcast<Expr>(expr), [&](const Node& node) {
    if (const auto* call = node.As<Call>()) return EffectOf(*call) == Effect::kSideEffects;
    if (!node.Is<IntrinsicOp>() && !node.Is<PrimitiveNode>()) return false;
    Effects own;
    own.AddOwn(node);
    return own.writes_anything;
  });
}

void Writes::Walk(const Stmt& stmt, Facts& facts) {
  const auto at = static_cast<Position>(stmts_.size());
  Entry entry{.first_index = static_cast<std::uint32_t>(indices_.size()),
              .store = stmt.As<Store>()};
  if (survey_.has_calls()) {
    ForEachChild(stmt, [&](const Node& child, Role role) {
      entry.writes_midway |= role == Role::kValue && IsExpr(child.kind()) && MayWrite(child);
    });
  }
  // Each thread sees its own copy of a scoped buffer, so no load is reused across a launch.
  const bool launches = (stmt.Is<For>() && stmt.As<For>()->kind == ForKind::kBound) ||
                        (stmt.Is<PolyFor>() && stmt.As<PolyFor>()->kind == ForKind::kBound);
  const bool anywhere = entry.writes_midway || launches || stmt.Is<IndirectStore>();
  const Buffer* target = entry.store != nullptr ? &entry.store->tensor->buffer
                         : stmt.Is<Alloc>()     ? &stmt.As<Alloc>()->buffer
                         : stmt.Is<Free>()      ? &stmt.As<Free>()->buffer
                                                : nullptr;
  if (anywhere) anywhere_.push_back(at);
  if (target != nullptr) by_buffer_[target->header()].push_back(at);
  if (anywhere || target != nullptr) all_.push_back(at);
  stmts_.push_back(entry);
  if (entry.store != nullptr) {
    for (const Expr& index : entry.store->indices) {
      indices_.push_back({RangeOf(index, facts.known()), {}});
    }
  } else if (const auto* let = stmt.As<Let>()) {
    facts.Hide(let->var);
  } else {
    const Simplifier::Scope scope(facts.known());
    const auto walk = [&](const Stmt& inner) { WithStack([&] { Walk(inner, facts); }); };
    if (const auto* block = stmt.As<Block>()) {
      for (const Stmt& inner : block->stmts) walk(inner);
    } else {
      facts.Enter(stmt);
      ForEachBody(stmt, walk);
    }
  }
  stmts_[at].end = static_cast<Position>(stmts_.size() - 1);
}

void Writes::SetOffsets(Position at, std::span<const Offset> offsets) {
  stmts_[at].has_offsets = true;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    indices_[stmts_[at].first_index + i].offset = offsets[i];
  }
}

bool Writes::Any(const std::vector<Position>& sorted, Position from, Position to) {
  const auto first = std::lower_bound(sorted.begin(), sorted.end(), from);
  return first != sorted.end() && *first < to;
}

bool Writes::IsApart(const Entry& write, const Load& load, std::span<const Offset> offsets,
                     const Simplifier& known) const {
  if (write.store == nullptr || !write.store->tensor.SameAs(load.tensor) ||
      write.store->indices.size() != offsets.size() || !HasFixedLayout(load.tensor)) {
    return false;
  }
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    const Index& index = indices_[write.first_index + i];
    if (write.has_offsets && index.offset.base == offsets[i].base) {
      if (index.offset.constant != offsets[i].constant) return true;
      continue;
    }
    const Interval read = RangeOf(load.indices[i], known);
    if (read.max < index.range.min || index.range.max < read.min) return true;
  }
  return false;
}

bool Writes::MayChange(const Load& load, std::span<const Offset> offsets, const Simplifier& known,
                       Position from, Position to) const {
  if (Any(anywhere_, from, to)) return true;
  const auto found = by_buffer_.find(load.tensor->buffer.header());
  if (found == by_buffer_.end()) return false;
  const std::vector<Position>& writes = found->second;
  int count = 0;
  for (auto at = std::lower_bound(writes.begin(), writes.end(), from);
       at != writes.end() && *at < to; ++at) {
    if (++count > kMostStores || !IsApart(stmts_[*at], load, offsets, known)) return true;
  }
  return false;
}

}  // namespace cinn_ir::passes
