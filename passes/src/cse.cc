// Common-subexpression elimination. One walk decides where each value is computed and how often
// it is used; a second rebuilds the statements with the Lets.
#include <algorithm>

#include "numbering.h"

namespace cinn_ir::passes {
namespace {

/// One computation of a value, which later uses may share.
struct Instance {
  const Expr* expr;
  Id first_operand = 0;
  Id operand_count = 0;
  Id alias = 0;              ///< For a variable: the instance that its Let was given.
  Position first = 0;        ///< The statement that first needs it.
  Position home = 0;         ///< The innermost Block around all of its uses.
  const Let* let = nullptr;  ///< The Let that it is the value of.
  Id rank = 0;               ///< How many Lets are needed before it.
  bool is_bindable = false;
  bool is_repeated = false;
  bool let_is_hidden = false;
  bool left_its_block = false;
  bool needs_let = false;
  bool is_affected = false;  ///< It, or an operand at any depth, is shared or named.
  Expr result = {};
};

/// The instances that a new occurrence of a value may share.
struct Latest {
  Id bindable = 0;
  Id in_place[2] = {};  ///< Unguarded, and guarded.
};

/// How many of the first operands of `stmt` are evaluated once, before all else in it.
std::size_t RootCount(const Stmt& stmt) {
  if (const auto* store = stmt.As<Store>()) return store->indices.size() + 1;
  if (const auto* store = stmt.As<IndirectStore>()) return store->indices.size() + 2;
  if (const auto* let = stmt.As<Let>()) return let->value.defined() ? 1 : 0;
  if (const auto* realize = stmt.As<ScheduleBlockRealize>()) return realize->values.size();
  if (stmt.Is<For>()) return 2;
  return stmt.Is<IfThenElse>() || stmt.Is<Evaluate>() ? 1 : 0;
}

bool KeepsItsComputation(const Stmt& stmt) {
  const auto* realize = stmt.As<ScheduleBlockRealize>();
  return realize != nullptr && IsMarkedRecompute(realize->block->attrs);
}

bool IsWorthBinding(const Expr& expr) {
  if (IsLeaf(expr.kind())) return expr.Is<Constant>();
  return expr.type().bits() > 0 || expr.type().is_unknown();
}

/// A pointer takes one index, where the Constant that it replaces took one for each axis.
Expr IndexThroughPointer(const Constant& constant, const IndirectLoad& load) {
  Expr offset = Converted(kInt64, load.indices[0]);
  for (std::size_t i = 1; i < load.indices.size(); ++i) {
    offset = Make(Add{Make(Mul{offset, constant.shape[i]}), Converted(kInt64, load.indices[i])});
  }
  return Make(IndirectLoad{load.pointer, {offset}});
}

class Eliminator {
 public:
  Eliminator(const Node& unit, const CseOptions& options)
      : unit_(unit),
        survey_(unit),
        writes_(unit, survey_, options),
        facts_(survey_),
        numbering_(survey_, writes_, facts_.known()),
        instances_(1) {}

  Node Run() {
    const Body body = BodyOf(unit_);
    instances_.reserve(survey_.size());
    Plan(body);
    if (!Place()) return unit_;
    at_ = 0;
    Stmt result = Rebuild(body);
    if (!unit_.Is<FuncNode>()) return result;
    FuncNode func = *unit_.As<FuncNode>();
    func.body = result;
    return Make(std::move(func));
  }

  /// Whether the result has new arithmetic, which may itself repeat.
  bool made_offsets() const { return made_offsets_; }

 private:
  struct Deferred {
    Id occurrence;
    std::size_t operand;
  };

  void Plan(const Stmt& stmt) {
    const Position at = ++at_;
    if (KeepsItsComputation(stmt)) {
      at_ = writes_.EndOf(at);
      return;
    }
    PlanRoots(stmt);
    if (stmt.Is<Store>() || stmt.Is<Evaluate>()) return;
    if (const auto* let = stmt.As<Let>()) return PlanLet(*let);
    if (IsDeclaration(stmt.kind())) return Define(DefinedBy(stmt));
    const Simplifier::Scope known(facts_.known());
    const std::size_t scope = numbering_.scope();
    const std::size_t hidden = hidden_.size();
    WithStack([&] { PlanInside(stmt, at); });
    numbering_.PopScope(scope);
    for (; hidden_.size() > hidden; hidden_.pop_back()) {
      names_[hidden_.back().first] = hidden_.back().second;
    }
  }

  void PlanInside(const Stmt& stmt, Position at) {
    if (const auto* block = stmt.As<Block>()) {
      blocks_.push_back(at);
      for (const Stmt& inner : block->stmts) Plan(inner);
      blocks_.pop_back();
      return;
    }
    facts_.Enter(stmt);
    if (const auto* realize = stmt.As<ScheduleBlockRealize>()) {
      for (const Axis& axis : realize->block->axes) Define(axis.var);
    }
    const bool is_loop = stmt.Is<For>() || stmt.Is<PolyFor>();
    if (is_loop) {
      Define(stmt.Is<For>() ? stmt.As<For>()->var : stmt.As<PolyFor>()->var);
      numbering_.EnterLoop(at);
    }
    ForEachBody(stmt, [&](const Stmt& body) { Plan(body); });
    if (is_loop) numbering_.LeaveLoop();
  }

  void Define(const Node& entity, Id value = 0, Id instance = 0) {
    numbering_.Define(entity, value);
    const detail::Header* name = NameOf(entity).header();
    Id& named = names_[name];
    instances_[named].let_is_hidden = true;
    hidden_.emplace_back(name, std::exchange(named, instance));
    if (instance != 0) aliases_[value] = instance;
  }

  void PlanLet(const Let& let) {
    facts_.Hide(let.var);
    const Id id = let.value.defined() ? roots_.back() : 0;
    Instance& root = instances_[id];
    if (!root.is_bindable || let.value.type() != let.var.type().WithConst(false) ||
        survey_.IsMutable(let.var)) {
      return Define(let.var);
    }
    if (root.first == at_) root.let = &let;
    Define(let.var, numbering_.occurrence(occurrences_[0]).value, id);
  }

  void PlanRoots(const Stmt& stmt) {
    const std::size_t count = RootCount(stmt);
    if (count == 0) return;
    numbering_.BeginStatement(at_);
    occurrences_.clear();
    ForEachChild(stmt, [&](const Node& child, Role /*role*/) {
      if (occurrences_.size() < count && IsExpr(child.kind())) {
        occurrences_.push_back(numbering_.Number(static_cast<const Expr&>(child)));
      }
    });
    if (stmt.Is<Store>()) {
      offsets_.clear();
      for (std::size_t i = 0; i + 1 < count; ++i) {
        offsets_.push_back(numbering_.value(numbering_.occurrence(occurrences_[i]).value).offset);
      }
      writes_.SetOffsets(at_, offsets_);
    }
    latest_.resize(numbering_.value_count());
    for (const Id occurrence : occurrences_) roots_.push_back(Use(occurrence, false));
    // Guarded operands come last, so that they can share what the statement computes anyway.
    while (!deferred_.empty()) {
      for (const Deferred& each : std::exchange(deferred_, {})) {
        const Id id = Use(each.occurrence, true);
        operands_[each.operand] = id;
      }
    }
  }

  bool IsOpen(Position block) const { return writes_.EndOf(block) >= at_; }

  /// The instance for an occurrence; 0 if it stays as it is written.
  Id Use(Id occurrence, bool is_guarded) {
    const Occurrence& use = numbering_.occurrence(occurrence);
    const Expr& expr = *use.expr;
    if (expr.Is<VarNode>()) {
      const auto alias = aliases_.find(use.value);
      if (alias == aliases_.end()) return 0;
      return Add({.expr = &expr, .alias = alias->second});
    }
    if (IsLeaf(expr.kind()) && !IsWorthBinding(expr)) return 0;
    const Value& value = numbering_.value(use.value);
    Latest& latest = latest_[use.value];
    if (Instance& old = instances_[latest.bindable];
        latest.bindable != 0 && (!value.may_trap || IsOpen(old.home))) {
      if (!IsOpen(old.home)) {
        old.home = *(std::upper_bound(blocks_.begin(), blocks_.end(), old.home) - 1);
        old.left_its_block = true;
      }
      old.is_repeated = true;
      return latest.bindable;
    }
    const bool is_bindable =
        !value.is_fixed && !(is_guarded && value.may_trap) && IsWorthBinding(expr);
    Id& id = is_bindable ? latest.bindable : latest.in_place[is_guarded ? 1 : 0];
    if (!is_bindable && instances_[id].first == at_) {
      instances_[id].is_repeated = true;
      return id;
    }
    const auto first = static_cast<Id>(operands_.size());
    operands_.resize(first + use.operand_count);
    for (Id i = 0; i < use.operand_count; ++i) {
      const Id operand = numbering_.Operand(use, i);
      if (value.may_trap && !is_guarded && IsGuardedOperand(expr.kind(), i)) {
        deferred_.push_back({operand, first + i});
      } else {
        const Id inner = WithStack([&] { return Use(operand, is_guarded); });
        operands_[first + i] = inner;
      }
    }
    id = Add({&expr, first, use.operand_count});
    instances_[id].is_bindable = is_bindable;
    return id;
  }

  Id Add(Instance instance) {
    instance.first = at_;
    instance.home = blocks_.back();
    instances_.push_back(std::move(instance));
    return static_cast<Id>(instances_.size() - 1);
  }

  template <class Visit>
  void ForEachOperand(const Instance& instance, const Visit& visit) const {
    if (instance.alias != 0) visit(instance.alias);
    for (Id i = 0; i < instance.operand_count; ++i) {
      if (const Id id = operands_[instance.first_operand + i]; id != 0) visit(id);
    }
  }

  void AppendInOrder(Id id, std::vector<bool>& done, std::vector<Id>& order) const {
    if (id == 0 || done[id]) return;
    done[id] = true;
    ForEachOperand(instances_[id],
                   [&](Id inner) { WithStack([&] { AppendInOrder(inner, done, order); }); });
    order.push_back(id);
  }

  /// Chooses the instances that get a Let. False if there is nothing to share.
  bool Place() {
    std::vector<bool> done(instances_.size());
    std::vector<Id> order;
    order.reserve(instances_.size());
    for (const Id root : roots_) AppendInOrder(root, done, order);
    bool shares = false;
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
      Instance& parent = instances_[*id];
      shares |= parent.is_bindable && parent.is_repeated;
      parent.needs_let = parent.let == nullptr ? parent.is_bindable && parent.is_repeated
                                               : parent.left_its_block ||
                                                     (parent.let_is_hidden && parent.is_repeated);
      if (parent.alias == 0 && !parent.is_bindable && parent.is_repeated) {
        ForEachOperand(parent, [&](Id inner) { instances_[inner].is_repeated = true; });
      }
      if (!parent.left_its_block) continue;
      ForEachOperand(parent, [&](Id inner) {
        Instance& operand = instances_[inner];
        operand.left_its_block |= parent.home < operand.home;
        operand.home = std::min(operand.home, parent.home);
      });
    }
    for (const Id id : order) {
      Instance& instance = instances_[id];
      instance.rank = static_cast<Id>(lets_.size());
      if (instance.needs_let) lets_.push_back(id);
      instance.is_affected = instance.is_repeated || instance.let != nullptr;
      ForEachOperand(instance,
                     [&](Id inner) { instance.is_affected |= instances_[inner].is_affected; });
    }
    const auto place = [&](Id id) { return std::pair(instances_[id].home, instances_[id].rank); };
    std::sort(lets_.begin(), lets_.end(), [&](Id a, Id b) { return place(a) < place(b); });
    return shares;
  }

  Expr Compute(const Instance& instance) {
    if (instance.operand_count == 0) return *instance.expr;
    Id next = instance.first_operand;
    Expr result = Downcast<Expr>(MapOperands(
        *instance.expr, [&](const Expr& operand) { return Emit(operands_[next++], operand); }));
    if (const auto* load = result.As<IndirectLoad>();
        load != nullptr && load->indices.size() > 1 && !load->pointer.Is<Constant>()) {
      const auto* constant = instance.expr->As<IndirectLoad>()->pointer.As<Constant>();
      if (constant != nullptr && constant->shape.size() == load->indices.size()) {
        made_offsets_ = true;
        return IndexThroughPointer(*constant, *load);
      }
    }
    return result;
  }

  Expr Emit(Id id, const Expr& written) {
    if (!instances_[id].is_affected) return written;
    Instance& instance = instances_[id];
    if (instance.alias != 0) {
      const Instance& named = instances_[instance.alias];
      return named.is_repeated || named.needs_let ? named.result : written;
    }
    if (instance.result.defined()) return instance.result;
    Expr result = WithStack([&] { return Compute(instance); });
    if (instance.let != nullptr) {
      instance.result = instance.let->var;
    } else if (instance.is_repeated) {
      instance.result = result;
    }
    return result;
  }

  Stmt RebuildBlock(const Block& block, Position at) {
    auto let = std::partition_point(lets_.begin(), lets_.end(),
                                    [&](Id id) { return instances_[id].home < at; });
    std::vector<Stmt> stmts;
    stmts.reserve(block.stmts.size());
    for (const Stmt& stmt : block.stmts) {
      const Position end = writes_.EndOf(at_ + 1);
      for (; let != lets_.end() && instances_[*let].home == at && instances_[*let].first <= end;
           ++let) {
        Instance& instance = instances_[*let];
        const Var var(survey_.Fresh("cse"), instance.expr->type());
        stmts.push_back(Make(Let{var, Compute(instance)}));
        instance.result = var;
      }
      stmts.push_back(Rebuild(stmt));
    }
    return Make(Block{std::move(stmts)});
  }

  Node RebuildChildren(const Node& node, std::size_t roots) {
    return MapChildren(node, [&](const Node& child, Role role) -> Node {
      if (role != Role::kValue) return child;
      if (child.Is<Block>()) return Rebuild(Downcast<Stmt>(child));
      if (child.Is<ScheduleBlock>()) return RebuildChildren(child, 0);
      if (roots == 0 || !IsExpr(child.kind())) return child;
      --roots;
      return Emit(roots_[next_root_++], static_cast<const Expr&>(child));
    });
  }

  Stmt Rebuild(const Stmt& stmt) {
    const Position at = ++at_;
    if (KeepsItsComputation(stmt)) {
      at_ = writes_.EndOf(at);
      return stmt;
    }
    return WithStack([&] {
      if (const auto* block = stmt.As<Block>()) return RebuildBlock(*block, at);
      return Downcast<Stmt>(RebuildChildren(stmt, RootCount(stmt)));
    });
  }

  const Node& unit_;
  Survey survey_;
  Writes writes_;
  Facts facts_;
  Numbering numbering_;
  Position at_ = 0;
  std::vector<Position> blocks_;  // The open ones, outermost first.
  NodeMap<Id> names_;             // The instance that each name in scope was given, if any.
  std::vector<std::pair<const detail::Header*, Id>> hidden_;
  boost::unordered_flat_map<Id, Id> aliases_;  // The instance of each value that a Let names.

  std::vector<Instance> instances_;
  std::vector<Id> operands_;
  std::vector<Latest> latest_;  // By value.
  std::vector<Id> roots_;       // The operands of all statements, in order.
  std::size_t next_root_ = 0;
  bool made_offsets_ = false;
  std::vector<Id> lets_;  // By Block, then in the order in which they are needed.

  std::vector<Id> occurrences_;
  std::vector<Offset> offsets_;
  std::vector<Deferred> deferred_;
};

}  // namespace
}  // namespace cinn_ir::passes

namespace cinn_ir {

PassResult Cse(const Node& program, const CseOptions& options) {
  return passes::RunOnUnits(program, [&](const Node& unit) {
    passes::Eliminator first(unit, options);
    Node result = first.Run();
    return first.made_offsets() ? passes::Eliminator(result, options).Run() : result;
  });
}

}  // namespace cinn_ir
