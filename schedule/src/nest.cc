#include "nest.h"

#include <algorithm>

#include "edit.h"
#include "names.h"

namespace cinn_ir::scheduling {
namespace {

bool HasName(const Stmt& stmt, bool in_block) {
  return stmt.Is<ScheduleBlockRealize>() || (stmt.Is<Store>() && !in_block);
}

class Summarizer {
 public:
  Summarizer(Contents& contents, const Leaves& earlier) : contents_(contents), earlier_(earlier) {}

  void Run(const Stmt& stmt) {
    contents_.blocks.reserve(4);
    Walk(stmt, false);
    contents_.leaves.Sort();
    if (is_intricate_) contents_.effects = EffectsOf(stmt);
    for (const Buffer& buffer : contents_.effects.reads)
      contents_.mask |= Contents::Bit(buffer->name);
    for (const Buffer& buffer : contents_.effects.writes)
      contents_.mask |= Contents::Bit(buffer->name);
  }

 private:
  void Walk(const Stmt& stmt, bool in_block) {
    if (HasName(stmt, in_block)) {
      contents_.blocks.push_back({BlockName(stmt), stmt.Is<Store>()});
      contents_.mask |= Contents::Bit(BlockName(stmt));
    }
    if (const auto* loop = stmt.As<For>()) {
      is_intricate_ |= !IsPure(loop->begin) || !IsPure(loop->end);
    } else if (const auto* branch = stmt.As<IfThenElse>()) {
      is_intricate_ |= !IsPure(branch->condition);
    } else if (const auto* realize = stmt.As<ScheduleBlockRealize>()) {
      const bool owns = OwnsStores(stmt);
      const Leaf* leaf = owns ? contents_.leaves.Add(realize->block, earlier_) : nullptr;
      is_intricate_ |=
          leaf == nullptr || !std::all_of(realize->values.begin(), realize->values.end(), IsPure);
      if (leaf != nullptr) return contents_.effects.Add(leaf->effects);
      in_block = in_block || owns;
    } else {
      is_intricate_ |= !stmt.Is<Block>();
    }
    AnyBody(stmt, [&](const Stmt& inner) {
      Walk(inner, in_block);
      return false;
    });
  }

  Contents& contents_;
  const Leaves& earlier_;
  bool is_intricate_ = false;  ///< Whether it may have effects outside its leaves.
};

}  // namespace

bool OwnsStores(const Stmt& stmt) {
  const auto* realize = stmt.As<ScheduleBlockRealize>();
  return realize != nullptr && (!realize->values.empty() || realize->block->name.view() != "root");
}

Nest::Nest(Stmt stmt, const Leaves& earlier, Stmt original)
    : stmt_(std::move(stmt)), plain_(std::move(original)) {
  auto contents = MakePooled<Contents>();
  Summarizer(*contents, earlier).Run(stmt_);
  contents_ = std::move(contents);
  NoteKinds(stmt_);
}

Nest::Nest(Stmt stmt, const Nest& model) : stmt_(std::move(stmt)), contents_(model.contents_) {
  NoteKinds(stmt_);
}

void Nest::NoteKinds(const Stmt& stmt) {
  if (const auto* loop = stmt.As<For>()) {
    is_concurrent_ |= IsConcurrent(loop->kind);
    is_bound_ |= loop->kind == ForKind::kBound;
  }
  AnyBody(stmt, [&](const Stmt& inner) {
    NoteKinds(inner);
    return false;
  });
}

bool Nest::Touches(const Buffer& buffer) const {
  return effects().reads_anything || effects().writes_anything || effects().is_random ||
         ((contents_->mask & Contents::Bit(buffer->name)) != 0 && effects().MayTouch(buffer));
}

bool Nest::TouchesAny(const std::vector<Buffer>& buffers) const {
  return std::any_of(buffers.begin(), buffers.end(),
                     [&](const Buffer& buffer) { return Touches(buffer); });
}

Stmt Nest::Plain() const {
  const std::lock_guard lock(mutex_);
  if (!plain_.defined()) plain_ = WithPlainNames(stmt_, leaves());
  return plain_;
}

std::shared_ptr<const Accesses> Nest::AccessesFrom(std::size_t first_order) const {
  const std::lock_guard lock(mutex_);
  if (accesses_ == nullptr) {
    accesses_ = MakePooled<Accesses>(CollectAccesses(stmt_, first_order));
  } else if (first_order != first_order_) {
    auto moved = MakePooled<Accesses>(*accesses_);
    for (std::vector<Access>* list : {&moved->memory, &moved->barriers}) {
      for (Access& access : *list) access.order += first_order - first_order_;
    }
    accesses_ = std::move(moved);
  }
  first_order_ = first_order;
  return accesses_;
}

Site::Site(std::shared_ptr<const Nest> of, std::size_t index) : owner(std::move(of)), nest(index) {
  path.stmts_.reserve(24);
  loops.reserve(12);
}

void Site::CutTo(std::size_t last) {
  path.stmts_.resize(last + 1);
  while (!loops.empty() && loops.back() > last) loops.pop_back();
}

Site Site::UpTo(std::size_t last) const {
  Site site = *this;
  site.CutTo(last);
  return site;
}

Effects Site::effects() const {
  const auto* realize = stmt().As<ScheduleBlockRealize>();
  const Leaf* leaf = realize != nullptr ? owner->leaves().Find(realize->block) : nullptr;
  const bool is_all =
      leaf != nullptr && std::all_of(realize->values.begin(), realize->values.end(), IsPure);
  return is_all ? leaf->effects : EffectsOf(stmt());
}

bool Site::Seek(FunctionRef<bool(const Site&)> is_wanted) {
  return SeekIn(owner->stmt(), false, is_wanted);
}

bool Site::SeekIn(const Stmt& stmt, bool in_block, FunctionRef<bool(const Site&)> is_wanted) {
  const bool is_loop = stmt.Is<For>();
  if (in_block && stmt.Is<Store>()) return false;
  if (is_loop) loops.push_back(path.size());
  path.stmts_.push_back(&stmt);
  if ((is_loop || HasName(stmt, in_block)) && is_wanted(*this)) return true;
  in_block = in_block || (stmt.Is<ScheduleBlockRealize>() && OwnsStores(stmt));
  if (AnyBody(stmt, [&](const Stmt& inner) { return SeekIn(inner, in_block, is_wanted); }))
    return true;
  path.stmts_.pop_back();
  if (is_loop) loops.pop_back();
  return false;
}

std::size_t CommonDepth(const Site& a, const Site& b) {
  std::size_t depth = 0;
  while (depth < a.loops.size() && depth < b.loops.size() &&
         a.loop(depth).var.SameAs(b.loop(depth).var))
    ++depth;
  return depth;
}

}  // namespace cinn_ir::scheduling
