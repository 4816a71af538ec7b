// Rewriting at the scale of one nest, where setting up the tables of Rewrite and Substitute would
// cost more than the work.
#pragma once

#include <cinn_ir/stack.h>
#include <cinn_ir/stmt.h>
#include <cinn_ir/traverse.h>

#include <map>
#include <optional>
#include <tuple>

namespace cinn_ir::scheduling {

/// The base of a rewrite. `Self::Map(node)` returns a replacement, or an empty handle to keep the
/// node, which spares the counting of references. A For and its body do not go through Map: calls
/// that nest deeper than the processor's stack of return addresses cost more than the nodes do.
template <class Self>
class Mapper {
 public:
  Node Run(const Node& node) { return Or(Visit(node), node); }

 protected:
  static Node Or(Node changed, const Node& kept) {
    return changed.defined() ? std::move(changed) : Node(kept);
  }

  /// `node` with its children mapped; empty if none changed.
  [[gnu::always_inline]] Node MapInside(const Node& node) {
    if (IsEntity(node.kind()) && !node.header()->Has(detail::Header::kOpen)) return {};
    if (const BinaryOp* op = AsBinary(node)) {
      Node a = Visit(op->a);
      Node b = Visit(op->b);
      if (!a.defined() && !b.defined()) return {};
      return MakeBinary(node.kind(), Downcast<Expr>(Or(std::move(a), op->a)),
                        Downcast<Expr>(Or(std::move(b), op->b)));
    }
    // The usual nodes go the short way. It does what MapChildren would.
    switch (node.kind()) {
      case Kind::kLoad:
        return MapFields(*node.As<Load>(), &Load::tensor, &Load::indices);
      case Kind::kStore:
        return MapFields(*node.As<Store>(), &Store::tensor, &Store::indices, &Store::value);
      case Kind::kBlock:
        return MapBlock(*node.As<Block>());
      case Kind::kScheduleBlockRealize:
        return MapFields(*node.As<ScheduleBlockRealize>(), &ScheduleBlockRealize::values,
                         &ScheduleBlockRealize::block);
      case Kind::kScheduleBlock: {
        const ScheduleBlock& block = *node.As<ScheduleBlock>();
        if (!block.reads.empty() || !block.writes.empty() || !block.attrs.empty()) break;
        return MapFields(block, &ScheduleBlock::axes, &ScheduleBlock::body);
      }
      default:
        break;
    }
    Node result = MapChildren(node, [&](const Node& child, Role /*role*/) { return Run(child); });
    return result.SameAs(node) ? Node() : std::move(result);
  }

  /// These two are called around a loop's body. The first maps the loop's variable.
  Node Enter(const Var& var) { return Visit(var); }
  void Leave(const Var& /*var*/) {}

  /// Call this when the replacements change.
  void Forget() { large_.clear(); }

 private:
  [[gnu::always_inline]] Node MapField(const Node& field) { return Visit(field); }
  [[gnu::always_inline]] Node MapField(const Body& body) { return MapBlock(*body); }

  /// Empty if no axis changed.
  List<Axis> MapField(const List<Axis>& axes) {
    List<Axis> result;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const VarInfo& info = axes[i].info;
      Node begin = info.begin.defined() ? Visit(info.begin) : Node();
      Node end = info.end.defined() ? Visit(info.end) : Node();
      Node var = Visit(axes[i].var);
      if (!begin.defined() && !end.defined() && !var.defined()) continue;
      if (result.empty()) result = axes;
      Assign(result[i].info.begin, std::move(begin));
      Assign(result[i].info.end, std::move(end));
      Assign(result[i].var, std::move(var));
    }
    return result;
  }

  /// Empty if no item changed.
  template <Handle H>
  List<H> MapField(const List<H>& items) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      Node first = Visit(items[i]);
      if (!first.defined()) continue;
      List<H> result = items;
      Assign(result[i], std::move(first));
      while (++i < items.size()) Assign(result[i], Visit(items[i]));
      return result;
    }
    return {};
  }

  template <Handle H>
  static void Assign(H& field, Node changed) {
    if (!changed.defined()) return;
    if constexpr (std::is_same_v<H, Body>) {
      field = Body(Downcast<Stmt>(std::move(changed)));
    } else {
      field = Downcast<H>(std::move(changed));
    }
  }

  template <class T>
  static void Assign(List<T>& field, List<T>&& changed) {
    if (!changed.empty()) field = std::move(changed);
  }

  static bool IsChange(const Node& changed) { return changed.defined(); }
  template <class T>
  static bool IsChange(const List<T>& changed) {
    return !changed.empty();
  }

  template <class T, class... Field>
  [[gnu::noinline]] Node MapFields(const T& fields, Field T::*... members) {
    const auto rebuild = [&](auto&... changed) -> Node {
      if (!(IsChange(changed) || ...)) return {};
      T copy = fields;
      (Assign(copy.*members, std::move(changed)), ...);
      return Node(detail::MakeNode(copy));
    };
    std::tuple changes{MapField(fields.*members)...};  // Braces keep the order.
    return std::apply(rebuild, changes);
  }

  [[gnu::always_inline]] Node MapBlock(const Block& block) {
    if (block.stmts.size() != 1) return WithStack([&] { return MapFields(block, &Block::stmts); });
    Node only = Visit(block.stmts[0]);
    return only.defined() ? Body(Downcast<Stmt>(std::move(only))) : Node();
  }

  [[gnu::noinline]] std::optional<AttrMap> MapAttrs(const AttrMap& attrs) {
    std::optional<AttrMap> result;
    for (const auto& [key, value] : attrs) {
      if (Node changed = Visit(value); changed.defined())
        result = result.value_or(attrs).With(key, Downcast<Attr>(std::move(changed)));
    }
    return result;
  }

  [[gnu::noinline]] Node MapLoop(const For& loop) {
    Self& self = static_cast<Self&>(*this);
    Node begin = Visit(loop.begin);
    Node end = Visit(loop.end);
    Node var = self.Enter(loop.var);
    Node body = MapBlock(*loop.body);
    std::optional<AttrMap> attrs;
    if (!loop.attrs.empty()) attrs = MapAttrs(loop.attrs);
    self.Leave(loop.var);
    if (!begin.defined() && !end.defined() && !var.defined() && !body.defined() && !attrs)
      return {};
    For copy = loop;
    Assign(copy.begin, std::move(begin));
    Assign(copy.end, std::move(end));
    Assign(copy.var, std::move(var));
    Assign(copy.body, std::move(body));
    if (attrs) copy.attrs = std::move(*attrs);
    return Node(detail::MakeNode(copy));
  }

  /// What holds no name is kept.
  [[gnu::always_inline]] Node Visit(const Node& node) {
    if (!node.header()->Has(detail::Header::kHasNames)) return {};
    if (const auto* loop = node.As<For>()) return WithStack([&] { return MapLoop(*loop); });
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
