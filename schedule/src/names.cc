#include "names.h"

#include <cinn_ir/detail/name_stack.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/rewriter.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <charconv>

#include "edit.h"
#include "mapping.h"

namespace cinn_ir::scheduling {
namespace {

const Name& PlainName(const Var& var) {
  static const auto* const kKey = new Name("plain name of a loop");
  return var->name.Derived(*kKey, [&] { return Name(Stem(var)); });
}

/// The new variable of a loop.
struct NewVar {
  const Var* old;
  Var var;

  const detail::Header* key() const { return old->header(); }
};
using NewVars = detail::NameStack<NewVar>;

[[gnu::always_inline]] inline Node Renamed(const NewVars& vars, const Node& old) {
  const NewVar* found = vars.Find(old.header());
  return found != nullptr ? Node(found->var) : Node();
}

class LoopCopier : public Mapper<LoopCopier> {
 public:
  LoopCopier(LoopNames& names, const Leaves& leaves) : names_(names), leaves_(leaves) {}

  Node MapVar(const Node& var) { return Renamed(vars_, var); }
  [[gnu::noinline]] Node Map(const Node& node) {
    return node.Is<ScheduleBlock>() && leaves_.Find(node) != nullptr ? Node() : MapInside(node);
  }

  Node Enter(const Var& var) { return vars_.Push({&var, names_.New(Stem(var), var.type())}).var; }
  void Leave(const Var& /*var*/) {
    vars_.Pop();
    Forget();
  }

 private:
  LoopNames& names_;
  const Leaves& leaves_;
  NewVars vars_;
};

/// It gives up at the first definition that could hide a name.
class Replacer : public Mapper<Replacer> {
 public:
  Replacer(const Substitution& values, const Leaves& leaves) : values_(values), leaves_(leaves) {}

  Node MapVar(const Node& node) {
    for (const auto& [var, value] : values_) {
      if (var.SameAs(node)) return value;
    }
    return {};
  }

  [[gnu::noinline]] Node Map(const Node& node) {
    if (node.kind() >= Kind::kReduce && Defines(node) && !HasOnlyLoopVars()) is_stuck_ = true;
    if (is_stuck_ || (node.Is<ScheduleBlock>() && leaves_.Find(node) != nullptr)) return {};
    return MapInside(node);
  }

  bool is_stuck() const { return is_stuck_; }

 private:
  static bool Defines(const Node& node) {
    return node.Is<Reduce>() || node.Is<PolyFor>() || node.Is<ScheduleBlock>() ||
           node.Is<ObjectNode>() || IsDeclaration(node.kind());
  }

  bool HasOnlyLoopVars() {
    const auto is_other = [](const Node& node) {
      return !IsLoopVar(node) && !IsBinary(node.kind()) && !node.Is<IntImm>();
    };
    has_only_loop_vars_ =
        has_only_loop_vars_ || std::all_of(values_.begin(), values_.end(), [&](const auto& pair) {
          return IsLoopVar(pair.first) && !AnyNode(pair.second, is_other);
        });
    return has_only_loop_vars_;
  }

  const Substitution& values_;
  const Leaves& leaves_;
  bool has_only_loop_vars_ = false;
  bool is_stuck_ = false;
};

/// A loop seldom has the name of another variable. So the first pass only lists those, and there is
/// a second if it gave a loop one of them.
class Renamer : public Mapper<Renamer> {
 public:
  explicit Renamer(const Leaves& leaves) : leaves_(leaves) {
    given_.reserve(16);
    met_leaves_.reserve(8);
  }

  Stmt Rename(const Stmt& stmt) {
    Node result = Run(stmt);
    if (Clashes()) {
      AnyMet([&](NameId name) {
        others_.insert(name);
        return false;
      });
      Forget();
      result = Run(stmt);
    }
    return Downcast<Stmt>(std::move(result));
  }

  Node MapVar(const Node& var) {
    Node bound = Renamed(vars_, var);
    return bound.defined() ? std::move(bound) : MapFree(static_cast<const Var&>(var));
  }

  [[gnu::noinline]] Node Map(const Node& node) {
    const Leaf* leaf = node.Is<ScheduleBlock>() ? leaves_.Find(node) : nullptr;
    if (leaf == nullptr) return MapInside(node);
    met_leaves_.push_back(leaf);
    return {};
  }

  Node Enter(const Var& var) {
    const Var& plain = vars_.Push({&var, Plain(var)}).var;
    around_.Push({plain->name.header()});
    return plain;
  }
  void Leave(const Var& /*var*/) {
    vars_.Pop();
    around_.Pop();
  }

 private:
  using NameId = const detail::Header*;
  struct Around {
    NameId name;

    NameId key() const { return name; }
  };

  [[gnu::noinline]] Node MapFree(const Var& var) {
    if (IsLoopVar(var)) return Plain(var);
    met_.push_back(var->name.header());
    return {};
  }

  bool IsOther(const Name& name) const {
    return !others_.empty() && others_.contains(name.header());
  }

  /// Whether `test` holds for the name of a variable that is no loop's.
  template <class Test>
  bool AnyMet(const Test& test) const {
    return std::ranges::any_of(met_, test) ||
           std::ranges::any_of(met_leaves_, [&](const Leaf* leaf) {
             return std::ranges::any_of(leaf->variables, test);
           });
  }

  bool Clashes() {
    std::uint64_t mask = 0;
    for (const NameId name : given_) mask |= NameBit(name);
    bool is_sorted = false;
    return AnyMet([&](NameId name) {
      if ((mask & NameBit(name)) == 0) return false;
      if (!std::exchange(is_sorted, true)) std::ranges::sort(given_, std::less());
      return std::ranges::binary_search(given_, name, std::less());
    });
  }

  std::size_t Namesakes(std::string_view stem) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < vars_.size(); ++i) count += Stem(*vars_[i].old) == stem ? 1 : 0;
    return count;
  }

  Var Plain(const Var& var) {
    Name name = PlainName(var);
    // Each namesake around it has taken a suffix, or found it taken.
    for (std::size_t suffix = 0; IsOther(name) || around_.Find(name.header()) != nullptr;
         ++suffix) {
      if (suffix == 0) suffix = std::max<std::size_t>(Namesakes(Stem(var)), 1);
      name = std::string(Stem(var)) + "_" + std::to_string(suffix);
    }
    given_.push_back(name.header());
    return Var(std::move(name), var.type());
  }

  const Leaves& leaves_;
  PoolVector<NameId> met_;
  PoolVector<const Leaf*> met_leaves_;
  PoolVector<NameId> given_;  // The first pass's result keeps them alive.
  boost::unordered_flat_set<NameId> others_;
  NewVars vars_;
  detail::NameStack<Around> around_;
};

/// It replaces nothing.
class NameFinder : public Mapper<NameFinder> {
 public:
  NameFinder(const Name& name, const Leaves& leaves) : name_(name), leaves_(leaves) {}

  Node MapVar(const Node& var) {
    is_found |= PlainName(static_cast<const Var&>(var)) == name_;
    return {};
  }

  Node Map(const Node& node) {
    const Leaf* leaf = node.Is<ScheduleBlock>() ? leaves_.Find(node) : nullptr;
    if (leaf == nullptr) return MapInside(node);
    is_found |= std::ranges::contains(leaf->variables, name_.header());
    return {};
  }

  bool is_found = false;

 private:
  const Name& name_;
  const Leaves& leaves_;
};

/// Stores and blocks are told apart by their addresses.
Stmt Unshared(const Stmt& stmt) {
  if (const auto* store = stmt.As<Store>()) return Make(*store);
  Stmt result = MapBodies(stmt, [](const Stmt& inner) { return Unshared(inner); });
  if (const auto* realize = result.As<ScheduleBlockRealize>()) return Make(*realize);
  return result;
}

}  // namespace

Var LoopNames::New(std::string_view name, Type type) {
  char serial[24] = "#";
  char* end = std::to_chars(serial + 1, std::end(serial) - 1, count_++).ptr;
  *end++ = '#';
  return Var(std::string(serial, end).append(name), type);
}

Stmt LoopNames::Renew(const Stmt& stmt, const Leaves& leaves) {
  return Downcast<Stmt>(LoopCopier(*this, leaves).Run(stmt));
}

Stmt LoopNames::Import(const Stmt& stmt) {
  const auto rename = [&](const Var& var) { return New(var->name.view(), var.type()); };
  return Unshared(stmt.Is<Store>() ? stmt : Downcast<Stmt>(RenameLoops(stmt, rename)));
}

std::string_view Stem(const Var& var) {
  const std::string_view name = var->name.view();
  // CollectAccesses numbers the axes of a Reduce, as in `k'7`.
  return IsLoopVar(var) ? name.substr(name.find('#', 1) + 1) : name.substr(0, name.find('\'', 1));
}

std::uint64_t SerialOf(const Var& var) {
  const std::string_view name = var->name.view();
  std::uint64_t serial = 0;
  std::from_chars(name.data() + 1, name.data() + name.size(), serial);
  return serial;
}

Node Replaced(const Node& node, const Substitution& values, const Leaves& leaves) {
  if (values.empty()) return node;
  Replacer replacer(values, leaves);
  Node result = replacer.Run(node);
  return replacer.is_stuck() ? Substitute(node, values) : result;
}

Stmt WithPlainNames(const Stmt& stmt, const Leaves& leaves) { return Renamer(leaves).Rename(stmt); }

bool HasVariable(const Stmt& stmt, const Name& name, const Leaves& leaves) {
  NameFinder finder(name, leaves);
  finder.Run(stmt);
  return finder.is_found;
}

Node OuterLoopIn(const Node& node) {
  const std::vector<Node> names = FreeNames(node);
  const auto found = std::find_if(names.begin(), names.end(), IsLoopVar);
  return found != names.end() ? *found : Node();
}

std::string WithoutSerials(std::string message) {
  for (std::size_t at = 0; (at = message.find('#', at)) != std::string::npos; ++at) {
    const std::size_t end = message.find_first_not_of("0123456789", at + 1);
    if (end != std::string::npos && message[end] == '#') message.erase(at, end + 1 - at);
  }
  return message;
}

std::string Show(const Node& node) {
  return PrintBrief(Rewrite(node, [](const Node& part) -> Node {
    if (!IsLoopVar(part)) return part;
    const Var var = Downcast<Ref<VarNode>>(part);
    return Var(Stem(var), var.type());
  }));
}

}  // namespace cinn_ir::scheduling
