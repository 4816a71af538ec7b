// Rewriting at the scale of one nest, where setting up the tables of Rewrite and Substitute would
// cost more than the work.
#pragma once

#include <cinn_ir/detail/loop_like.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/stmt.h>
#include <cinn_ir/traverse.h>

#include <map>
#include <optional>
#include <tuple>

namespace cinn_ir::scheduling {

/// The base of a rewrite. `Self::MapVar(var)` and, for other nodes, `Self::Map(node)` return a
/// replacement, or an empty handle to keep the node, which spares the counting of references. A For
/// and its body go through neither: calls that nest deeper than the processor's stack of return
/// addresses cost more than the nodes do.
template <class Self>
class Mapper {
 public:
  /// Whether Map is shown the tensors and buffers that hold no variable.
  static constexpr bool kMapsStorage = false;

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
        return MapUnannotated(block);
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
  [[gnu::always_inline]] static void Assign(H& field, Node changed) {
    if (changed.defined()) field = Downcast<H>(std::move(changed));
  }

  static bool IsChange(const Node& changed) { return changed.defined(); }
  template <class T>
  static bool IsChange(const List<T>& changed) {
    return !changed.empty();
  }

  /// What `field` has become.
  template <Handle H>
  [[gnu::always_inline]] static H Updated(const H& field, Node& changed) {
    if (!changed.defined()) return field;
    if constexpr (std::is_same_v<H, Body>) {
      return Body(Downcast<Stmt>(std::move(changed)));
    } else {
      return Downcast<H>(std::move(changed));
    }
  }
  template <class T>
  static List<T> Updated(const List<T>& field, List<T>& changed) {
    if (changed.empty()) return field;
    return std::move(changed);
  }

  /// The same, without a copy.
  template <Handle H>
  [[gnu::always_inline]] static const H& Current(const H& field, const Node& changed) {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a field lives as long as its node.
    if (!changed.defined()) return field;
    if (!H::Holds(changed.kind())) detail::ThrowWrongKind(changed, H::kExpected);
    return static_cast<const H&>(changed);
  }

  /// `members` are all of them, as they are declared.
  template <class T, class... Field>
  [[gnu::noinline]] Node MapFields(const T& fields, Field T::*... members) {
    static_assert(sizeof...(members) == kFieldCount<T>);
    const auto rebuild = [&](auto&... changed) -> Node {
      if (!(IsChange(changed) || ...)) return {};
      T result{Updated(fields.*members, changed)...};
      return Node(detail::MakeNode(result));
    };
    std::tuple changes{MapField(fields.*members)...};  // Braces keep the order.
    return std::apply(rebuild, changes);
  }

  [[gnu::noinline]] Node MapUnannotated(const ScheduleBlock& block) {
    static_assert(kFieldCount<ScheduleBlock> == 6);
    List<Axis> axes = MapField(block.axes);
    Node body = MapBlock(*block.body);
    if (axes.empty() && !body.defined()) return {};
    ScheduleBlock result{block.name, Updated(block.axes, axes), Updated(block.body, body)};
    return Node(detail::MakeNode(result));
  }

  [[gnu::always_inline]] Node MapBlock(const Block& block) {
    if (block.stmts.size() != 1) return WithStack([&] { return MapFields(block, &Block::stmts); });
    Node only = Visit(block.stmts[0]);
    return only.defined() ? Body(Downcast<Stmt>(std::move(only))) : Node();
  }

  /// Empty if no annotation changed.
  [[gnu::noinline]] Ref<For> WithMappedAttrs(const For& loop) {
    std::optional<For> result;
    for (const auto& [key, value] : loop.attrs) {
      Node changed = Visit(value);
      if (!changed.defined()) continue;
      if (!result) result = loop;
      result->attrs = result->attrs.With(key, Downcast<Attr>(std::move(changed)));
    }
    return result ? Make(std::move(*result)) : Ref<For>();
  }

  [[gnu::noinline]] Node MapLoop(const For& loop) {
    Self& self = static_cast<Self&>(*this);
    const Node begin = Visit(loop.begin);
    const Node end = Visit(loop.end);
    const Node var = self.Enter(loop.var);
    const List<Stmt>& stmts = loop.body->stmts;
    Node body = stmts.size() == 1 ? Visit(stmts[0]) : MapBlock(*loop.body);
    const Ref<For> annotated = loop.attrs.empty() ? Ref<For>() : WithMappedAttrs(loop);
    self.Leave(loop.var);
    if (!begin.defined() && !end.defined() && !var.defined() && !body.defined() &&
        !annotated.defined())
      return {};
    return detail::LoopLike(annotated.defined() ? *annotated : loop, Current(loop.var, var),
                            Current(loop.begin, begin), Current(loop.end, end),
                            Downcast<Stmt>(Or(std::move(body), loop.body)));
  }

  /// What holds no name is kept.
  [[gnu::always_inline]] Node Visit(const Node& node) {
    if (!node.header()->Has(detail::Header::kHasNames)) return {};
    if (node.kind() == Kind::kVar) return static_cast<Self*>(this)->MapVar(node);
    if (IsEntity(node.kind()) && !Self::kMapsStorage && !node.header()->Has(detail::Header::kOpen))
      return {};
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
