#include <cinn_ir/accesses.h>
#include <cinn_ir/detail/wrapping.h>
#include <cinn_ir/effects.h>
#include <cinn_ir/substitute.h>

#include <algorithm>

#include "walk.h"

namespace cinn_ir {
namespace {

bool SameExprs(const List<Expr>& a, const List<Expr>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), SameExpr);
}

Expr Opaque(Type type) { return Make(Call{.name = "unknown", .type = type}); }

/// The element that `indices` name through `tensor`, in the shape of its buffer.
std::optional<std::vector<Expr>> InBuffer(const Tensor& tensor, std::vector<Expr> indices) {
  if (AreElementAsTheyStand(tensor, indices)) return indices;
  const Shape& view = tensor->shape;
  const Shape& own = tensor->buffer->shape;
  if (tensor->type != tensor->buffer->type) return std::nullopt;
  for (Expr& index : indices) {
    if (index.type().lanes() > 1) index = Opaque(kInt32);
  }
  if (!view && !own) return indices;
  if (!view || !own) return std::nullopt;
  if (indices.size() == own->size() && SameExprs(*view, *own)) return indices;
  if (!tensor->buffer->strides.empty() || indices.empty() || own->empty()) return std::nullopt;
  Expr offset = indices[0];
  for (std::size_t i = 1; i < indices.size() && i < view->size(); ++i) {
    offset = Make(Add{Make(Mul{offset, (*view)[i]}), indices[i]});
  }
  std::vector<Expr> element(own->size());
  for (std::size_t i = own->size() - 1; i > 0; --i) {
    element[i] = Make(Mod{offset, (*own)[i]});
    offset = Make(Div{offset, (*own)[i]});
  }
  element[0] = offset;
  return element;
}

class Collector {
 public:
  explicit Collector(std::size_t order) : order_(order) { result_.memory.reserve(6); }

  Accesses Run(const Stmt& stmt) && {
    Statement(stmt);
    return std::move(result_);
  }

 private:
  struct Definition {
    Node var;
    Expr value = {};

    const detail::Header* key() const { return var.header(); }
  };

  /// Undoes the definitions, loops and guards that were added while it lived.
  struct Scope {
    explicit Scope(Collector& collector)
        : self(collector),
          values(self.values_.size()),
          loops(self.domain_.loops.size()),
          guards(self.domain_.guards.size()) {}
    ~Scope() {
      self.values_.PopTo(values);
      if (self.domain_.loops.size() == loops && self.domain_.guards.size() == guards) return;
      self.domain_.loops.resize(loops);
      self.domain_.guards.resize(guards);
      self.Moved();
    }
    Collector& self;
    std::size_t values, loops, guards;
  };

  void Moved() {
    shared_.reset();
    if (!seen_.empty()) seen_.clear();
  }

  Expr Resolve(const Expr& expr) const {
    if (values_.empty() || expr.Is<IntImm>()) return expr;
    if (expr.Is<VarNode>()) {
      const Definition* found = values_.Find(expr.header());
      return found == nullptr ? expr : found->value;
    }
    if (const BinaryOp* op = AsBinary(expr); op != nullptr && !expr.header()->heavy()) {
      return MakeBinary(expr.kind(), Resolve(op->a), Resolve(op->b));
    }
    Substitution visible;
    for (const Node& name : FreeNames(expr)) {
      if (name.Is<VarNode>())
        visible.emplace_back(Downcast<Ref<VarNode>>(name), Resolve(Downcast<Expr>(name)));
    }
    return Substitute(expr, visible);
  }

  /// A value that is computed now and used later, when memory may have changed.
  Expr Remembered(const Expr& expr) const {
    return IsPure(expr) ? Resolve(expr) : Opaque(expr.type());
  }

  /// The value of `var`, in its type: arithmetic on it might overflow a narrower one.
  Expr Remembered(const Expr& expr, const Var& var) const {
    return Converted(Remembered(expr), var.type());
  }

  /// Data may wrap, and is then no index arithmetic.
  Expr AsData(const Expr& resolved) const {
    return detail::MayWrap(resolved, domain_.loops) ? Opaque(resolved.type()) : resolved;
  }

  void Guard(const Expr& condition, bool holds) {
    const Expr value = condition.type().lanes() > 1 ? Opaque(kBool) : Resolve(condition);
    AppendConjuncts(holds ? value : Expr(Make(Not{value})), domain_.guards);
    Moved();
  }

  void Loop(const Var& var, const Expr& begin, const Expr& end, Ref<For> loop) {
    LoopRange range{var, Remembered(begin), Remembered(end), std::move(loop)};
    if (taken_.Find(var.header()) != nullptr || Mentions(range.begin, var) ||
        Mentions(range.end, var) || !range.loop.defined()) {
      range.var = Var(var->name.str() + "'" + std::to_string(order_++), var.type());
      values_.Push({var, range.var});
    } else {
      taken_.Push({var});
      if (!values_.empty()) values_.Push({var, var});
    }
    domain_.loops.reserve(8);
    domain_.loops.push_back(std::move(range));
    Moved();
  }

  Access Here(const Node& node) {
    if (shared_ == nullptr) shared_ = MakePooled<Domain>(domain_);
    return {.buffer = {},
            .element = {},
            .domain = shared_,
            .node = node,
            .owner = block_ != nullptr ? *block_ : *statement_,
            .statement = *statement_,
            .order = order_++};
  }

  Access& Record(const Node& node, const Buffer& buffer, bool is_write) {
    Access& access = result_.memory.emplace_back(Here(node));
    access.buffer = buffer;
    access.is_write = is_write;
    for (const auto& [declared, depth] : declared_) {
      if (declared.SameAs(buffer)) access.born_depth = depth;
    }
    return access;
  }

  Access& Element(const Node& node, const Tensor& tensor, const List<Expr>& indices) {
    std::vector<Expr> resolved;
    resolved.reserve(indices.size());
    for (const Expr& index : indices) {
      Value(index);
      resolved.push_back(Resolve(index));
    }
    Access& access = Record(node, tensor->buffer, node.Is<Store>());
    access.element = InBuffer(tensor, std::move(resolved));
    return access;
  }

  void Unknown(const Node& node) {
    Effects own;
    own.AddOwn(node);
    for (const Buffer& buffer : own.reads) Record(node, buffer, false);
    for (const Buffer& buffer : own.writes) Record(node, buffer, true);
    if (own.reads_anything) Record(node, {}, false);
    if (own.writes_anything || own.is_random) Record(node, {}, true);
    if (own.has_barrier) result_.barriers.push_back(Here(node));
  }

  void Operands(const Node& node) {
    ForEachChild(node, [&](const Node& child, Role role) {
      if (role == Role::kValue && IsExpr(child.kind())) Value(Downcast<Expr>(child));
    });
  }

  void Value(const Expr& expr) {
    if (IsLeaf(expr.kind())) return;
    if (detail::MayRepeat(expr) && !seen_.insert(expr.header()).second) return;
    WithStack([&] { Compound(expr); });
  }

  void Guarded(const Expr& condition, bool holds, const Expr& expr) {
    if (IsLeaf(expr.kind())) return;
    // A large condition is not followed, so that a chain of them stays linear.
    if (condition.header()->heavy() || expr.header()->heavy()) {
      if (!domain_.guards.empty() && domain_.guards.back().Is<Call>()) return Value(expr);
      const Scope scope(*this);
      Guard(Opaque(kBool), true);
      return Value(expr);
    }
    const Scope scope(*this);
    const std::size_t first = domain_.guards.size();
    Guard(condition, holds);
    for (std::size_t i = first; i < domain_.guards.size(); ++i)
      domain_.guards[i] = AsData(domain_.guards[i]);
    Value(expr);
  }

  void Compound(const Expr& expr) {
    if (const BinaryOp* op = AsBinary(expr)) {
      Value(op->a);
      if (expr.Is<And>() || expr.Is<Or>()) return Guarded(op->a, expr.Is<And>(), op->b);
      Value(op->b);
    } else if (const auto* load = expr.As<Load>()) {
      Element(expr, load->tensor, load->indices);
    } else if (const auto* select = expr.As<Select>()) {
      Value(select->condition);
      Guarded(select->condition, true, select->true_value);
      Guarded(select->condition, false, select->false_value);
    } else if (const auto* reduce = expr.As<Reduce>()) {
      if (reduce->init.defined()) Value(reduce->init);
      const Scope scope(*this);
      for (const Axis& axis : reduce->axes) {
        const auto bound = [&](const Expr& given) {
          if (given.defined()) Value(given);
          return given.defined() ? given : Opaque(axis.var.type());
        };
        const Expr begin = bound(axis.info.begin);
        Loop(axis.var, begin, bound(axis.info.end), {});
      }
      Value(reduce->body);
    } else {
      Operands(expr);
      Unknown(expr);
    }
  }

  void Write(const Stmt& stmt, const Store& store) {
    const std::size_t first = result_.memory.size();
    Value(store.value);
    Element(stmt, store.tensor, store.indices);
    const auto on_target = [&](const Access& access) {
      return access.MayTouch(store.tensor->buffer);
    };
    const auto begin = result_.memory.begin() + static_cast<std::ptrdiff_t>(first);
    if (std::count_if(begin, result_.memory.end(), on_target) != 2 || !MatchUpdate(store)) return;
    for (auto access = begin; access != result_.memory.end(); ++access) {
      if (on_target(*access)) access->update = Downcast<Ref<Store>>(stmt);
    }
  }

  void Realize(const Stmt& stmt, const ScheduleBlockRealize& realize) {
    const Stmt* outer = block_;
    if (OwnsStores(stmt)) block_ = &stmt;
    PoolVector<Definition> axes;
    axes.reserve(realize.values.size());
    for (std::size_t i = 0; i < realize.values.size(); ++i) {
      Value(realize.values[i]);
      const Var& var = realize.block->axes[i].var;
      axes.push_back({var, Remembered(realize.values[i], var)});
    }
    for (Definition& axis : axes) values_.Push(std::move(axis));
    Statement(realize.block->body);
    block_ = outer;
  }

  void Statement(const Stmt& stmt) {
    statement_ = &stmt;
    if (!seen_.empty()) seen_.clear();
    if (const auto* let = stmt.As<Let>()) {
      if (let->value.defined()) Value(let->value);
      const bool follows =
          let->value.defined() && (IsIndexLike(let->var) || let->var.type() == kBool);
      values_.Push(
          {let->var, follows ? AsData(Remembered(let->value, let->var)) : Opaque(let->var.type())});
    } else if (const auto* declaration = stmt.As<DeclareBuffer>()) {
      declared_.emplace_back(declaration->buffer, domain_.loops.size());
    } else if (const auto* store = stmt.As<Store>()) {
      Write(stmt, *store);
    } else {
      const Scope scope(*this);
      WithStack([&] { Nested(stmt); });
    }
  }

  void Nested(const Stmt& stmt) {
    if (const auto* block = stmt.As<Block>()) {
      const std::size_t declared = declared_.size();
      for (const Stmt& inner : block->stmts) Statement(inner);
      declared_.resize(declared);
    } else if (const auto* loop = stmt.As<For>()) {
      Value(loop->begin);
      Value(loop->end);
      Loop(loop->var, loop->begin, loop->end, Downcast<Ref<For>>(stmt));
      Statement(loop->body);
    } else if (const auto* realize = stmt.As<ScheduleBlockRealize>()) {
      Realize(stmt, *realize);
    } else if (const auto* branch = stmt.As<IfThenElse>()) {
      Value(branch->condition);
      for (const bool holds : {true, false}) {
        const Body& body = holds ? branch->then_case : branch->else_case;
        if (body->stmts.empty()) continue;
        const Scope scope(*this);
        Guard(branch->condition, holds);
        Statement(body);
      }
    } else if (const auto* poly = stmt.As<PolyFor>()) {
      Value(poly->init);
      values_.Push({poly->var, Opaque(poly->var.type())});
      Value(poly->condition);
      Guard(Opaque(kBool), true);
      Value(poly->step);
      Statement(poly->body);
    } else {
      Operands(stmt);
      Unknown(stmt);
      if (const auto* alloc = stmt.As<Alloc>()) Statement(alloc->body);
    }
  }

  Accesses result_;
  std::size_t order_;
  Domain domain_;
  std::shared_ptr<const Domain> shared_;
  detail::NameStack<Definition> values_;
  detail::NameStack<Definition> taken_;  // The variable of every loop so far.
  PoolVector<std::pair<Buffer, std::size_t>> declared_;
  std::unordered_set<const detail::Header*> seen_;
  const Stmt* block_ = nullptr;
  const Stmt* statement_ = nullptr;
};

}  // namespace

void Domain::Enter(Simplifier& simplifier, std::size_t depth) const {
  for (std::size_t i = 0; i < depth; ++i)
    simplifier.Bind(loops[i].var, loops[i].begin, loops[i].end);
  for (const Expr& guard : guards) {
    if (!Varies(guard, depth)) simplifier.Assume(guard);
  }
}

bool Domain::Varies(const Expr& expr, std::size_t depth) const {
  const auto is_loop = [&](const Node& node) {
    for (std::size_t i = depth; node.Is<VarNode>() && i < loops.size(); ++i) {
      if (loops[i].var.SameAs(node)) return true;
    }
    return false;
  };
  return depth < loops.size() && detail::Search(is_loop).In(expr);
}

Accesses CollectAccesses(const Stmt& stmt, std::size_t first_order) {
  return Collector(first_order).Run(stmt);
}

bool AreElementAsTheyStand(const Tensor& tensor, std::span<const Expr> indices) {
  return tensor.is_own_view() && (!tensor->shape || tensor->shape->size() == indices.size()) &&
         std::ranges::none_of(indices, [](const Expr& index) { return index.type().lanes() > 1; });
}

bool OwnsStores(const Stmt& stmt) {
  const auto* realize = stmt.As<ScheduleBlockRealize>();
  return realize != nullptr && (!realize->values.empty() || realize->block->name.view() != "root");
}

std::optional<Update> MatchUpdate(const Store& store) {
  const Kind op = store.value.kind();
  const bool commutes = op == Kind::kAdd || op == Kind::kMul || op == Kind::kMin ||
                        op == Kind::kMax || op == Kind::kAnd || op == Kind::kOr;
  if (!commutes && op != Kind::kSub) return std::nullopt;
  const auto is_target = [&](const Expr& expr) {
    const auto* load = expr.As<Load>();
    return load != nullptr && load->tensor.SameAs(store.tensor) &&
           SameExprs(load->indices, store.indices);
  };
  const auto disturbs = [&](const Expr& expr) {
    return AnyNode(expr, [&](const Node& node) {
      const auto* load = node.As<Load>();
      if (load != nullptr) return load->tensor->buffer.SameAs(store.tensor->buffer);
      if (IsLeaf(node.kind()) || IsBinary(node.kind())) return false;
      Effects own;
      own.AddOwn(node);
      return own.MayTouch(store.tensor->buffer) || own.is_random;
    });
  };
  const BinaryOp& operands = *AsBinary(store.value);
  const bool first = is_target(operands.a);
  if (!first && !(commutes && is_target(operands.b))) return std::nullopt;
  Update update{op, first ? operands.a : operands.b, first ? operands.b : operands.a};
  if (disturbs(update.term) || std::any_of(store.indices.begin(), store.indices.end(), disturbs)) {
    return std::nullopt;
  }
  return update;
}

}  // namespace cinn_ir
