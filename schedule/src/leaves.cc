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
inline bool Describe(const Node& node, bool is_evaluated, Leaf& leaf) {
  if (const auto* var = node.As<VarNode>()) {
    leaf.variables.push_back(var->name.header());
    return !IsLoopVar(node);
  }
  return IsLeaf(node.kind()) || DescribeInside(node, is_evaluated, leaf);
}

bool DescribeInside(const Node& node, bool is_evaluated, Leaf& leaf) {
  if (const BinaryOp* op = AsBinary(node))
    return Describe(op->a, is_evaluated, leaf) && Describe(op->b, is_evaluated, leaf);
  const bool is_entity = IsEntity(node.kind());
  if (is_entity && !node.header()->Has(detail::Header::kOpen)) return true;
  if (is_evaluated) leaf.effects.AddOwn(node);
  if (const auto* load = node.As<Load>()) {
    return Describe(load->tensor, false, leaf) &&
           std::all_of(load->indices.begin(), load->indices.end(),
                       [&](const Expr& index) { return Describe(index, is_evaluated, leaf); });
  }
  bool is_free = true;
  ForEachChild(node, [&](const Node& child, Role role) {
    is_free &= Describe(child, is_evaluated && !is_entity && role == Role::kValue, leaf);
  });
  return is_free;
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
  return Describe(block, true, *leaf) ? leaves_.emplace_back(leaf).get() : nullptr;
}

void Leaves::Sort() {
  std::sort(leaves_.begin(), leaves_.end(),
            [](const auto& a, const auto& b) { return std::less()(KeyOf(a), KeyOf(b)); });
}

}  // namespace cinn_ir::scheduling
