#include "leaves.h"

#include <cinn_ir/traverse.h>

#include <algorithm>

#include "names.h"

namespace cinn_ir::scheduling {
namespace {

/// A heavier block is read as any other statement, by walks that mind depth and sharing.
constexpr std::uint32_t kHeaviestLeaf = 256;

bool DescribeInside(const Node& node, bool is_evaluated, Leaf& leaf);

/// Returns whether `node` is free of loop variables.
[[gnu::always_inline]] inline bool Describe(const Node& node, bool is_evaluated, Leaf& leaf) {
  if (const auto* var = node.As<VarNode>()) {
    leaf.variables.push_back(var->name.header());
    return !IsLoopVar(node);
  }
  return IsLeaf(node.kind()) || DescribeInside(node, is_evaluated, leaf);
}

template <class LoadOrStore>
bool DescribeElement(const LoadOrStore& access, bool is_evaluated, Leaf& leaf) {
  for (const Expr& index : access.indices) {
    if (!Describe(index, is_evaluated, leaf)) return false;
  }
  return !access.tensor.header()->Has(detail::Header::kOpen) ||
         DescribeInside(access.tensor, false, leaf);
}

bool DescribeInside(const Node& node, bool is_evaluated, Leaf& leaf) {
  if (const BinaryOp* op = AsBinary(node))
    return Describe(op->a, is_evaluated, leaf) && Describe(op->b, is_evaluated, leaf);
  const bool is_entity = IsEntity(node.kind());
  if (is_entity && !node.header()->Has(detail::Header::kOpen)) return true;
  if (is_evaluated) leaf.effects.AddOwn(node);
  if (const auto* load = node.As<Load>()) return DescribeElement(*load, is_evaluated, leaf);
  bool is_free = true;
  ForEachChild(node, [&](const Node& child, Role role) {
    is_free &= Describe(child, is_evaluated && !is_entity && role == Role::kValue, leaf);
  });
  return is_free;
}

/// The same for `leaf.block`, whose body is `stmt`.
bool DescribeBlock(const Stmt& stmt, Leaf& leaf) {
  const ScheduleBlock& block = *leaf.block;
  if (!block.reads.empty() || !block.writes.empty() || !block.attrs.empty())
    return Describe(leaf.block, true, leaf);
  for (const Axis& axis : block.axes) {
    if (!Describe(axis.var, false, leaf) ||
        (axis.info.begin.defined() && !Describe(axis.info.begin, true, leaf)) ||
        (axis.info.end.defined() && !Describe(axis.info.end, true, leaf))) {
      return false;
    }
  }
  leaf.effects.AddOwn(stmt);
  const Store& store = *stmt.As<Store>();
  return DescribeElement(store, true, leaf) && Describe(store.value, true, leaf);
}

const detail::Header* KeyOf(const std::shared_ptr<const Leaf>& leaf) {
  return leaf->block.header();
}

}  // namespace

const std::shared_ptr<const Leaf>* Leaves::Entry(const Node& block) const {
  const auto found = std::partition_point(leaves_.begin(), leaves_.end(), [&](const auto& leaf) {
    return std::less()(KeyOf(leaf), block.header());
  });
  return found != leaves_.end() && KeyOf(*found) == block.header() ? &*found : nullptr;
}

const Leaf* Leaves::Find(const Node& block) const {
  const std::shared_ptr<const Leaf>* entry = Entry(block);
  return entry != nullptr ? entry->get() : nullptr;
}

const Leaf* Leaves::Add(const Ref<ScheduleBlock>& block, const Leaves& earlier) {
  if (leaves_.empty()) leaves_.reserve(4);
  if (const auto* known = earlier.Entry(block)) return leaves_.emplace_back(*known).get();
  const auto& stmts = block->body->stmts;
  if (stmts.size() != 1 || !stmts[0].Is<Store>() || block.header()->weight > kHeaviestLeaf)
    return nullptr;
  const std::shared_ptr<Leaf> leaf = MakePooled<Leaf>();
  leaf->block = block;
  leaf->variables.reserve(32);
  return DescribeBlock(stmts[0], *leaf) ? leaves_.emplace_back(leaf).get() : nullptr;
}

void Leaves::Sort() {
  if (leaves_.size() < 2) return;
  std::sort(leaves_.begin(), leaves_.end(),
            [](const auto& a, const auto& b) { return std::less()(KeyOf(a), KeyOf(b)); });
}

}  // namespace cinn_ir::scheduling
