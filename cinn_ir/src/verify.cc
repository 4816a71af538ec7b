#include <cinn_ir/detail/mix.h>
#include <cinn_ir/detail/scope_memo.h>
#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/func.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>
#include <cinn_ir/verify.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "type_check.h"

namespace cinn_ir {
namespace {

using detail::Header;
using detail::Scope;

/// Which names may be used without a definition.
enum class FreeUse : std::uint8_t { kAny, kVariables, kNone };

constexpr std::uint64_t kWritable = 1;
constexpr std::uint64_t kReadOnly = 2;

std::string Called(const Node& entity) {
  const char* what = entity.Is<VarNode>()      ? "variable"
                     : entity.Is<TensorNode>() ? "tensor"
                                               : "buffer";
  return fmt::format("{} {}", what, Excerpt(NameOf(entity).view()));
}

class Verifier {
 public:
  explicit Verifier(std::size_t most) : most_(most) {}

  std::vector<Problem> Run(const Node& root) {
    Walk(Downcast<Node>(root));
    return std::move(problems_);
  }

 private:
  /// The names defined side by side in one Block or one node.
  using Siblings = std::set<std::pair<bool, const Header*>>;

  void Report(std::string message) {
    if (problems_.size() >= most_) return;
    Path path;
    for (const auto& [parent, ordinal] : way_) AppendChildPath(*parent, ordinal, path);
    problems_.push_back({std::move(path), std::move(message)});
  }

  /// Whether `expr` is arithmetic on loads and defined variables, with nothing wrong in it. This
  /// keeps no path, so it is several times quicker than Walk.
  bool IsPlain(const Expr& expr) const {
    if (expr.kind() == Kind::kVar) return Scope::IsBound(scope_.Find(expr.header()));
    return IsLeaf(expr.kind()) || (!expr.header()->heavy() && HasPlainParts(expr));
  }

  bool HasPlainParts(const Expr& expr) const {
    if (const BinaryOp* op = AsBinary(expr))
      return detail::IsPlainlyTyped(expr.kind(), *op) && IsPlain(op->a) && IsPlain(op->b);
    const auto* load = expr.As<Load>();
    return load != nullptr && detail::IsPlainlyTyped(load->tensor, load->indices) &&
           IsPlain(load->tensor, load->indices);
  }

  bool IsPlain(const Tensor& tensor, const List<Expr>& indices) const {
    for (const Expr& index : indices) {
      if (!IsPlain(index)) return false;
    }
    return Scope::IsBound(scope_.Find(tensor.header()));
  }

  bool IsPlain(const Store& store) const {
    return detail::IsPlainlyTyped(store) && IsPlain(store.tensor, store.indices) &&
           !IsReadOnly(store.tensor) && IsPlain(store.value);
  }

  /// Follows a chain that leans left, for as long as its links are plain. They are on the way to
  /// any problem below them.
  const Node& PastPlainLinks(const Node& node) {
    const Node* link = &node;
    for (const BinaryOp* op = AsBinary(*link);
         op != nullptr && link->header()->heavy() && (link == &node || !link->header()->shared()) &&
         detail::IsPlainlyTyped(link->kind(), *op) && IsPlain(op->b);
         op = AsBinary(*link)) {
      way_.emplace_back(link, 0);
      link = &op->a;
    }
    return *link;
  }

  /// Walks the child at `ordinal`.
  void WalkChild(const Node& parent, std::size_t ordinal, const Node& child) {
    way_.emplace_back(&parent, ordinal);
    WithStack([&] { Walk(child); });
    way_.pop_back();
  }

  /// Checks a usual loop, Block or chain, and says whether `node` is one.
  bool CheckUsual(const Node& node) {
    if (const auto* loop = node.As<For>()) {
      if (!detail::IsPlainlyTyped(*loop) || !loop->thread_axis.empty() || !loop->attrs.empty() ||
          !IsPlain(loop->begin) || !IsPlain(loop->end)) {
        return false;
      }
      constexpr std::size_t kBody = 3;  // After the bounds and the variable.
      scope_.Bind(loop->var.header(), kWritable);
      WalkChild(node, kBody, loop->body);
      scope_.PopTo(scope_.depth() - 1);
      return true;
    }
    if (const auto* block = node.As<Block>()) {
      const auto declares = [](const Stmt& stmt) { return IsDeclaration(stmt.kind()); };
      if (std::any_of(block->stmts.begin(), block->stmts.end(), declares)) return false;
      for (std::size_t i = 0; i < block->stmts.size(); ++i) WalkChild(node, i, block->stmts[i]);
      return true;
    }
    const std::size_t length = way_.size();
    const Node& rest = PastPlainLinks(node);
    if (&rest == &node) return false;
    WithStack([&] { Walk(rest); });
    way_.resize(length);
    return true;
  }

  void Walk(const Node& node) {
    if (problems_.size() >= most_) return;
    if (const auto* store = node.As<Store>(); store != nullptr && IsPlain(*store)) return;
    if (IsExpr(node.kind()) && IsPlain(static_cast<const Expr&>(node))) return;
    if (IsEntity(node.kind())) {
      Use(node);
    } else if (detail::WorthRemembering(node.header())) {
      std::uint64_t state = static_cast<std::uint64_t>(free_use_);
      for (const Name& axis : thread_axes_) state += axis.hash();
      const detail::ScopeMemo::Ticket ticket = memo_.Find({node.header(), nullptr, state}, scope_);
      if (ticket.found) return;
      Check(node);
      memo_.Store(ticket, scope_, 0);
    } else {
      Check(node);
    }
  }

  void Use(const Node& entity) {
    const Scope::Entry entry = scope_.Find(entity.header());
    if (Scope::IsBound(entry)) return;
    scope_.Touch(entity.header());
    if (free_use_ == FreeUse::kNone ||
        (free_use_ == FreeUse::kVariables && !entity.Is<VarNode>())) {
      Report(Called(entity) + " is not defined here");
    } else if (entry == 0) {
      Check(entity);
    }
  }

  bool IsReadOnly(const Node& storage) const {
    const Scope::Entry entry = scope_.Find(storage.header());
    return Scope::IsBound(entry) && scope_.binding(entry).label == kReadOnly;
  }

  /// The read-only name that a pointer, an element or a whole tensor can be seen to come from.
  const Node* ReadOnlyTarget(const Expr& target) const {
    const Expr* at = &target;
    for (;;) {
      const auto* address = at->As<IntrinsicOp>();
      if (const auto* cast = at->As<Cast>()) {
        at = &cast->value;
      } else if (address != nullptr && address->operands.size() == 1) {
        at = &address->operands.front();
      } else {
        break;
      }
    }
    const Node* name = at;
    if (const auto* load = at->As<Load>()) name = &load->tensor;
    if (const auto* tensor = at->As<TensorOperand>()) name = &tensor->tensor;
    if (const auto* buffer = at->As<BufferOperand>()) name = &buffer->buffer;
    return IsEntity(name->kind()) && IsReadOnly(*name) ? name : nullptr;
  }

  void RejectWrite(const Node* name) {
    if (name == nullptr) return;
    const auto* tensor = name->As<TensorNode>();
    const std::string shown = Excerpt(NameOf(tensor != nullptr ? tensor->buffer : *name).view());
    Report(fmt::format(
        fmt::runtime(name->Is<VarNode>() ? "this writes through {} to an `in` parameter"
                                         : "this writes to {}, which is an `in` parameter"),
        shown));
  }

  void Writes(const Node& node) {
    if (const auto* store = node.As<Store>())
      RejectWrite(IsReadOnly(store->tensor) ? &store->tensor : nullptr);
    if (const auto* release = node.As<Free>())
      RejectWrite(IsReadOnly(release->buffer) ? &release->buffer : nullptr);
    if (const auto* store = node.As<IndirectStore>()) RejectWrite(ReadOnlyTarget(store->pointer));
    if (const auto* call = node.As<Call>()) {
      for (const Expr& arg : call->write_args) RejectWrite(ReadOnlyTarget(arg));
    }
  }

  bool PointsIntoInput(const Let* let) const {
    return let != nullptr && let->var.type().pointers() > 0 && let->value.defined() &&
           ReadOnlyTarget(let->value) != nullptr;
  }

  void Define(const Node& entity, bool read_only) {
    if (!entity.Is<VarNode>()) Check(entity);
    if (!siblings_->emplace(entity.Is<VarNode>(), NameOf(entity).header()).second) {
      Report(Called(entity) + " is already defined in this scope");
    }
    const auto* view = entity.As<TensorNode>();
    scope_.Bind(entity.header(),
                read_only || (view != nullptr && IsReadOnly(view->buffer)) ? kReadOnly : kWritable);
  }

  // Out of line, so that a deep recursion does not carry their locals.
  [[gnu::noinline]] void CheckAlone(const Node& node) {
    if (std::optional<std::string> problem = detail::TypeProblem(node)) Report(std::move(*problem));
    Writes(node);
  }

  [[gnu::noinline]] void CheckLoop(const Node& node, const Name& axis) {
    if (std::ranges::contains(thread_axes_, axis)) {
      Report(fmt::format("this loop is inside another that is bound to {}", Excerpt(axis.view())));
      CheckScope(node);
      return;
    }
    thread_axes_.push_back(axis);
    CheckScope(node);
    thread_axes_.pop_back();
  }

  [[gnu::noinline]] void CheckFunction(const Node& node, const FuncNode& func) {
    const detail::ScopedValue free_use(free_use_,
                                       IsDump(func.args) ? FreeUse::kVariables : FreeUse::kNone);
    const std::size_t depth = scope_.depth();
    for (const Argument& arg : func.args) scope_.Bind(arg.value.header(), kWritable);
    CheckScope(node);
    scope_.PopTo(depth);
  }

  [[gnu::noinline]] void CheckScope(const Node& node) {
    Siblings siblings;
    const detail::ScopedValue in_scope(siblings_, &siblings);
    const std::size_t depth = scope_.depth();
    Children(node);
    scope_.PopTo(depth);
  }

  void Check(const Node& node) {
    if (CheckUsual(node)) return;
    CheckAlone(node);
    const auto* loop = node.As<For>();
    const auto* poly = node.As<PolyFor>();
    if (loop != nullptr && !loop->thread_axis.empty()) {
      CheckLoop(node, loop->thread_axis);
    } else if (poly != nullptr && !poly->thread_axis.empty()) {
      CheckLoop(node, poly->thread_axis);
    } else if (const auto* func = node.As<FuncNode>()) {
      CheckFunction(node, *func);
    } else if (IsBinary(node.kind()) || IsDeclaration(node.kind())) {
      Children(node);
    } else {
      CheckScope(node);
    }
  }

  void Children(const Node& node) {
    const auto* func = node.As<FuncNode>();
    std::size_t definitions = 0;
    way_.emplace_back(&node, 0);
    WithStack([&] {
      ForEachChild(node, [&](const Node& child, Role role) {
        if (role == Role::kValue) Walk(child);
        if (role == Role::kDefinition) {
          const bool is_arg = func != nullptr && definitions < func->args.size();
          const bool is_input = is_arg && func->args[definitions++].direction == Direction::kIn;
          Define(child, (is_input && child.Is<BufferNode>()) || PointsIntoInput(node.As<Let>()));
        }
        ++way_.back().second;
      });
    });
    way_.pop_back();
  }

  std::size_t most_;
  std::vector<Problem> problems_;
  std::vector<std::pair<const Node*, std::size_t>> way_;
  Scope scope_;
  detail::ScopeMemo memo_;
  Siblings outermost_;
  Siblings* siblings_ = &outermost_;
  std::vector<Name> thread_axes_;
  FreeUse free_use_ = FreeUse::kAny;
};

}  // namespace

std::vector<Problem> FindProblems(const Node& node, std::size_t most) {
  return Verifier(most).Run(node);
}

VerifyError::VerifyError(Problem problem)
    : Error(problem.path.empty()
                ? problem.message
                : fmt::format("{}, at {}", problem.message, Excerpt(ToString(problem.path), 400))),
      problem_(std::move(problem)) {}

void Verify(const Node& node) {
  std::vector<Problem> problems = FindProblems(node, 1);
  if (!problems.empty()) throw VerifyError(std::move(problems.front()));
}

}  // namespace cinn_ir
