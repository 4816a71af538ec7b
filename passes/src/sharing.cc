#include "sharing.h"

#include <algorithm>

namespace cinn_ir::passes {
namespace {

class Planner {
 public:
  Planner(const Outline& outline, const Numbering& numbering, Sharing& plan)
      : outline_(outline), numbering_(numbering), plan_(plan), latest_(numbering.value_count()) {
    latest_.Extend(numbering.value_count());
    instances_.Add();
  }

  void Run() {
    auto naming = numbering_.namings().begin();
    for (const Position at : numbering_.statements()) {
      at_ = at;
      const auto [first, end] = numbering_.RootsOf(at_);
      for (Id root = first; root < end; ++root) {
        const Id occurrence = numbering_.roots()[root].occurrence;
        if (numbering_.occurrence(occurrence).matters) plan_.roots[root] = Use(occurrence, {});
      }
      // Guarded operands come last, so that they can share what the statement computes anyway.
      while (!deferred_.empty()) {
        for (const Deferred& each : std::exchange(deferred_, {})) {
          const Id id = Use(each.occurrence, {true, each.is_repeated});
          plan_.operands[each.operand] = id;
        }
      }
      if (naming != numbering_.namings().end() && naming->at == at_) Name(first, *naming++);
    }
    Place();
  }

 private:
  /// The instances that a new occurrence of a value may share.
  struct Latest {
    Id bindable = 0;
    Id in_place[2] = {};  ///< Unguarded, and guarded.
    Id named = 0;
  };
  /// What holds of something around an occurrence.
  struct Context {
    bool is_guarded = false;
    bool is_repeated = false;
  };
  struct Deferred {
    Id occurrence;
    std::size_t operand;
    bool is_repeated;
  };

  void Name(Id root, const Naming& naming) {
    Instance& instance = instances_[plan_.roots[root]];
    if (instance.first == at_) instance.let = outline_[at_].As<Let>();
    instance.let_is_hidden |= naming.is_hidden;
    latest_[numbering_.roots()[root].value].named = plan_.roots[root];
  }

  bool IsOpen(Position block) const { return outline_.EndOf(block) >= at_; }

  /// The instance for an occurrence.
  Id Use(Id occurrence, Context context) {
    const Occurrence& use = numbering_.occurrence(occurrence);
    const Expr& expr = *use.expr;
    Latest& latest = latest_[use.value];
    if (expr.Is<VarNode>()) return AddAlias(expr, latest.named);
    const Value& value = numbering_.value(use.value);
    const bool may_trap = value.Has(Value::kMayTrap);
    if (Instance& old = instances_[latest.bindable];
        latest.bindable != 0 && (!may_trap || IsOpen(old.home))) {
      for (; !IsOpen(old.home) || !outline_[old.home].Is<Block>(); old.left_its_block = true) {
        old.home = outline_.ParentOf(old.home);
      }
      old.is_repeated = true;
      return latest.bindable;
    }
    const bool is_bindable =
        !value.Has(Value::kFixed) && !(context.is_guarded && may_trap) && IsWorthBinding(expr);
    Id& id = is_bindable ? latest.bindable : latest.in_place[context.is_guarded ? 1 : 0];
    if (!is_bindable && instances_[id].first == at_) {
      instances_[id].is_repeated = true;
      return id;
    }
    context.is_repeated |= value.is_repeated;
    const Id first = plan_.operands.size();
    plan_.operands.Extend(use.operand_count);
    for (Id i = 0; i < use.operand_count; ++i) {
      const Id operand = numbering_.operand(use, i).occurrence;
      // A large shared node was numbered once, so the operands of a repeated one may not look it.
      if (operand == 0 || (!context.is_repeated && !numbering_.occurrence(operand).matters))
        continue;
      if (may_trap && !context.is_guarded && IsGuardedOperand(expr.kind(), i)) {
        deferred_.push_back({operand, first + i, context.is_repeated});
      } else {
        const Id inner = WithStack([&] { return Use(operand, context); });
        plan_.operands[first + i] = inner;
      }
    }
    id = instances_.size();
    Instance& instance = Add(expr);
    instance.first_operand = first;
    instance.operand_count = use.operand_count;
    instance.is_bindable = is_bindable;
    return id;
  }

  Instance& Add(const Expr& expr) {
    Instance& instance = instances_.Add();
    instance.expr = &expr;
    instance.first = at_;
    instance.home = outline_.ParentOf(at_);
    return instance;
  }

  Id AddAlias(const Expr& var, Id named) {
    Add(var).alias = named;
    return instances_.size() - 1;
  }

  template <class Visit>
  void ForEachOperand(const Instance& instance, const Visit& visit) const {
    if (instance.alias != 0) visit(instance.alias);
    for (Id i = 0; i < instance.operand_count; ++i) {
      if (const Id id = plan_.operands[instance.first_operand + i]; id != 0) visit(id);
    }
  }

  void AppendInOrder(Id id, std::vector<Id>& order) {
    if (std::exchange(instances_[id].is_ordered, true)) return;
    ForEachOperand(instances_[id],
                   [&](Id inner) { WithStack([&] { AppendInOrder(inner, order); }); });
    order.push_back(id);
  }

  /// Chooses the instances that get a Let.
  void Place() {
    std::vector<Id> order;
    order.reserve(instances_.size());
    for (const Id root : plan_.roots) {
      if (root != 0) AppendInOrder(root, order);
    }
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
      Instance& parent = instances_[*id];
      plan_.shares_anything |= parent.is_bindable && parent.is_repeated;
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
      instance.rank = static_cast<Id>(plan_.lets.size());
      if (instance.needs_let) plan_.lets.push_back(id);
      instance.is_affected = instance.is_repeated || instance.let != nullptr;
      ForEachOperand(instance,
                     [&](Id inner) { instance.is_affected |= instances_[inner].is_affected; });
    }
    const auto place = [&](Id id) { return std::pair(instances_[id].home, instances_[id].rank); };
    std::sort(plan_.lets.begin(), plan_.lets.end(),
              [&](Id a, Id b) { return place(a) < place(b); });
  }

  const Outline& outline_;
  const Numbering& numbering_;
  Sharing& plan_;
  Table<Instance>& instances_ = plan_.instances;
  Table<Latest> latest_;  // By value.
  std::vector<Deferred> deferred_;
  Position at_ = 0;
};

}  // namespace

Sharing::Sharing(const Outline& outline, const Numbering& numbering)
    : instances(numbering.value_count() / 2),
      operands(numbering.value_count()),
      roots(numbering.roots().size()) {
  Planner(outline, numbering, *this).Run();
}

}  // namespace cinn_ir::passes
