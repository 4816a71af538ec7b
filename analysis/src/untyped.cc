#include <cinn_ir/detail/untyped.h>
#include <cinn_ir/rewriter.h>
#include <cinn_ir/substitute.h>
#include <cinn_ir/visitor.h>

#include <algorithm>
#include <unordered_map>

#include "walk.h"

namespace cinn_ir::detail {
namespace {

/// Visits the operands that are integers together or not at all. Unless `expr` compares them, the
/// same goes for `expr`.
template <class F>
void ForEachAlike(const Expr& expr, const F& visit) {
  if (expr.kind() <= Kind::kGE) {
    visit(AsBinary(expr)->a);
    visit(AsBinary(expr)->b);
  } else if (const auto* select = expr.As<Select>()) {
    visit(select->true_value);
    visit(select->false_value);
  } else if (expr.Is<Minus>() || expr.Is<Sum>() || expr.Is<Product>() || expr.Is<Ramp>() ||
             expr.Is<Broadcast>()) {
    ForEachChild(expr, [&](const Node& child, Role /*role*/) { visit(Downcast<Expr>(child)); });
  }
}

/// Looks for an integer among the parts of an expression that are alike.
class IntegerSearch {
 public:
  explicit IntegerSearch(const FunctionRef<bool(const Expr&)>& is_integer_var)
      : is_integer_var_(is_integer_var) {}

  bool In(const Expr& expr) {
    if (const auto* negation = expr.As<Not>()) return Among(negation->value);
    return IsComparison(expr.kind()) ? Among(expr) : Is(expr);
  }

 private:
  bool Is(const Expr& expr) {
    if (!expr.type().is_unknown()) return expr.type().is_int();
    if (expr.Is<VarNode>()) return is_integer_var_(expr);
    if (!expr.header()->heavy()) return Among(expr);
    if (MayRepeat(expr) && !seen_.insert(expr.header()).second) return false;
    return WithStack([&] { return Among(expr); });
  }

  bool Among(const Expr& expr) {
    bool found = false;
    ForEachAlike(expr, [&](const Expr& operand) { found = found || Is(operand); });
    return found;
  }

  const FunctionRef<bool(const Expr&)>& is_integer_var_;
  std::unordered_set<const Header*> seen_;
};

/// Links the variables of a function that are alike, and those that are integers to kIntegers.
class AlikeVariables {
 public:
  explicit AlikeVariables(const LoweredFunc& func) {
    for (const Node& var : FreeVariables(func)) ++definitions_[var.header()].others;
    Gather(func);
    for (const auto& [var, defined] : definitions_) {
      if (defined.others == 0) Link(kIntegers, var);
    }
    for (const Node& node : nodes_) Note(node);
  }

  std::unordered_set<const Header*> Integers() {
    std::unordered_set<const Header*> reached = {kIntegers};
    for (std::vector<const Header*> waiting = {kIntegers}; !waiting.empty();) {
      const Header* next = waiting.back();
      waiting.pop_back();
      for (const Header* var : links_[next]) {
        if (reached.insert(var).second) waiting.push_back(var);
      }
    }
    return reached;
  }

 private:
  struct Definitions {
    bool has_counter = false;
    int others = 0;
  };
  /// A variable, or kIntegers.
  using Member = std::optional<const Header*>;

  static constexpr const Header* kIntegers = nullptr;

  /// Lists the nodes outside annotations, children first, and counts the definitions.
  void Gather(const Node& node) {
    // A Let that stands in two places is two definitions, so everything is entered up to twice.
    const int visits = node.header()->shared() ? ++visits_[node.header()] : 1;
    if (visits > 2) return;
    WithStack([&] {
      ForEachChild(node, [&](const Node& child, Role role) {
        if (role == Role::kDefinition && child.Is<VarNode>()) {
          Definitions& defined = definitions_[child.header()];
          const bool counts = !node.Is<Let>() && !node.Is<FuncNode>();
          defined.has_counter |= counts;
          defined.others += counts ? 0 : 1;
        }
        if (role != Role::kAnnotation) Gather(child);
      });
    });
    if (visits == 1) nodes_.push_back(node);
  }

  void Link(const Header* a, const Header* b) {
    if (a == b) return;
    links_[a].push_back(b);
    links_[b].push_back(a);
  }

  /// What `expr` is alike with. A name that may mean two things tells nothing, and learns nothing.
  Member MemberOf(const Expr& expr) {
    if (expr.type().is_int()) return kIntegers;
    if (!expr.type().is_unknown()) return std::nullopt;
    if (!expr.Is<VarNode>()) return members_[expr.header()];
    const auto [has_counter, others] = definitions_[expr.header()];
    return others + (has_counter ? 1 : 0) > 1 ? std::nullopt : Member(expr.header());
  }

  void Note(const Node& node) {
    const auto is_integer = [&](const Expr& expr) {
      if (const Member member = MemberOf(expr)) Link(kIntegers, *member);
    };
    if (const auto* load = node.As<Load>()) {
      std::ranges::for_each(load->indices, is_integer);
    } else if (const auto* store = node.As<Store>()) {
      std::ranges::for_each(store->indices, is_integer);
    } else if (const auto* realize = node.As<ScheduleBlockRealize>()) {
      std::ranges::for_each(realize->values, is_integer);
    } else if (const auto* buffer = node.As<BufferNode>(); buffer != nullptr && buffer->shape) {
      std::ranges::for_each(*buffer->shape, is_integer);
    } else if (const auto* loop = node.As<For>()) {
      is_integer(loop->begin);
      is_integer(loop->end);
    } else if (const auto* poly = node.As<PolyFor>()) {
      is_integer(poly->init);
      is_integer(poly->step);
    } else if (IsExpr(node.kind())) {
      Member first;
      ForEachAlike(Downcast<Expr>(node), [&](const Expr& operand) {
        const Member member = MemberOf(operand);
        if (first && member) Link(*first, *member);
        if (!first) first = member;
      });
      if (first && node.header()->type.is_unknown()) members_[node.header()] = first;
    }
  }

  std::vector<Node> nodes_;
  std::unordered_map<const Header*, int> visits_;
  std::unordered_map<const Header*, Definitions> definitions_;
  std::unordered_map<const Header*, Member> members_;
  std::unordered_map<const Header*, std::vector<const Header*>> links_;
};

}  // namespace

bool MayBeFloat(const Expr& expr, const Simplifier& known) {
  return !IntegerSearch([&](const Expr& var) { return known.Bounds(var) != Interval(); }).In(expr);
}

std::vector<Node> FreeVariables(const LoweredFunc& func) {
  std::vector<Node> names = FreeNames(Rewrite(func, [](const Node& node) -> Node {
    const auto* block = node.As<ScheduleBlock>();
    if (block == nullptr || (block->reads.empty() && block->writes.empty())) return node;
    return Make(ScheduleBlock{block->name, block->axes, block->body, {}, {}, block->attrs});
  }));
  std::erase_if(names, [](const Node& name) { return !name.Is<VarNode>(); });
  return names;
}

IntegersByUse::IntegersByUse(const LoweredFunc& func)
    : integers_(AlikeVariables(func).Integers()) {}

bool IntegersByUse::MayBeFloat(const Expr& expr) const {
  return !IntegerSearch([&](const Expr& var) { return integers_.contains(var.header()); }).In(expr);
}

std::unordered_set<const Header*> BuffersPassedThrough(const LoweredFunc& func) {
  std::unordered_set<const Header*> written;
  std::unordered_set<const Header*> read;
  std::unordered_set<const Header*> addressed;
  ForEachNode(func, [&](const Node& stmt) {
    if (!IsStmt(stmt.kind())) return;
    const auto* store = stmt.As<Store>();
    const Header* const own = store != nullptr ? store->tensor->buffer.header() : nullptr;
    if (own != nullptr) written.insert(own);
    const auto note = [&](const Node& node) {
      if (const auto* load = node.As<Load>()) {
        if (load->tensor->buffer.header() != own) read.insert(load->tensor->buffer.header());
      } else if (const auto* intrinsic = node.As<IntrinsicOp>()) {
        for (const Expr& operand : intrinsic->operands) {
          if (operand.Is<Load>()) addressed.insert(operand.As<Load>()->tensor->buffer.header());
        }
      }
      return false;
    };
    ForEachChild(stmt, [&](const Node& child, Role role) {
      if (role == Role::kValue && IsExpr(child.kind())) AnyNode(Downcast<Expr>(child), note);
    });
  });
  std::erase_if(read, [&](const Header* buffer) {
    return !written.contains(buffer) || addressed.contains(buffer);
  });
  return read;
}

}  // namespace cinn_ir::detail
