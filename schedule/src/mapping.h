// Rewriting at the scale of one nest, where setting up the tables of Rewrite and Substitute would
// cost more than the work.
#pragma once

#include <cinn_ir/stack.h>
#include <cinn_ir/stmt.h>
#include <cinn_ir/traverse.h>

#include <map>
#include <optional>

namespace cinn_ir::scheduling {

/// The base of a rewrite. `Self::Map(node)` returns a replacement, or an empty handle to keep the
/// node, which spares the counting of references.
template <class Self>
class Mapper {
 public:
  Node Run(const Node& node) { return Or(Visit(node), node); }

 protected:
  static Node Or(Node changed, const Node& kept) {
    return changed.defined() ? std::move(changed) : Node(kept);
  }

  /// `node` with its children mapped; empty if none changed.
  Node MapInside(const Node& node) {
    if (IsEntity(node.kind()) && !node.header()->Has(detail::Header::kOpen)) return {};
    if (const BinaryOp* op = AsBinary(node)) {
      Node a = Visit(op->a);
      Node b = Visit(op->b);
      if (!a.defined() && !b.defined()) return {};
      return MakeBinary(node.kind(), Downcast<Expr>(Or(std::move(a), op->a)),
                        Downcast<Expr>(Or(std::move(b), op->b)));
    }
    // The usual nodes go the short way. It does what MapChildren would.
    if (const auto* load = node.As<Load>()) return MapFields(*load, &Load::tensor, &Load::indices);
    if (const auto* block = node.As<Block>()) return MapFields(*block, &Block::stmts);
    if (const auto* loop = node.As<For>(); loop != nullptr && loop->attrs.empty())
      return MapFields(*loop, &For::begin, &For::end, &For::var, &For::body);
    if (const auto* realize = node.As<ScheduleBlockRealize>())
      return MapFields(*realize, &ScheduleBlockRealize::values, &ScheduleBlockRealize::block);
    if (const auto* store = node.As<Store>())
      return MapFields(*store, &Store::tensor, &Store::indices, &Store::value);
    Node result = MapChildren(node, [&](const Node& child, Role /*role*/) { return Run(child); });
    return result.SameAs(node) ? Node() : std::move(result);
  }

  /// Call this when the replacements change.
  void Forget() { large_.clear(); }

 private:
  template <Handle H>
  std::optional<H> MapField(const H& field) {
    Node result = Visit(field);
    if (!result.defined()) return std::nullopt;
    if constexpr (std::is_same_v<H, Body>) {
      return Body(Downcast<Stmt>(std::move(result)));
    } else {
      return Downcast<H>(std::move(result));
    }
  }

  template <Handle H>
  std::optional<List<H>> MapField(const List<H>& items) {
    std::optional<List<H>> result;
    for (std::size_t i = 0; i < items.size(); ++i) {
      Node item = Visit(items[i]);
      if (!item.defined()) continue;
      if (!result) result.emplace(items);
      (*result)[i] = Downcast<H>(std::move(item));
    }
    return result;
  }

  template <class T, class... Field>
  [[gnu::noinline]] Node MapFields(const T& fields, Field T::*... members) {
    std::optional<T> copy;
    const auto map = [&](auto member) {
      auto changed = MapField(fields.*member);
      if (!changed) return;
      if (!copy) copy.emplace(fields);
      (*copy).*member = std::move(*changed);
    };
    (map(members), ...);
    return copy ? Node(detail::MakeNode(*copy)) : Node();
  }

  /// What holds no name is kept.
  Node Visit(const Node& node) {
    if (!node.header()->Has(detail::Header::kHasNames)) return {};
    return node.header()->heavy() ? VisitLarge(node) : static_cast<Self*>(this)->Map(node);
  }

  [[gnu::noinline]] Node VisitLarge(const Node& node) {
    const bool may_repeat =
        !IsStmt(node.kind()) && !node.Is<ScheduleBlock>() && node.header()->shared();
    if (may_repeat) {
      if (const auto found = large_.find(node.header()); found != large_.end())
        return found->second;
    }
    Node result = WithStack([&] { return static_cast<Self*>(this)->Map(node); });
    if (may_repeat) large_.emplace(node.header(), result);
    return result;
  }

  std::map<const detail::Header*, Node> large_;
};

}  // namespace cinn_ir::scheduling
