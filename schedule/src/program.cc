#include "program.h"

#include <cinn_ir/verify.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "edit.h"
#include "names.h"

namespace cinn_ir::scheduling {
namespace {

std::uint64_t Bit(const Name& name) { return std::uint64_t{1} << (name.hash() & 63); }

bool IsBlock(const Stmt& stmt) { return stmt.Is<ScheduleBlockRealize>() || stmt.Is<Store>(); }

/// Whether the stores in `stmt` belong to it, and so have no names of their own.
bool OwnsStores(const Stmt& stmt) {
  const auto* realize = stmt.As<ScheduleBlockRealize>();
  return realize != nullptr && (!realize->values.empty() || realize->block->name.view() != "root");
}

/// Calls `visit` with the site of each loop, block and bare store, until it returns true.
bool Walk(const Stmt& stmt, Site& site, bool in_block, FunctionRef<bool(const Site&)> visit) {
  const bool is_loop = stmt.Is<For>();
  if (in_block && stmt.Is<Store>()) return false;
  if (is_loop) site.loops.push_back(site.path.size());
  site.path.push_back(stmt);
  if (((is_loop || IsBlock(stmt)) && visit(site)) || AnyBody(stmt, [&](const Stmt& inner) {
        return Walk(inner, site, in_block || OwnsStores(stmt), visit);
      })) {
    return true;
  }
  site.path.pop_back();
  if (is_loop) site.loops.pop_back();
  return false;
}

Site Start(std::size_t nest) {
  Site site{nest, {}, {}};
  site.path.reserve(24);
  site.loops.reserve(12);
  return site;
}

void Summarize(const Stmt& stmt, bool in_block, Nest& nest) {
  if (const auto* loop = stmt.As<For>()) {
    nest.is_concurrent |= IsConcurrent(loop->kind);
    nest.is_bound |= loop->kind == ForKind::kBound;
  } else if (IsBlock(stmt) && !(in_block && stmt.Is<Store>())) {
    nest.blocks.push_back(BlockName(stmt));
    nest.mask |= Bit(BlockName(stmt));
  }
  AnyBody(stmt, [&](const Stmt& inner) {
    Summarize(inner, in_block || OwnsStores(stmt), nest);
    return false;
  });
}

std::shared_ptr<const Nest> MakeNest(const Stmt& stmt, const Stmt& original = {}) {
  auto nest = std::make_shared<Nest>(Nest{stmt, original, {}, EffectsOf(stmt)});
  Summarize(stmt, false, *nest);
  for (const Buffer& buffer : nest->effects.reads) nest->mask |= Bit(buffer->name);
  for (const Buffer& buffer : nest->effects.writes) nest->mask |= Bit(buffer->name);
  return nest;
}

/// Statements become a function whose parameters are their free names.
LoweredFunc AsFunction(const Node& root) {
  if (root.Is<FuncNode>()) return Downcast<LoweredFunc>(root);
  const auto* module = root.As<ModuleNode>();
  if (module != nullptr && module->functions.size() == 1) return module->functions[0];
  if (!root.defined() || !IsStmt(root.kind())) throw ScheduleError("a schedule takes one function");
  std::vector<Argument> args;
  std::vector<Stmt> body;
  for (const Node& name : FreeNames(root)) {
    const auto* view = name.As<TensorNode>();
    const Node value = view != nullptr ? Node(view->buffer) : name;
    if (view != nullptr)
      body.push_back(Make(DeclareTensor{Tensor(Downcast<Ref<TensorNode>>(name))}));
    if (std::none_of(args.begin(), args.end(),
                     [&](const Argument& arg) { return arg.value.SameAs(value); })) {
      args.push_back({value});
    }
  }
  body.push_back(Downcast<Stmt>(root));
  return Make(FuncNode{"main", List<Argument>(std::move(args)), std::move(body)});
}

Stmt Rebuilt(const Stmt& parent, const Stmt& child, const Stmt& replacement) {
  if (const auto* loop = parent.As<For>()) {
    const bool is_idle =
        IsNothing(replacement) && !HasImpureCall(loop->begin) && !HasImpureCall(loop->end);
    return is_idle ? replacement : WithBody(*loop, replacement);
  }
  Stmt result = MapBodies(
      parent, [&](const Stmt& inner) { return inner.SameAs(child) ? replacement : inner; });
  if (const auto* branch = result.As<IfThenElse>()) {
    if (IsNothing(branch->then_case) && IsNothing(branch->else_case) &&
        !HasImpureCall(branch->condition)) {
      return Nothing();
    }
  }
  return result.Is<ScheduleBlockRealize>() ? WithBlockBody(result, BlockBody(result)) : result;
}

}  // namespace

struct Program::Line {
  Line(std::string line, std::shared_ptr<Line> before)
      : text(std::move(line)), previous(std::move(before)) {}
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;
  ~Line() {  // A long trace must not be freed by recursion.
    while (previous != nullptr && previous.use_count() == 1)
      previous = std::shared_ptr(previous->previous);
  }
  std::string text;
  std::shared_ptr<Line> previous;
};

Site Site::UpTo(std::size_t last) const {
  Site site = *this;
  site.path.resize(last + 1);
  std::erase_if(site.loops, [&](std::size_t at) { return at > last; });
  return site;
}

std::size_t CommonDepth(const Site& a, const Site& b) {
  std::size_t depth = 0;
  while (depth < a.loops.size() && depth < b.loops.size() &&
         a.loop(depth).var.SameAs(b.loop(depth).var))
    ++depth;
  return depth;
}

Program::Program(const Node& root, std::uint64_t seed) : func_(AsFunction(root)), random_(seed) {
  Verify(func_);
  const List<Stmt>* stmts = &func_->body->stmts;
  std::vector<Tensor> views;
  const Stmt* first = stmts->begin();
  for (; first != stmts->end() && first->Is<DeclareTensor>(); ++first)
    views.push_back(first->As<DeclareTensor>()->tensor);
  views_ = std::make_shared<std::vector<Tensor>>(std::move(views));
  if (stmts->end() - first == 1 && first->Is<ScheduleBlockRealize>() && !OwnsStores(*first)) {
    root_ = first->As<ScheduleBlockRealize>()->block;
    stmts = &root_->body->stmts;
    first = stmts->begin();
  }
  for (; first != stmts->end(); ++first) nests_.push_back(MakeNest(WithNewLoops(*first), *first));

  Simplifier known;
  for (const Argument& arg : func_->args) {
    const auto* buffer = arg.value.As<BufferNode>();
    if (buffer == nullptr || !buffer->shape) continue;
    for (const Expr& extent : *buffer->shape) {
      if (extent.Is<VarNode>() && known.Bounds(extent).min < 0)
        known.Bind(Downcast<Ref<VarNode>>(extent), 0);
    }
  }
  for (const auto& nest : nests_) {  // A Let may hide a size.
    const auto hide = [&](const Stmt& stmt, const auto& self) -> bool {
      has_declarations_ |= IsDeclaration(stmt.kind());
      if (const auto* let = stmt.As<Let>(); let != nullptr && known.Bounds(let->var).min == 0)
        known.Bind(let->var);
      return AnyBody(stmt, [&](const Stmt& inner) { return self(inner, self); });
    };
    hide(nest->stmt, hide);
    has_given_kernels_ |= nest->is_bound && nest->effects.has_barrier;
  }
  known_ = std::make_shared<Simplifier>(std::move(known));
}

LoweredFunc Program::Export() const {
  if (last_step_ == nullptr) return func_;
  std::vector<Stmt> stmts;
  stmts.reserve(nests_.size());
  for (const auto& nest : nests_)
    stmts.push_back(nest->original.defined() ? nest->original : WithPlainNames(nest->stmt));
  std::vector<Stmt> body;
  for (const Tensor& view : *views_) body.push_back(Make(DeclareTensor{view}));
  body.push_back(Sequence(std::move(stmts)));
  if (root_.defined())
    body.back() = WithBlockBody(Make(ScheduleBlockRealize{{}, root_}), body.back());
  FuncNode func = *func_;
  func.body = std::move(body);
  std::vector<Def<Buffer>> buffers = func.temp_buffers.ToVector();
  for (const BufferChange& change : buffers_) {
    std::erase_if(buffers, [&](const Buffer& buffer) { return buffer.SameAs(change.buffer); });
    if (change.is_declared) buffers.emplace_back(change.buffer);
  }
  func.temp_buffers = std::move(buffers);
  return Make(std::move(func));
}

Simplifier Program::KnownInside(const Site& loop) const {
  Simplifier known = KnownOutside(loop, loop.level());
  known.Bind(loop.loop().var, loop.loop().begin, loop.loop().end);
  return known;
}

Simplifier Program::KnownOutside(const Site& site, std::size_t level) const {
  Simplifier known = *known_;
  for (std::size_t i = 0; i < level; ++i) {
    const Stmt& stmt = site.path[i];
    if (const auto* loop = stmt.As<For>()) known.Bind(loop->var, loop->begin, loop->end);
    if (const auto* branch = stmt.As<IfThenElse>()) {
      known.Assume(site.path[i + 1].SameAs(branch->then_case) ? branch->condition
                                                              : Expr(Make(Not{branch->condition})));
    } else if (const auto* realize = stmt.As<ScheduleBlockRealize>()) {
      for (const Axis& axis : realize->block->axes) known.Bind(axis.var);
    } else if (const auto* block = stmt.As<Block>()) {
      for (const Stmt* before = block->stmts.begin(); !before->SameAs(site.path[i + 1]); ++before) {
        if (const auto* let = before->As<Let>()) known.Bind(let->var);
      }
    }
  }
  return known;
}

std::vector<Site> Program::Named(const Name& name) const {
  std::vector<Site> sites;
  const std::uint64_t bit = Bit(name);
  for (std::size_t i = 0; i < nests_.size(); ++i) {
    const Nest& nest = *nests_[i];
    if ((nest.mask & bit) == 0) continue;
    auto left = std::count(nest.blocks.begin(), nest.blocks.end(), name);
    if (left == 0) continue;
    Site site = Start(i);
    Walk(nest.stmt, site, false, [&](const Site& at) {
      if (at.stmt().Is<For>() || BlockName(at.stmt()) != name) return false;
      sites.push_back(at);
      return --left == 0;
    });
  }
  return sites;
}

std::optional<Site> Program::TryFind(const BlockRef& block) const {
  std::vector<Site> sites = Named(block);
  for (Site& site : sites) {
    if (!site.stmt().Is<Store>()) return std::move(site);
  }
  if (!sites.empty()) return std::move(sites[0]);
  const std::size_t colon = block.rfind(':');
  if (colon == std::string::npos) return std::nullopt;
  std::size_t ordinal = 0;
  const char* end = block.data() + block.size();
  const auto parsed = std::from_chars(block.data() + colon + 1, end, ordinal);
  sites = Named(block.substr(0, colon));
  if (parsed.ec != std::errc() || parsed.ptr != end || ordinal >= sites.size()) return std::nullopt;
  return std::move(sites[ordinal]);
}

Site Program::Find(const BlockRef& block) const {
  if (std::optional<Site> site = TryFind(block)) return std::move(*site);
  constexpr std::size_t kMostListed = 200;
  std::string names;
  for (const auto& nest : nests_) {
    for (const Name& name : nest->blocks) {
      if (names.size() < kMostListed) names += (names.empty() ? "" : ", ") + name.str();
    }
  }
  throw ScheduleError(fmt::format("there is no block {}\nhint: the blocks are {}{}", block, names,
                                  names.size() < kMostListed ? "" : ", ..."));
}

Site Program::Find(const LoopRef& loop) const {
  if (!loop.var_.defined()) throw ScheduleError("this loop handle is empty");
  std::optional<Site> site = TryFind(loop.block_);
  for (std::size_t depth = 0; site && depth < site->loops.size(); ++depth) {
    if (!site->loop(depth).var.SameAs(loop.var_)) continue;
    site->path.resize(site->loops[depth] + 1);
    site->loops.resize(depth + 1);
    return std::move(*site);
  }
  return Locate(loop.var_, 0);
}

Site Program::Locate(const Node& target, std::size_t likely_nest) const {
  const auto is_target = [&](const Site& at) {
    return at.stmt().SameAs(target) || (at.stmt().Is<For>() && at.loop().var.SameAs(target));
  };
  for (std::size_t i = 0; i < nests_.size(); ++i) {
    // An edit moves a nest by a place or two, so the search starts a little before it.
    Site site = Start((likely_nest - std::min<std::size_t>(likely_nest, 2) + i) % nests_.size());
    if (Walk(nests_[site.nest]->stmt, site, false, is_target)) return site;
  }
  if (!target.Is<VarNode>()) throw ScheduleError("cannot schedule inside " + Show(target));
  throw ScheduleError(fmt::format(
      "the handle to loop {} is stale: a step replaced that loop, or it is of another schedule",
      Show(target)));
}

std::vector<Site> Program::BlocksIn(std::size_t nest, const Stmt& stmt) const {
  std::vector<Site> sites;
  Site site = Start(nest);
  Walk(nests_[nest]->stmt, site, false, [&](const Site& at) {
    if (!at.stmt().Is<For>() && std::any_of(at.path.begin(), at.path.end(),
                                            [&](const Stmt& s) { return s.SameAs(stmt); })) {
      sites.push_back(at);
    }
    return false;
  });
  return sites;
}

BlockRef Program::NameOf(const Site& block) const {
  const Name& name = BlockName(block.stmt());
  if (Find(name.str()).stmt().SameAs(block.stmt())) return name.str();
  const std::vector<Site> sites = Named(name);
  const auto found = std::find_if(sites.begin(), sites.end(), [&](const Site& site) {
    return site.stmt().SameAs(block.stmt());
  });
  return fmt::format("{}:{}", name.view(), found - sites.begin());
}

BlockRef Program::BlockIn(const LoopRef& loop, const Site& site) const {
  const std::optional<Site> hinted = TryFind(loop.block_);
  if (hinted && CommonDepth(*hinted, site) == site.loops.size()) return loop.block_;
  const std::vector<Site> blocks = BlocksIn(site.nest, site.stmt());
  if (blocks.empty())
    throw ScheduleError(fmt::format("loop {} holds no block any more", Show(loop.var_)));
  return NameOf(blocks.back());
}

LoopRef Program::Handle(const Var& var, BlockRef block) {
  LoopRef loop;
  loop.var_ = var;
  loop.block_ = std::move(block);
  return loop;
}

Accesses Program::AccessesIn(std::size_t index) const {
  return CollectAccesses(nests_[index]->stmt, index << kOrderBits);
}

std::vector<Access> Program::AccessesIn(FunctionRef<bool(std::size_t, const Nest&)> wanted) const {
  std::vector<Access> all;
  for (std::size_t i = 0; i < nests_.size(); ++i) {
    if (!wanted(i, *nests_[i])) continue;
    std::vector<Access> some = AccessesIn(i).memory;
    if (all.empty()) {
      all = std::move(some);
    } else {
      all.insert(all.end(), std::make_move_iterator(some.begin()),
                 std::make_move_iterator(some.end()));
    }
  }
  return all;
}

bool Program::Touches(const Nest& nest, const Buffer& buffer) {
  const Effects& effects = nest.effects;
  return effects.reads_anything || effects.writes_anything || effects.is_random ||
         ((nest.mask & Bit(buffer->name)) != 0 && effects.MayTouch(buffer));
}

void Program::Replace(const Site& site, std::size_t level, const Stmt& stmt) {
  Stmt result = stmt;
  for (; level > 0; --level) result = Rebuilt(site.path[level - 1], site.path[level], result);
  ReplaceNest(site.nest, result);
}

void Program::ReplaceNest(std::size_t index, const Stmt& stmt) {
  const std::size_t count = Splice(index, stmt);
  nests_.erase(nests_.begin() + static_cast<std::ptrdiff_t>(index + count));
}

void Program::InsertNest(std::size_t index, const Stmt& stmt) { Splice(index, stmt); }

std::size_t Program::Splice(std::size_t index, const Stmt& stmt) {
  const auto* block = stmt.As<Block>();
  const bool splits =
      block != nullptr && std::none_of(block->stmts.begin(), block->stmts.end(),
                                       [](const Stmt& s) { return IsDeclaration(s.kind()); });
  const std::size_t count = splits ? block->stmts.size() : 1;
  for (std::size_t i = 0; i < count; ++i) {
    const auto at = nests_.begin() + static_cast<std::ptrdiff_t>(index + i);
    changed_.push_back(nests_.insert(at, MakeNest(splits ? block->stmts[i] : stmt))->get());
  }
  return count;
}

std::vector<std::size_t> Program::GivenKernels() const {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; has_given_kernels_ && i < nests_.size(); ++i) {
    if (nests_[i]->is_bound && nests_[i]->effects.has_barrier) indices.push_back(i);
  }
  return indices;
}

std::vector<std::size_t> Program::TakeChanged() {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < nests_.size() && !changed_.empty(); ++i) {
    if (std::erase(changed_, nests_[i].get()) > 0) indices.push_back(i);
  }
  changed_.clear();
  return indices;
}

bool Program::IsVisible(const Buffer& buffer) const {
  const auto touches = [&](const Stmt& stmt) { return EffectsOf(stmt).MayTouch(buffer); };
  return std::any_of(func_->args.begin(), func_->args.end(),
                     [&](const Argument& arg) { return arg.value.SameAs(buffer); }) ||
         std::any_of(func_->setup.begin(), func_->setup.end(), touches) ||
         std::any_of(func_->cleanup.begin(), func_->cleanup.end(), touches);
}

bool Program::IsInitialized(const Buffer& buffer) const {
  return std::any_of(func_->args.begin(), func_->args.end(), [&](const Argument& arg) {
    return arg.value.SameAs(buffer) &&
           (arg.direction == Direction::kIn || arg.direction == Direction::kInOut);
  });
}

bool Program::IsTemporary(const Buffer& buffer) const {
  for (auto change = buffers_.rbegin(); change != buffers_.rend(); ++change) {
    if (change->buffer.SameAs(buffer)) return change->is_declared;
  }
  return std::any_of(func_->temp_buffers.begin(), func_->temp_buffers.end(),
                     [&](const Buffer& other) { return other.SameAs(buffer); });
}

std::string Program::FreshName(const std::string& wanted) const {
  const auto is_taken = [&](const Name& name) {
    const auto has_it = [&](const Node& entity) { return cinn_ir::NameOf(entity) == name; };
    const auto any = [&](const auto& list) {
      return std::any_of(list.begin(), list.end(), has_it);
    };
    const std::uint64_t bit = Bit(name);
    return any(func_->temp_buffers) || any(*views_) ||
           std::any_of(func_->args.begin(), func_->args.end(),
                       [&](const Argument& arg) { return has_it(arg.value); }) ||
           std::any_of(buffers_.begin(), buffers_.end(),
                       [&](const BufferChange& change) { return has_it(change.buffer); }) ||
           std::any_of(nests_.begin(), nests_.end(), [&](const auto& nest) {
             return (nest->mask & bit) != 0 &&
                    (any(nest->effects.reads) || any(nest->effects.writes) ||
                     std::find(nest->blocks.begin(), nest->blocks.end(), name) !=
                         nest->blocks.end());
           });
  };
  std::string name = wanted;
  for (int suffix = 1; is_taken(name); ++suffix) name = fmt::format("{}_{}", wanted, suffix);
  return name;
}

void Program::Declare(const Tensor& tensor) {
  if (tensor.is_own_view()) return buffers_.push_back({tensor->buffer, true});
  std::vector<Tensor> views = *views_;
  views.push_back(tensor);
  views_ = std::make_shared<std::vector<Tensor>>(std::move(views));
}

void Program::Undeclare(const Tensor& tensor) {
  if (tensor.is_own_view()) buffers_.push_back({tensor->buffer, false});
  std::vector<Tensor> views = *views_;
  std::erase_if(views, [&](const Tensor& view) {
    return view.SameAs(tensor) || (tensor.is_own_view() && view->buffer.SameAs(tensor->buffer));
  });
  views_ = std::make_shared<std::vector<Tensor>>(std::move(views));
}

void Program::Record(std::string step) {
  last_step_ = std::make_shared<Line>(std::move(step), last_step_);
}

std::string Program::Trace() const {
  std::vector<const Line*> steps;
  for (const Line* step = last_step_.get(); step != nullptr; step = step->previous.get())
    steps.push_back(step);
  std::string text;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) text += (*step)->text + '\n';
  return text;
}

std::uint64_t Program::Draw() {  // Knuth's 64-bit linear congruential generator; its high half.
  random_ = random_ * 6364136223846793005ULL + 1442695040888963407ULL;
  return random_ >> 32;
}

}  // namespace cinn_ir::scheduling
