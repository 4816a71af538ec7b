#include "legality.h"

#include <cinn_ir/printer.h>
#include <fmt/format.h>

#include <algorithm>

#include "edit.h"
#include "names.h"

namespace cinn_ir::scheduling {
namespace {

std::string Describe(const Access& access) {
  const auto* store = access.node.As<Store>();
  std::string what =
      Show(store != nullptr ? Make(Load{store->tensor, store->indices}) : access.node);
  if (store == nullptr && !access.node.Is<Load>()) return what;
  const bool is_named = access.owner.Is<ScheduleBlockRealize>();
  return fmt::format("the {} of {}{}", access.is_write ? "write" : "read", what,
                     is_named ? " in block " + BlockName(access.owner).str() : "");
}

/// The loops that tell the two iterations apart, or all of them if the accesses share none.
std::string Iteration(const Access& access, const std::vector<std::int64_t>& mine,
                      const std::vector<std::int64_t>& other, std::size_t common) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < mine.size(); ++i) {
    if (i < common && mine[i] == other[i]) continue;
    const LoopRange& range = access.loops()[i];
    parts.push_back(fmt::format("{}{} = {}", range.loop.defined() ? "" : "the Reduce's ",
                                Stem(range.var), mine[i]));
  }
  return fmt::format(fmt::runtime(parts.size() > 1 ? "({})" : "{}"), fmt::join(parts, ", "));
}

std::string Describe(const Access& a, const Access& b, const Conflict& conflict) {
  if (!conflict.is_certain) {
    return fmt::format("{} and {} may touch one element, and nothing shows that they do not",
                       Describe(a), Describe(b));
  }
  const std::size_t common = CommonDepth(a, b);
  const std::string first = Iteration(a, conflict.a_iteration, conflict.b_iteration, common);
  const std::string second = Iteration(b, conflict.b_iteration, conflict.a_iteration, common);
  const std::string element =
      fmt::format("{}[{}]", a.buffer->name.view(), fmt::join(conflict.element, ", "));
  if (a.order == b.order)
    return fmt::format("iterations {} and {} both write {}", first, second, element);
  const auto at = [](const std::string& iteration) {
    return iteration.empty() ? "" : " at " + iteration;
  };
  return fmt::format("{}{} and {}{} both touch {}", Describe(a), at(first), Describe(b), at(second),
                     element);
}

bool Declares(const Stmt& stmt, const Node& name) {
  return IsDeclaration(stmt.kind()) && DefinedBy(stmt).SameAs(name);
}

/// What defines `name` for the statement at the end of `site`, or for its body; null for the
/// function.
const detail::Header* Definition(const Program& program, const Node& name, const Site& site,
                                 bool inside) {
  const auto defines = [&](const Stmt& stmt) { return Declares(stmt, name); };
  const auto hides = [&](const Stmt& stmt) {
    return defines(stmt) || (stmt.Is<PolyFor>() && stmt.As<PolyFor>()->var.SameAs(name));
  };
  for (std::size_t i = site.path.size() - (inside ? 0 : 1); i-- > 0;) {
    if (const auto* realize = site.path[i].As<ScheduleBlockRealize>()) {
      for (const Axis& axis : realize->block->axes) {
        if (axis.var.SameAs(name)) return site.path[i].header();
      }
    }
    const auto* block = i < site.level() ? site.path[i].As<Block>() : nullptr;
    // Anything that is declared inside may be in the way.
    if (i == site.level() && AnyStmtAtAll(site.stmt(), hides)) return site.stmt().header();
    if (block == nullptr) continue;
    for (const Stmt* before = block->stmts.begin(); !before->SameAs(site.path[i + 1]); ++before) {
      if (defines(*before)) return before->header();
    }
  }
  for (std::size_t i = program.has_declarations() ? site.nest : 0; i-- > 0;) {
    if (defines(program.nest(i).stmt())) return program.nest(i).stmt().header();
  }
  return nullptr;
}

/// Whether `name` is a buffer of a fixed shape, whose one declaration is a statement of the
/// function.
bool IsDeclaredBetweenNests(const Program& program, const Node& name, const Site& site) {
  if (!name.Is<BufferNode>() || name.header()->Has(detail::Header::kOpen)) return false;
  const auto buffer = Downcast<Buffer>(name);
  if (program.IsParameter(buffer) || program.IsTemporary(buffer)) return false;
  const detail::Header* const definition = Definition(program, name, site, false);
  const auto defines = [&](const Stmt& stmt) { return Declares(stmt, name); };
  int count = 0;
  for (std::size_t i = 0; i < program.size(); ++i) {
    const Stmt& stmt = program.nest(i).stmt();
    if (!AnyStmtAtAll(stmt, defines)) continue;
    if (stmt.header() != definition) return false;
    ++count;
  }
  return count == 1;
}

}  // namespace

void Step::Refuse(const std::string& why, std::string_view hint) const {
  std::string message = fmt::format("cannot {}: {}", what_(), why);
  if (const auto* loop = loop_.As<For>()) {
    std::string head = Print(WithPlainNames(WithBody(*loop, Nothing())));
    // The printer first declares the names that the bounds take from outside.
    while (head.starts_with("extern ")) head.erase(0, head.find('\n') + 1);
    head.resize(std::min(head.size(), head.find('{') + 1));
    const std::size_t variable = head.find("for (") + std::string_view("for (").size();
    message += fmt::format("\n    {}\n    {:>{}}", head, '^', variable + 1);
  }
  throw ScheduleError(hint.empty() ? message : message.append("\nhint: ").append(hint));
}

void Step::RequireNoConflict(const Access& a, const Access& b, const IterationPairs& pairs,
                             std::string_view hint) const {
  if (const std::optional<Conflict> conflict = FindConflict(a, b, pairs, program.known())) {
    Refuse(Describe(a, b, *conflict), hint);
  }
}

void Step::RequireNotBefore(const Access& a, const Access& b, std::size_t depth) const {
  if (!MayConflict(a, b)) return;
  const std::size_t common = CommonDepth(a, b);
  if (common < depth) return;
  if (a.order < b.order) RequireNoConflict(a, b, {.same = common});
  if (depth < common) RequireNoConflict(a, b, {.same = depth, .a_first = Depths(depth, common)});
}

void Step::RequireStable(const Expr& expr, const Stmt& scope) const {
  if (IsPure(expr)) return;
  const Effects own = EffectsOf(expr);
  const Effects around = EffectsOf(scope);
  if (HasImpureCall(expr) || own.reads_anything ||
      std::any_of(own.reads.begin(), own.reads.end(),
                  [&](const Buffer& buffer) { return around.MayWrite(buffer); })) {
    Refuse(fmt::format("{} may change while the loops run", Show(expr)));
  }
}

void Step::RequireMovableNames(const Site& site) const {
  if (!program.has_declarations()) return RequireOuterNames(site.stmt(), site);
  for (const Node& name : FreeNames(site.stmt())) {
    if (!IsDeclaredBetweenNests(program, name, site)) RequireSameName(name, site, {});
  }
}

void Step::RequireSameName(const Node& name, const Site& from, const Site& to) const {
  if (Definition(program, name, from, false) != Definition(program, name, to, true))
    Refuse(fmt::format("{} would be out of scope, or mean something else", NameOf(name).view()));
}

void Step::RequireSameNames(const Node& node, const Site& from, const Site& to) const {
  if (!program.has_declarations()) {
    // Then only the axes of a block can be in the way.
    const auto has_block = [](const Site& site, std::size_t levels) {
      while (levels > 0 && !site.path[levels - 1].Is<ScheduleBlockRealize>()) --levels;
      return levels > 0;
    };
    if (!has_block(from, from.level()) && !has_block(to, to.path.size())) return;
    const auto has_variable = [](const Node& part) {
      return part.Is<VarNode>() || part.header()->Has(detail::Header::kOpen);
    };
    if (IsExpr(node.kind()) && !AnyNode(Downcast<Expr>(node), has_variable)) return;
  }
  for (const Node& name : FreeNames(node)) RequireSameName(name, from, to);
}

bool IsInjective(Domain domain, std::vector<Expr> coordinates, std::size_t depth, std::size_t end,
                 const Simplifier& known) {
  const Access point{
      {}, std::move(coordinates), true, std::make_shared<Domain>(std::move(domain)), {}, {}};
  return depth >= end ||
         !FindConflict(point, point, {.same = depth, .a_first = Depths(depth, end)}, known);
}

}  // namespace cinn_ir::scheduling
