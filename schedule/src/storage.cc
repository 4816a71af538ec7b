// Primitives that add a cache, or change where a buffer lives.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "copier.h"
#include "edit.h"
#include "faults.h"
#include "names.h"
#include "primitives.h"
#include "stage.h"

namespace cinn_ir::scheduling {
namespace {

void RequireScopeName(const Step& step, const std::string& scope) {
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (scope.empty() || !std::all_of(scope.begin(), scope.end(), is_letter)) {
    step.Refuse("a scope is a name, such as local, shared or global");
  }
}

const Tensor& TensorOf(const Access& access) {
  const auto* load = access.node.As<Load>();
  return load != nullptr ? load->tensor : access.node.As<Store>()->tensor;
}

bool HasOwnShape(const Tensor& tensor) {
  return tensor.is_own_view() ||
         Tensor(Make(TensorNode{tensor->buffer->name, tensor->type, tensor->shape, tensor->buffer}))
             .is_own_view();
}

bool IsInside(const Access& access, const Site& block) {
  return access.owner.SameAs(block.stmt()) || Contains(block.stmt(), access.statement);
}

/// The block's loads or stores, as they stand in its text.
const Access& Nth(const Step& step, const Site& block, const AccessList& accesses, bool is_write,
                  int ordinal) {
  int count = 0;
  for (const Access& access : accesses) {
    if (!access.owner.SameAs(block.stmt()) ||
        !(is_write ? access.node.Is<Store>() : access.node.Is<Load>()) || count++ != ordinal)
      continue;
    if (!access.element || !HasOwnShape(TensorOf(access)))
      step.Refuse(Show(access.node) + " views its buffer in another shape");
    return access;
  }
  step.Refuse(fmt::format("it has {} {}, counted from 0", count, is_write ? "stores" : "loads"));
}

Tensor DeclareCache(Step& step, const Site& block, const Buffer& buffer, const std::string& scope) {
  RequireScopeName(step, scope);
  const std::string name =
      step.program.FreshName(buffer->name.str().append("_").append(scope).append("_temp_buffer"));
  Tensor cache(Buffer(Make(
      BufferNode{.name = name, .type = buffer->type, .shape = buffer->shape, .scope = scope})));
  for (const Expr& extent : buffer->shape ? std::span(*buffer->shape) : std::span<const Expr>()) {
    if (extent.Is<IntImm>()) continue;
    if (AnyNode(extent, [](const Node& node) { return IsLoopVar(node); }))
      step.Refuse(fmt::format("the shape of {} depends on a loop", buffer->name.view()));
    step.RequireOuterNames(extent, block);
    if (!step.program.IsTemporary(buffer) && !step.program.IsVisible(buffer))
      RequireSafeExtent(step, extent);
  }
  step.program.Declare(cache);
  return cache;
}

/// The outermost level around the block whose statement holds no access that `disturbs`, and is
/// inside the declaration of `buffer`.
std::size_t QuietLevel(const Step& step, const Site& block, const Access& own,
                       const AccessList& accesses, FunctionRef<bool(const Access&)> disturbs) {
  if (own.born_depth > block.loops.size())
    step.Refuse(fmt::format("{} is declared inside the block", own.buffer->name.view()));
  std::size_t level = own.born_depth == 0 ? 0 : block.loops[own.born_depth - 1] + 1;
  for (; level < block.level(); ++level) {
    const Stmt& stmt = block.path[level];
    const auto is_inside = [&](const Access& access) {
      return disturbs(access) && Contains(stmt, access.statement);
    };
    if (!stmt.Is<Block>() && std::none_of(accesses.begin(), accesses.end(), is_inside)) break;
  }
  return level;
}

/// `site.path[level]`, with the block at the end of `site` replaced.
Stmt WithBlock(const Site& site, std::size_t level, const Stmt& block) {
  Stmt result = block;
  for (std::size_t at = site.level(); at > level; --at) {
    result = WithChild(site.path[at - 1], site.path[at], std::move(result));
  }
  return result;
}

}  // namespace

BlockRef CacheRead(Step& step, const Site& block, int load, const std::string& scope) {
  Program& program = step.program;
  const AccessList accesses = program.AccessesIn(block.nest);
  const Access& chosen = Nth(step, block, accesses, false, load);
  const Tensor& source = TensorOf(chosen);
  const auto writes_it = [&](const Access& access) {
    return access.is_write && access.MayTouch(chosen.buffer);
  };
  std::vector<const Access*> reads;
  for (const Access& access : accesses) {
    if (!IsInside(access, block)) continue;
    if (writes_it(access))
      step.Refuse(fmt::format("the block also writes {}, so a copy would go stale",
                              chosen.buffer->name.view()),
                  "use cache_write");
    if (access.node.Is<Load>() && TensorOf(access).SameAs(source)) reads.push_back(&access);
  }
  const std::size_t level = QuietLevel(step, block, chosen, accesses, writes_it);
  // As in CINN, the copy follows the producer, or else opens the function.
  std::size_t position = block.nest;
  const auto stops = [&](const Nest& nest) {
    return IsDeclaration(nest.stmt().kind()) ||
           (nest.Touches(chosen.buffer) && nest.effects().MayWrite(chosen.buffer));
  };
  while (level == 0 && position > 0 && !stops(program.nest(position - 1))) --position;

  const Tensor cache = DeclareCache(step, block, chosen.buffer, scope);
  const bool is_input = program.IsInitialized(chosen.buffer);
  std::vector<Region> written;
  const auto precedes = [&](const Access& write) {
    return CommonDepth(write, chosen) <= block.DepthAt(level) &&
           !Contains(block.path[level], write.statement);
  };
  if (!is_input && level > 0) written = WrittenBefore(chosen, accesses, precedes);
  if (!is_input && level == 0 && position > 0)
    written = WrittenBefore(chosen, program.AccessesIn(position - 1), precedes);
  const Stmt copy = CopyOf(step, {block, level, std::move(reads)}, cache->name, cache, source,
                           std::move(written), is_input);
  const Stmt reader = Redirect(block.stmt(), source, cache);
  if (level > 0) {
    program.Replace(block, level, Sequence({copy, WithBlock(block, level, reader)}));
  } else {
    program.Replace(block, reader);
    program.InsertNest(position, copy);
  }
  return cache->name.str();
}

BlockRef CacheWrite(Step& step, const Site& block, int store, const std::string& scope) {
  Program& program = step.program;
  const BufferList written = block.effects().writes;
  const AccessList accesses = program.AccessesIn([&](std::size_t index, const Nest& nest) {
    return index == block.nest || (index < block.nest && nest.TouchesAny(written));
  });
  const Access& write = Nth(step, block, accesses, true, store);
  const Tensor& target = TensorOf(write);
  std::vector<const Access*> writes;
  std::vector<const Access*> reads;
  for (const Access& access : accesses) {
    if (!IsInside(access, block) || !access.MayTouch(write.buffer)) continue;
    if ((!access.node.Is<Load>() && !access.node.Is<Store>()) || !TensorOf(access).SameAs(target)) {
      step.Refuse(fmt::format("{} may touch {} in another way", Show(access.node),
                              write.buffer->name.view()));
    }
    (access.is_write ? writes : reads).push_back(&access);
  }
  const Access* init = writes.size() == 1 ? FindInit(write, accesses) : nullptr;
  const auto is_foreign = [&](const Access& access) {
    return access.MayTouch(write.buffer) && !IsInside(access, block) && &access != init;
  };
  std::size_t level = QuietLevel(step, block, write, accesses, is_foreign);
  if (init != nullptr) {
    // The init goes to the cache too if it starts all that the block goes on to write and read.
    const std::size_t depth = block.DepthAt(level);
    const bool is_enclosed = level == 0 || Contains(block.path[level - 1], init->owner);
    const bool is_alone = std::none_of(accesses.begin(), accesses.end(), [&](const Access& access) {
      return is_foreign(access) &&
             (access.owner.SameAs(init->owner) || CommonDepth(access, *init) > depth);
    });
    const std::size_t common = CommonDepth(*init, write);
    const auto is_started = [&](const Access* access) {
      return IsWrittenBefore(*access, *init, common, program.known());
    };
    if (!is_enclosed || !is_alone || !HasOwnShape(TensorOf(*init)) || !is_started(&write) ||
        !std::all_of(reads.begin(), reads.end(), [&](const Access* read) {
          return read->update.defined() || is_started(read);
        })) {
      init = nullptr;
      level = QuietLevel(step, block, write, accesses, is_foreign);
    }
  }

  const Tensor cache = DeclareCache(step, block, write.buffer, scope);
  const Stmt back = CopyOf(step, {block, level, init != nullptr ? std::vector{init} : writes},
                           BlockName(block.stmt()), target, cache);
  Stmt fill = Nothing();
  if (init == nullptr && !reads.empty()) {
    if (!write.update.defined() || writes.size() > 1)
      step.Refuse(fmt::format("the block reads {}, and is no reduction", Show(reads[0]->node)));
    fill = CopyOf(step, {block, level, reads}, program.FreshName(cache->name.str() + "_fill"),
                  cache, target);
  }
  Stmt computing = Redirect(block.stmt(), target, cache);
  if (const auto* realize = computing.As<ScheduleBlockRealize>()) {
    ScheduleBlock renamed = *realize->block;
    renamed.name = cache->name;
    computing = Make(ScheduleBlockRealize{realize->values, Make(std::move(renamed))});
  }
  program.Replace(block, level, Sequence({fill, WithBlock(block, level, computing), back}));
  if (init != nullptr) {
    const Tensor& old = TensorOf(*init);
    const auto is_old = [&](const Tensor& view) { return view.SameAs(old); };
    const auto uses = [&](const Access& access) {
      return access.node.Is<Store>() || access.node.Is<Load>() ? is_old(TensorOf(access)) : false;
    };
    const auto is_only_use = [&] {
      const AccessList all = program.AccessesIn(
          [&](std::size_t, const Nest& nest) { return nest.Touches(write.buffer); });
      return std::count_if(all.begin(), all.end(), uses) == 1;
    };
    Tensor view = cache;
    if (std::any_of(program.views().begin(), program.views().end(), is_old) && is_only_use()) {
      view = Make(TensorNode{old->name, old->type, old->shape, cache->buffer});
      program.Undeclare(old);
      program.Declare(view);
    }
    program.Replace(program.Locate(init->owner, Program::NestOf(*init)),
                    Redirect(init->owner, old, view));
  }
  if (!computing.Is<Store>()) return cache->name.str();
  return program.NameOf(program.Locate(computing, block.nest));
}

void SetBuffer(Step& step, const Site& block, const std::string& scope, bool fixed) {
  Program& program = step.program;
  RequireScopeName(step, scope);
  const Buffer old = Nth(step, block, program.AccessesIn(block.nest), true, 0).buffer;
  if (program.IsVisible(old) || !program.IsTemporary(old))
    step.Refuse(fmt::format("{} is not a temporary of the function", old->name.view()));
  RequireKnownWriters(step, old);
  BufferNode fields = *old;
  fields.scope = Name(scope);
  fields.memory_type = MemoryType::kAuto;
  if (fixed) {
    // One element will do if each iteration uses one, and writes it first.
    const AccessList all =
        program.AccessesIn([&](std::size_t, const Nest& nest) { return nest.Touches(old); });
    AccessList accesses;
    for (const Access& access : all) {
      if (access.MayTouch(old)) accesses.push_back(access);
    }
    const Access& first = accesses.front();
    std::size_t depth = first.loops().size();
    for (const Access& access : accesses) depth = std::min(depth, CommonDepth(first, access));
    for (const Access& access : accesses) {
      Simplifier known = program.known();
      Domain{access.loops(), {}}.Enter(known, access.loops().size());
      const auto is_same = [&](const Expr& a, const Expr& b) {
        return IsPure(a) && !access.domain->Varies(known.Simplify(a), depth) &&
               (known.Linearize(a) - known.Linearize(b)).AsConstant() == 0;
      };
      if (!access.element || !first.element ||
          !std::equal(access.element->begin(), access.element->end(), first.element->begin(),
                      first.element->end(), is_same) ||
          (!access.is_write && !IsWrittenBefore(access, accesses, depth, program.known()))) {
        step.Refuse(fmt::format("more than one element of {} is in use at a time, as by {}",
                                old->name.view(), Show(access.node)),
                    "compute it at its consumer's innermost loop first");
      }
    }
    if (std::all_of(accesses.begin(), accesses.end(),
                    [](const Access& access) { return access.is_write; })) {
      step.Refuse(
          fmt::format("nothing reads {}, so it may be a view of an output", old->name.view()));
    }
    fields.shape = List<Expr>{1};
    fields.strides = {};
  }
  const Buffer buffer = Make(std::move(fields));
  if (HidesScope(buffer) && CopiesOf(buffer) != Copies::kOne) {
    step.Refuse(fmt::format("in a dump, the name {} gives its scope", old->name.view()),
                "declare its shape first");
  }
  const auto moved = [&](const Tensor& tensor) -> Tensor {
    if (fixed && tensor->type != old->type)
      step.Refuse(fmt::format("{} views it as another type", tensor->name.view()));
    return Make(
        TensorNode{tensor->name, tensor->type, fixed ? buffer->shape : tensor->shape, buffer});
  };
  const Tensor old_view(old);
  const Tensor new_view(buffer);
  const auto rule = [&](const Node& node) -> Node {
    if (node.SameAs(old)) return Node(buffer);
    if (node.SameAs(old_view)) return Node(new_view);
    // A view whose fields have been entered has its new buffer already, but not its shape.
    if (const auto* view = node.As<TensorNode>();
        view != nullptr && (view->buffer.SameAs(old) || view->buffer.SameAs(buffer)))
      return moved(Downcast<Ref<TensorNode>>(node));
    const auto* load = node.As<Load>();
    const auto* store = node.As<Store>();
    if (fixed && load != nullptr && load->tensor->buffer.SameAs(buffer))
      return Make(Load{load->tensor, {0}});
    if (fixed && store != nullptr && store->tensor->buffer.SameAs(buffer))
      return Make(Store{store->tensor, {0}, store->value});
    return {};
  };
  for (std::size_t i = 0; i < program.size(); ++i) {
    if (!program.has_declarations() && !program.nest(i).Touches(old)) continue;
    const Stmt stmt = RewriteStorage(program.nest(i).stmt(), rule);
    if (!stmt.SameAs(program.nest(i).stmt())) program.ReplaceNest(i, stmt);
  }
  const std::vector<Tensor> views = program.views();
  program.Undeclare(old_view);
  program.Declare(new_view);
  for (const Tensor& view : views) {
    if (view->buffer.SameAs(old)) program.Declare(moved(view));
  }
}

}  // namespace cinn_ir::scheduling
