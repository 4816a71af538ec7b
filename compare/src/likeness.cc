#include "likeness.h"

#include <cinn_ir/detail/mix.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>

#include <algorithm>

namespace cinn_ir::detail {

std::optional<Wrapper> AsWrapper(const Stmt& stmt) {
  constexpr Step kBody = Step::Field("body");
  constexpr Step kStmts = Step::Field("stmts");
  if (const auto* block = stmt.As<Block>()) return Wrapper{&block->stmts, {kStmts}, {}};
  if (const auto* loop = stmt.As<For>())
    return Wrapper{&loop->body->stmts, {kBody, kStmts}, {loop->var.header()}};
  if (const auto* loop = stmt.As<PolyFor>())
    return Wrapper{&loop->body->stmts, {kBody, kStmts}, {loop->var.header()}};
  if (const auto* guard = stmt.As<IfThenElse>();
      guard != nullptr && guard->else_case->stmts.empty()) {
    return Wrapper{&guard->then_case->stmts, {Step::Field("then_case"), kStmts}, {}};
  }
  const auto* realize = stmt.As<ScheduleBlockRealize>();
  if (realize == nullptr) return std::nullopt;
  Wrapper wrapper{&realize->block->body->stmts, {Step::Field("block"), kBody, kStmts}, {}};
  for (const Axis& axis : realize->block->axes) wrapper.defines.push_back(axis.var.header());
  return wrapper;
}

int NestDepth(const Stmt& stmt) {
  constexpr int kMost = 32;
  int depth = 0;
  for (std::optional<Wrapper> wrapper = AsWrapper(stmt);
       wrapper && ++depth < kMost && wrapper->stmts->size() == 1;) {
    wrapper = AsWrapper(wrapper->stmts->front());
  }
  return depth;
}

std::uint64_t Likeness::Head(const Stmt& stmt) const {
  const auto kind = static_cast<std::uint64_t>(stmt.kind()) + 1;
  if (const auto* loop = stmt.As<For>())
    return Mix(Mix(kind, NameKey(loop->var->name)), loop->end.header()->blind_hash);
  if (const auto* guard = stmt.As<IfThenElse>())
    return Mix(kind, guard->condition.header()->blind_hash);
  if (const auto* realize = stmt.As<ScheduleBlockRealize>())
    return Mix(kind, NameKey(realize->block->name));
  if (const auto* store = stmt.As<Store>()) return Mix(kind, NameKey(store->tensor->name));
  return Mix(kind, IsDeclaration(stmt.kind()) ? NameKey(NameOf(DefinedBy(stmt))) : 0);
}

void Likeness::Collect(const Node& node, Keys& features) const {
  constexpr std::size_t kMost = 256;
  if (features.size() >= kMost) return;
  if (IsEntity(node.kind()))
    return features.push_back(Mix(static_cast<std::uint64_t>(node.kind()), NameKey(NameOf(node))));
  if (!node.Is<Block>())
    features.push_back(IsLeaf(node.kind()) ? node.header()->hash
                                           : static_cast<std::uint64_t>(node.kind()));
  if (const auto* block = node.As<ScheduleBlock>())
    features.insert(features.end(), 2, NameKey(block->name));
  if (const auto* store = node.As<Store>())
    features.push_back(Mix(1, NameKey(store->tensor->name)));
  WithStack([&] {
    ForEachChild(node, [&](const Node& child, Role /*role*/) { Collect(child, features); });
  });
}

Keys Likeness::Features(const Node& node) const {
  Keys features;
  Collect(node, features);
  std::sort(features.begin(), features.end());
  return features;
}

double Likeness::Between(const Keys& a, const Keys& b) {
  std::size_t common = 0;
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const std::uint64_t least = std::min(a[i], b[j]);
    common += a[i] == b[j] ? 1 : 0;
    i += a[i] == least ? 1 : 0;
    j += b[j] == least ? 1 : 0;
  }
  return static_cast<double>(2 * common + 1) / static_cast<double>(a.size() + b.size() + 1);
}

}  // namespace cinn_ir::detail
