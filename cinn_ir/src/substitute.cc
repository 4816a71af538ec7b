#include <cinn_ir/detail/scope_memo.h>
#include <cinn_ir/error.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/func.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/substitute.h>
#include <cinn_ir/traverse.h>
#include <cinn_ir/visitor.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

namespace cinn_ir {
namespace {

using detail::Header;
using detail::Scope;
using Renaming = FunctionRef<Var(const Var&)>;

template <class T>
Node WithName(T fields, const Name& name) {
  fields.name = name;
  return Make(std::move(fields));
}

Node Renamed(const Node& entity, const Name& name) {
  if (const auto* var = entity.As<VarNode>()) return WithName(*var, name);
  if (const auto* tensor = entity.As<TensorNode>()) return WithName(*tensor, name);
  return WithName(*entity.As<BufferNode>(), name);
}

/// Every name in scope is labelled with the address of the node that replaces it.
class Substituter {
 public:
  Substituter(const Node& root, const Substitution& substitution, const Renaming* rename = nullptr)
      : root_(root), substitution_(substitution), rename_(rename) {
    for (const auto& [var, replacement] : substitution) {
      const Name& name = NameOf(var);
      if (scope_.Find(var.header()) != 0)
        throw BuildError(fmt::format("{} is substituted twice", Excerpt(name.view())));
      Bind(var, replacement);
      for (const Node& used : FreeNames(replacement))
        brought_in_[NameOf(used).header()].push_back(var.header());
    }
  }

  Node Walk(const Node& node) {
    if (!node.header()->Has(Header::kHasNames)) return node;
    if (IsEntity(node.kind())) return Use(node);
    // Small nodes are remembered too, so that what was shared stays shared.
    if (!node.header()->shared() || IsDeclaration(node.kind()) ||
        (rename_ != nullptr && !IsExpr(node.kind())))
      return Children(node);
    const detail::ScopeMemo::Ticket ticket = memo_.Find({node.header()}, scope_);
    if (ticket.found) return kept_[ticket.value];
    Node result = Children(node);
    memo_.Store(ticket, scope_, kept_.size());
    kept_.push_back(result);
    return result;
  }

 private:
  void Bind(const Node& entity, const Node& replacement) {
    scope_.Bind(entity.header(), std::bit_cast<std::uintptr_t>(replacement.header()));
    kept_.push_back(replacement);
  }

  Node Use(const Node& entity) {
    const Scope::Entry entry = scope_.Find(entity.header());
    if (!Scope::IsBound(entry)) {
      scope_.Touch(entity.header());
      return entity.header()->Has(Header::kOpen) ? Children(entity) : entity;
    }
    Node replacement = Node::Share(
        std::bit_cast<const Header*>(static_cast<std::uintptr_t>(scope_.binding(entry).label)));
    if (replacement.kind() == entity.kind() || entity.Is<VarNode>()) return replacement;
    // A buffer and its own view share one binding.
    if (const auto* view = replacement.As<TensorNode>()) return view->buffer;
    if (replacement.SameAs(entity.As<TensorNode>()->buffer)) return entity;
    return Tensor(Downcast<Buffer>(std::move(replacement)));
  }

  Node Children(const Node& node) {
    const std::size_t depth = scope_.depth();
    const Node* const outer_owner = owner_;
    if (!IsDeclaration(node.kind()) || owner_ == nullptr) owner_ = &node;
    if (const auto* func = node.As<FuncNode>()) {
      for (const Argument& arg : func->args) {
        if (arg.value.Is<VarNode>()) Define(arg.value);
      }
    }
    Node result = WithStack([&] {
      return MapChildren(node, [&](const Node& child, Role role) {
        if (role != Role::kDefinition) return Walk(child);
        if (rename_ != nullptr && node.Is<For>()) {
          Node var = (*rename_)(node.As<For>()->var);
          Bind(child, var);
          return var;
        }
        return node.Is<FuncNode>() && child.Is<VarNode>() ? Use(child) : Define(child);
      });
    });
    owner_ = outer_owner;
    if (!IsDeclaration(node.kind())) scope_.PopTo(depth);
    return result;
  }

  Node Define(const Node& entity) {
    Node result = Children(entity);
    if (WouldCapture(NameOf(entity))) result = Renamed(result, FreshName(NameOf(entity)));
    Bind(entity, result);
    return result;
  }

  /// Whether a replacement that uses `name` lands inside the node that is being rebuilt.
  bool WouldCapture(const Name& name) {
    const auto found = brought_in_.find(name.header());
    if (found == brought_in_.end()) return false;
    const std::vector<const Header*>& used = memo_.free_names().Of(owner_->header());
    return std::any_of(found->second.begin(), found->second.end(), [&](const Header* var) {
      const bool hidden = static_cast<std::size_t>(scope_.Find(var)) > substitution_.size();
      return !hidden && std::ranges::contains(used, var);
    });
  }

  /// One new name serves all definitions of an old one, since they hide each other as before.
  Name FreshName(const Name& name) {
    if (const auto found = fresh_.find(name.header()); found != fresh_.end()) return found->second;
    if (taken_.empty()) {
      const auto note = [&](const Node& node) {
        if (IsEntity(node.kind())) taken_.insert(NameOf(node).header());
      };
      ForEachNode(root_, note);
      for (const auto& pair : substitution_) ForEachNode(pair.second, note);
    }
    for (int suffix = 1;; ++suffix) {
      const Name candidate = fmt::format("{}_{}", name.view(), suffix);
      if (taken_.insert(candidate.header()).second) return fresh_[name.header()] = candidate;
    }
  }

  const Node& root_;
  const Substitution& substitution_;
  const Renaming* rename_;
  const Node* owner_ = nullptr;  // The node at whose end a definition made now would end.
  Scope scope_;
  detail::ScopeMemo memo_;
  std::vector<Node> kept_;
  boost::unordered_flat_map<const Header*, std::vector<const Header*>> brought_in_;
  boost::unordered_flat_map<const Header*, Name> fresh_;
  boost::unordered_flat_set<const Header*> taken_;
};

}  // namespace

Node Substitute(const Node& node, const Substitution& substitution) {
  if (!node.defined()) detail::ThrowWrongKind(node, Node::kExpected);
  return substitution.empty() ? node : Substituter(node, substitution).Walk(node);
}

Node RenameLoops(const Node& node, FunctionRef<Var(const Var&)> rename) {
  if (!node.defined()) detail::ThrowWrongKind(node, Node::kExpected);
  const Substitution none;
  return Substituter(node, none, &rename).Walk(node);
}

}  // namespace cinn_ir
