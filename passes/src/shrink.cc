#include <cinn_ir/regions.h>
#include <cinn_ir/rewriter.h>
#include <cinn_ir/substitute.h>
#include <cinn_ir/visitor.h>

#include <algorithm>
#include <span>

#include "lowering.h"

namespace cinn_ir::passes {
namespace {

/// A buffer with more accesses keeps its size, since they are compared in pairs.
constexpr std::size_t kMostAccesses = 64;

struct Shrunk {
  Tensor tensor;
  std::vector<Expr> origin;  ///< Empty along an axis that keeps its indices.
  bool moves = false;
};

class Shrinker {
 public:
  explicit Shrinker(const LoweredFunc& func) : func_(func), survey_(func) {}

  LoweredFunc Run() {
    FindCandidates();
    if (candidates_.empty()) return func_;
    shadowed_ = ShadowedNames(func_);
    for (const Argument& arg : func_->args) parameters_.insert(arg.value.header());
    NodeMap<std::vector<Access>> by_buffer;
    for (Access& access : CollectAccesses(func_->body).memory) {
      if (access.buffer.defined()) by_buffer[access.buffer.header()].push_back(std::move(access));
    }
    for (const Buffer& buffer : candidates_) {
      if (!escaped_.contains(buffer.header())) Consider(buffer, by_buffer[buffer.header()]);
    }
    return shrunk_.empty() ? func_ : Apply();
  }

 private:
  /// A load in a shape, a stride or an offset is not among the accesses that are collected.
  void KeepWhatSizes(const Node& entity) {
    ForEachChild(entity, [&](const Node& child, Role /*role*/) {
      if (!IsExpr(child.kind()) || IsLeaf(child.kind())) return;
      const Effects effects = EffectsOf(child);
      for (const Buffer& buffer : effects.reads) escaped_.insert(buffer.header());
      for (const Buffer& buffer : effects.writes) escaped_.insert(buffer.header());
    });
  }

  void FindCandidates() {
    for (const Buffer& buffer : func_->temp_buffers) {
      candidates_.push_back(buffer);
      KeepWhatSizes(buffer);
    }
    NodeSet declared;
    ForEachNode(func_->body, [&](const Node& node) {
      if (const auto* declaration = node.As<DeclareBuffer>()) {
        const bool is_first = declared.insert(declaration->buffer.header()).second;
        if (is_first) candidates_.push_back(declaration->buffer);
        KeepWhatSizes(declaration->buffer);
      } else if (const auto* view = node.As<DeclareTensor>()) {
        escaped_.insert(view->tensor->buffer.header());
        KeepWhatSizes(view->tensor);
      } else if (!node.Is<Load>() && !node.Is<Store>()) {
        Effects own;
        own.AddOwn(node);
        for (const Buffer& buffer : own.writes) escaped_.insert(buffer.header());
      }
    });
  }

  bool IsPlain(const Buffer& buffer, const std::vector<Access>& accesses) const {
    if (accesses.empty() || accesses.size() > kMostAccesses || !buffer->shape ||
        !buffer->strides.empty() || buffer->offset.defined() ||
        shadowed_.contains(buffer.header())) {
      return false;
    }
    const auto is_stable = [&](const Expr& extent) { return IsVisible(extent, {}); };
    const auto is_element = [&](const Access& access) {
      const auto* load = access.node.As<Load>();
      const auto* store = access.node.As<Store>();
      if (!access.element || (load == nullptr && store == nullptr)) return false;
      const List<Expr>& indices = load != nullptr ? load->indices : store->indices;
      return indices.size() == buffer->shape->size() &&
             std::all_of(indices.begin(), indices.end(), IsIndexLike) &&
             access.born_depth == accesses[0].born_depth &&
             CommonDepth(access, accesses[0]) >= access.born_depth;
    };
    return std::all_of(buffer->shape->begin(), buffer->shape->end(), is_stable) &&
           std::all_of(accesses.begin(), accesses.end(), is_element);
  }

  /// Whether `expr` means the same all through the loops whose variables are `loops`.
  bool IsVisible(const Expr& expr, const NodeSet& loops) const {
    return IsPure(expr) && !AnyNode(expr, [&](const Node& node) {
             const detail::Header* name = node.header();
             return node.Is<VarNode>() && (shadowed_.contains(name) || survey_.IsMutable(node) ||
                                           (!parameters_.contains(name) && !loops.contains(name)));
           });
  }

  static bool CanHold(const LoopRange& range, const Buffer& buffer) {
    if (!range.loop.defined() || range.loop->kind == ForKind::kVectorized) return false;
    return range.loop->kind != ForKind::kBound || IsPrivateTo(buffer, range.loop->thread_axis);
  }

  /// A block has one shared buffer. So its threads must keep their own elements, and iterations
  /// that come to reuse them need a barrier in between.
  static bool KeepsThreadsApart(const Buffer& buffer, const std::vector<Access>& accesses,
                                std::size_t depth) {
    const auto is_bound = [](const LoopRange& range) {
      return range.loop.defined() && range.loop->kind == ForKind::kBound;
    };
    const auto is_thread = [&](const LoopRange& range) {
      return is_bound(range) && !IsBlockAxis(range.loop->thread_axis);
    };
    const auto has_threads = [&](const Access& access) {
      return std::ranges::any_of(access.loops(), is_thread);
    };
    if (CopiesOf(buffer) != Copies::kPerBlock || std::ranges::none_of(accesses, has_threads))
      return true;
    const std::span around = std::span(accesses[0].loops()).first(depth);
    if (std::ranges::any_of(around, is_thread)) return false;
    if (std::all_of(std::ranges::find_if(around, is_bound), around.end(), is_bound)) return true;
    const List<Stmt>& body = around.back().loop->body->stmts;
    return IsBarrier(body.front()) || IsBarrier(body.back());
  }

  static bool CarriesNothing(const std::vector<Access>& accesses, std::size_t depth) {
    Simplifier known;
    accesses[0].domain->Enter(known, 0);
    return std::all_of(accesses.begin(), accesses.end(), [&](const Access& access) {
      const Simplifier::Scope scope(known);
      access.domain->Enter(known, depth);
      return access.is_write || IsWrittenBefore(access, accesses, depth, known);
    });
  }

  void Consider(const Buffer& buffer, const std::vector<Access>& accesses) {
    if (!IsPlain(buffer, accesses)) return;
    const std::vector<LoopRange>& loops = accesses[0].loops();
    const std::size_t born = accesses[0].born_depth;
    std::size_t most = loops.size();
    for (const Access& access : accesses) most = std::min(most, CommonDepth(access, accesses[0]));
    std::size_t depth = born;
    while (depth < most && CanHold(loops[depth], buffer)) ++depth;
    for (;; --depth) {
      const bool may_hold = KeepsThreadsApart(buffer, accesses, depth) &&
                            (depth == born || CarriesNothing(accesses, depth));
      if (may_hold && Cut(buffer, accesses, depth)) break;
      if (depth == born) return;
    }
    if (depth == born) return;
    shrunk_.at(buffer.header()).moves = true;
    moved_into_[loops[depth - 1].loop.header()].push_back(buffer);
  }

  /// Records the box that the accesses use at `depth`, if it is smaller than the buffer.
  bool Cut(const Buffer& buffer, const std::vector<Access>& accesses, std::size_t depth) {
    Simplifier known;
    Substitution written_names;
    NodeSet visible;
    for (std::size_t i = 0; i < depth; ++i) {
      const LoopRange& range = accesses[0].loops()[i];
      if (!range.loop.defined()) return false;
      known.Bind(range.var, range.begin, range.end);
      written_names.emplace_back(range.var, range.loop->var);
      visible.insert(range.loop->var.header());
    }
    std::vector<Hull> hulls;
    hulls.reserve(accesses.size());
    for (const Access& access : accesses) hulls.push_back(HullOf(RegionOf(access, depth), known));
    BufferNode fields = *buffer;
    std::vector<Expr> origin(fields.shape->size());
    bool is_smaller = false;
    for (std::size_t axis = 0; axis < origin.size(); ++axis) {
      const std::optional<Extent> box = Union(hulls, axis, known);
      if (!box) continue;
      const std::optional<std::int64_t> last = box->max.AsConstant();
      Expr& extent = (*fields.shape)[axis];
      if (!last || *last < 0 || *last >= AsInteger(extent).value_or(INT32_MAX) - 1) continue;
      const Expr first = Substitute(box->min.ToExpr(kInt32), written_names);
      if (!IsVisible(first, visible) || AnyNode(first, [](const Node& node) {
            return IsExpr(node.kind()) && MayTrapItself(Downcast<Expr>(node));
          })) {
        continue;
      }
      origin[axis] = first;
      extent = Linear(*last + 1).ToExpr(kInt32);
      is_smaller = true;
    }
    if (is_smaller) shrunk_[buffer.header()] = {Tensor(Buffer(Make(fields))), std::move(origin)};
    return is_smaller;
  }

  /// The least index along `axis`, and as `max` the greatest distance from it.
  static std::optional<Extent> Union(const std::vector<Hull>& hulls, std::size_t axis,
                                     const Simplifier& known) {
    std::optional<Linear> least;
    for (const Hull& hull : hulls) {
      const std::optional<Extent>& extent = hull.loose[axis];
      if (!extent || extent->min.overflowed) return std::nullopt;
      if (least && known.ProveNonNegative(extent->min - *least)) continue;
      if (least && !known.ProveNonNegative(*least - extent->min)) return std::nullopt;
      least = extent->min;
    }
    if (!least) return std::nullopt;
    std::int64_t reach = 0;
    for (const Hull& hull : hulls) {
      const std::optional<Extent>& extent = hull.loose[axis];
      if (extent) reach = std::max(reach, known.Bounds(extent->max - *least).max);
    }
    return Extent{*least, reach};
  }

  template <class Access>
  Node Retarget(const Node& node) const {
    const auto found = shrunk_.find(node.As<Access>()->tensor->buffer.header());
    if (found == shrunk_.end()) return node;
    Access access = *node.As<Access>();
    access.tensor = found->second.tensor;
    for (std::size_t i = 0; i < access.indices.size(); ++i) {
      const Expr& origin = found->second.origin[i];
      if (origin.defined()) access.indices[i] = Make(Sub{access.indices[i], origin});
    }
    return Make(std::move(access));
  }

  /// The declarations go in first, while the loops are still the nodes that were analysed.
  Node MoveDeclarations(const Node& node) const {
    if (const auto* declaration = node.As<DeclareBuffer>()) {
      const auto found = shrunk_.find(declaration->buffer.header());
      if (found == shrunk_.end()) return node;
      if (found->second.moves) return Body();
      return Make(DeclareBuffer{found->second.tensor->buffer});
    }
    Node result = MapChildren(node, [&](const Node& child, Role /*role*/) {
      return IsStmt(child.kind()) ? WithStack([&] { return MoveDeclarations(child); }) : child;
    });
    const auto found = moved_into_.find(node.header());
    if (found == moved_into_.end()) return result;
    For loop = *result.As<For>();
    std::vector<Stmt> stmts;
    for (const Buffer& buffer : found->second) {
      stmts.push_back(Make(DeclareBuffer{shrunk_.at(buffer.header()).tensor->buffer}));
    }
    stmts.push_back(loop.body);
    loop.body = std::move(stmts);
    return Make(std::move(loop));
  }

  LoweredFunc Apply() const {
    FuncNode func = *func_;
    std::vector<Def<Buffer>> temporaries;
    for (const Buffer& buffer : func_->temp_buffers) {
      const auto found = shrunk_.find(buffer.header());
      if (found == shrunk_.end()) {
        temporaries.emplace_back(buffer);
      } else if (!found->second.moves) {
        temporaries.emplace_back(found->second.tensor->buffer);
      }
    }
    func.temp_buffers = std::move(temporaries);
    func.body = Downcast<Stmt>(Rewrite(MoveDeclarations(func.body), [&](const Node& node) {
      if (node.Is<Load>()) return Retarget<Load>(node);
      return node.Is<Store>() ? Retarget<Store>(node) : node;
    }));
    return Make(std::move(func));
  }

  const LoweredFunc& func_;
  Survey survey_;
  std::vector<Buffer> candidates_;
  NodeSet escaped_;
  NodeSet shadowed_;
  NodeSet parameters_;
  NodeMap<Shrunk> shrunk_;
  NodeMap<std::vector<Buffer>> moved_into_;  // By loop.
};

}  // namespace

LoweredFunc ShrinkTemporaries(const LoweredFunc& func) {
  // A dump's temporary may be a view of an output, and set-up code may hand one to a callee.
  if (IsDump(func->args) || !func->setup.empty() || !func->cleanup.empty()) return func;
  return Shrinker(func).Run();
}

}  // namespace cinn_ir::passes
