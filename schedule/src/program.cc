#include "program.h"

#include <cinn_ir/detail/shadowing.h>
#include <cinn_ir/functions.h>
#include <cinn_ir/verify.h>
#include <fmt/core.h>

#include <algorithm>

#include "admission.h"
#include "edit.h"
#include "untyped.h"

namespace cinn_ir::scheduling {
namespace {

/// Statements become a function whose parameters are their free names.
LoweredFunc AsFunction(const Node& root) {
  if (LoweredFunc func = SoleFunction(root); func.defined()) return func;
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

bool MayCiteLoops(const Stmt& stmt, const Leaves& leaves) {
  if (const auto* loop = stmt.As<For>()) return !loop->attrs.empty();
  const auto* realize = stmt.As<ScheduleBlockRealize>();
  return realize != nullptr ? leaves.Find(realize->block) == nullptr : stmt.Is<PolyFor>();
}

Stmt Rebuilt(const Stmt& parent, const Stmt& child, Stmt replacement) {
  if (const auto* loop = parent.As<For>()) {
    const bool is_idle =
        IsNothing(replacement) && !HasImpureCall(loop->begin) && !HasImpureCall(loop->end);
    return is_idle ? std::move(replacement) : WithBody(*loop, std::move(replacement));
  }
  Stmt result = WithChild(parent, child, std::move(replacement));
  if (const auto* branch = result.As<IfThenElse>()) {
    if (IsNothing(branch->then_case) && IsNothing(branch->else_case) &&
        !HasImpureCall(branch->condition)) {
      return Nothing();
    }
  }
  if (result.Is<ScheduleBlockRealize>()) return WithBlockBody(result, BlockBody(result));
  return result;
}

Stmt RebuiltNest(const Site& site, std::size_t level, Stmt stmt) {
  for (; level > 0; --level)
    stmt = Rebuilt(site.path[level - 1], site.path[level], std::move(stmt));
  return stmt;
}

}  // namespace

Program::Program(const Node& root, std::uint64_t seed) : func_(AsFunction(root)), random_(seed) {
  Verify(func_);
  RequireIntegerComparisons(func_);
  func_ = detail::WithoutShadowing(func_, /*every_let=*/true);
  is_delicate_ = Admit(func_);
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
  for (; first != stmts->end(); ++first)
    nests_.push_back(MakePooled<Nest>(loop_names_.Import(*first), Leaves(), *first));
  history_ = MakePooled<History>("", nullptr, loop_names_.count());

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
    AnyStmtAtAll(nest->stmt(), [&](const Stmt& stmt) {
      has_declarations_ |= IsDeclaration(stmt.kind());
      may_cite_loops_ |= MayCiteLoops(stmt, nest->leaves());
      if (const auto* let = stmt.As<Let>(); let != nullptr && known.Bounds(let->var).min == 0)
        known.Bind(let->var);
      return false;
    });
    may_be_concurrent_ |= nest->is_concurrent();
    has_given_kernels_ |= nest->ReliesOnThreads();
  }
  known_ = std::make_shared<Simplifier>(std::move(known));
}

LoweredFunc Program::Export() const {
  if (history_->empty()) return func_;
  PoolVector<Stmt> stmts;
  stmts.reserve(views_->size() + nests_.size());
  for (const Tensor& view : *views_) stmts.push_back(Make(DeclareTensor{view}));
  for (const auto& nest : nests_) stmts.push_back(nest->Plain());
  if (root_.defined()) {
    const Stmt inside = Sequence(std::span(stmts).subspan(views_->size()));
    stmts.resize(views_->size());
    stmts.push_back(WithBlockBody(Make(ScheduleBlockRealize{{}, root_}), inside));
  }
  FuncNode func = *func_;
  func.body = Make(Block{{std::make_move_iterator(stmts.begin()), stmts.size()}});
  if (buffers_.empty()) return LoweredFunc(detail::MakeNode(func));
  PoolVector<Def<Buffer>> buffers(func.temp_buffers.begin(), func.temp_buffers.end());
  for (const BufferChange& change : buffers_) {
    std::erase_if(buffers, [&](const Buffer& buffer) { return buffer.SameAs(change.buffer); });
    if (change.is_declared) buffers.emplace_back(change.buffer);
  }
  func.temp_buffers = {std::make_move_iterator(buffers.begin()), buffers.size()};
  return LoweredFunc(detail::MakeNode(func));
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

std::shared_ptr<const Accesses> Program::AllAccessesIn(std::size_t index) const {
  return nests_[index]->AccessesFrom(index << kOrderBits);
}

AccessList Program::AccessesIn(std::size_t index) const {
  AccessList accesses;
  accesses.Append(AllAccessesIn(index));
  return accesses;
}

AccessList Program::AccessesIn(FunctionRef<bool(std::size_t, const Nest&)> wanted) const {
  AccessList accesses;
  for (std::size_t i = 0; i < nests_.size(); ++i) {
    if (wanted(i, *nests_[i])) accesses.Append(AllAccessesIn(i));
  }
  return accesses;
}

void Program::Replace(const Site& site, std::size_t level, const Stmt& stmt) {
  ReplaceNest(site.nest, RebuiltNest(site, level, stmt));
}

void Program::Reshape(const Site& site, std::size_t level, const Stmt& stmt) {
  Stmt whole = RebuiltNest(site, level, stmt);
  if (whole.Is<Block>()) return ReplaceNest(site.nest, whole);
  nests_[site.nest] = MakePooled<Nest>(std::move(whole), *site.owner, stmt);
  changed_.push_back(nests_[site.nest].get());
}

void Program::Retouch(const Site& site, const Stmt& changed, FunctionRef<Stmt(const Stmt&)> edit) {
  const auto rebuilt = [](const Way& way, Stmt stmt) {
    for (std::size_t level = way.size() - 1; level > 0; --level)
      stmt = WithChild(way[level - 1], way[level], std::move(stmt));
    return stmt;
  };
  Stmt plain = site.owner->KnownPlain();
  if (plain.defined()) {
    const Way twin = site.path.From(plain);
    plain = rebuilt(twin, edit(twin[site.level()]));
  }
  nests_[site.nest] =
      MakePooled<Nest>(rebuilt(site.path, changed), *site.owner, changed, std::move(plain));
  may_be_concurrent_ |= nests_[site.nest]->is_concurrent();
}

void Program::ReplaceNest(std::size_t index, const Stmt& stmt) {
  if (!stmt.Is<Block>()) {
    nests_[index] = MakePooled<Nest>(stmt, nests_[index]->leaves());
    return changed_.push_back(nests_[index].get());
  }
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
  const Leaves none;
  const Leaves& earlier = index < nests_.size() ? nests_[index]->leaves() : none;
  for (std::size_t i = 0; i < count; ++i) {
    const auto at = nests_.begin() + static_cast<std::ptrdiff_t>(index + i);
    changed_.push_back(
        nests_.insert(at, MakePooled<Nest>(splits ? block->stmts[i] : stmt, earlier))->get());
  }
  return count;
}

bool Program::Keeps(const Nest& nest) const {
  return std::ranges::any_of(nests_, [&](const auto& own) { return own.get() == &nest; });
}

Program::Indices Program::TakeChanged() {
  Indices indices;
  indices.reserve(changed_.size());
  for (std::size_t i = 0; i < nests_.size() && !changed_.empty(); ++i) {
    if (std::erase(changed_, nests_[i].get()) > 0) indices.push_back(i);
  }
  changed_.clear();
  return indices;
}

bool Program::IsVisible(const Buffer& buffer) const {
  const auto touches = [&](const Stmt& stmt) { return EffectsOf(stmt).MayTouch(buffer); };
  return IsParameter(buffer) || std::any_of(func_->setup.begin(), func_->setup.end(), touches) ||
         std::any_of(func_->cleanup.begin(), func_->cleanup.end(), touches);
}

bool Program::IsParameter(const Buffer& buffer) const {
  return std::any_of(func_->args.begin(), func_->args.end(),
                     [&](const Argument& arg) { return arg.value.SameAs(buffer); });
}

bool Program::IsReadByCleanup(const Buffer& buffer) const {
  return std::any_of(func_->cleanup.begin(), func_->cleanup.end(),
                     [&](const Stmt& stmt) { return EffectsOf(stmt).MayRead(buffer); });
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
    const auto is_in = [&](const std::shared_ptr<const Nest>& nest) {
      const Contents& contents = nest->contents();
      return (contents.mask & Contents::Bit(name)) != 0 &&
             (any(contents.effects.reads) || any(contents.effects.writes) ||
              std::any_of(contents.blocks.begin(), contents.blocks.end(),
                          [&](const Contents::Entry& entry) { return entry.name == name; }));
    };
    return any(func_->temp_buffers) || any(*views_) ||
           std::any_of(func_->args.begin(), func_->args.end(),
                       [&](const Argument& arg) { return has_it(arg.value); }) ||
           std::any_of(buffers_.begin(), buffers_.end(),
                       [&](const BufferChange& change) { return has_it(change.buffer); }) ||
           std::any_of(nests_.begin(), nests_.end(), is_in);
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
  if (views_->empty()) return;
  std::vector<Tensor> views = *views_;
  std::erase_if(views, [&](const Tensor& view) {
    return view.SameAs(tensor) || (tensor.is_own_view() && view->buffer.SameAs(tensor->buffer));
  });
  views_ = std::make_shared<std::vector<Tensor>>(std::move(views));
}

void Program::Record(std::string step) {
  history_ = MakePooled<History>(std::move(step), std::move(history_), loop_names_.count());
}

std::uint64_t Program::Draw() {  // Knuth's 64-bit linear congruential generator; its high half.
  random_ = random_ * 6364136223846793005ULL + 1442695040888963407ULL;
  return random_ >> 32;
}

}  // namespace cinn_ir::scheduling
