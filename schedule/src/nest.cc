#include "nest.h"

#include <algorithm>

#include "edit.h"
#include "names.h"

namespace cinn_ir::scheduling {
namespace {

class Summarizer {
 public:
  Summarizer(Contents& contents, const Leaves& earlier) : contents_(contents), earlier_(earlier) {}

  LoopKinds Run(const Stmt& stmt) {
    contents_.blocks.reserve(4);
    Walk(stmt, false);
    contents_.leaves.Sort();
    if (contents_.is_intricate) contents_.effects = EffectsOf(stmt);
    for (const Buffer& buffer : contents_.effects.reads)
      contents_.mask |= Contents::Bit(buffer->name);
    for (const Buffer& buffer : contents_.effects.writes)
      contents_.mask |= Contents::Bit(buffer->name);
    return kinds_;
  }

 private:
  void Walk(const Stmt& top, bool in_block) {
    const Stmt* at = &top;
    for (; OnlyInner(*at) != nullptr; at = OnlyInner(*at)) {
      const auto* loop = at->As<For>();
      if (loop == nullptr) continue;
      kinds_.Add(loop->kind);
      NoteHead(loop->begin);
      NoteHead(loop->end);
    }
    const Stmt& stmt = *at;
    if (stmt.Is<ScheduleBlockRealize>() || (stmt.Is<Store>() && !in_block)) {
      contents_.blocks.push_back({BlockName(stmt), stmt.Is<Store>()});
      contents_.mask |= Contents::Bit(BlockName(stmt));
    }
    if (const auto* branch = stmt.As<IfThenElse>()) {
      NoteHead(branch->condition);
    } else if (const auto* realize = stmt.As<ScheduleBlockRealize>()) {
      const bool owns = OwnsStores(stmt);
      const Leaf* leaf = owns ? contents_.leaves.Add(realize->block, earlier_) : nullptr;
      contents_.is_intricate |= leaf == nullptr;
      for (const Expr& value : realize->values) NoteHead(value);
      if (leaf != nullptr) return contents_.effects.Add(leaf->effects);
      in_block = in_block || owns;
    } else {
      contents_.is_intricate |= !stmt.Is<Block>();
      contents_.may_compute_places |= !stmt.Is<Block>();
      if (stmt.Is<PolyFor>()) AddKindsIn(stmt);
    }
    AnyBody(stmt, [&](const Stmt& inner) {
      WithStack([&] { Walk(inner, in_block); });
      return false;
    });
  }

  void NoteHead(const Expr& head) {
    if (IsLeaf(head.kind())) return;
    contents_.may_compute_places = true;
    contents_.is_intricate |= !IsPure(head);
  }

  void AddKindsIn(const Stmt& stmt) {
    AnyStmtAtAll(stmt, [&](const Stmt& part) {
      if (const auto* loop = part.As<For>()) kinds_.Add(loop->kind);
      if (const auto* poly = part.As<PolyFor>()) kinds_.Add(poly->kind);
      return false;
    });
  }

  Contents& contents_;
  const Leaves& earlier_;
  LoopKinds kinds_;
};

}  // namespace

Nest::Nest(Stmt stmt, const Leaves& earlier, Stmt original)
    : stmt_(std::move(stmt)), given_plain_(std::move(original)) {
  auto contents = MakePooled<Contents>();
  kinds_ = Summarizer(*contents, earlier).Run(stmt_);
  contents_ = std::move(contents);
}

Nest::Nest(Stmt stmt, const Nest& model, const Stmt& changed, Stmt plain)
    : stmt_(std::move(stmt)),
      contents_(model.contents_),
      kinds_(model.kinds_),
      given_plain_(std::move(plain)) {
  if (const auto* loop = changed.As<For>()) kinds_.Add(loop->kind);
}

bool Nest::ReliesOnThreads() const {
  return is_bound() && (effects().has_barrier || std::ranges::any_of(effects().writes, IsScoped));
}

bool Nest::Touches(const Buffer& buffer) const {
  return effects().reads_anything || effects().writes_anything || effects().is_random ||
         ((contents_->mask & Contents::Bit(buffer->name)) != 0 && effects().MayTouch(buffer));
}

bool Nest::TouchesAny(const BufferList& buffers) const {
  return std::any_of(buffers.begin(), buffers.end(),
                     [&](const Buffer& buffer) { return Touches(buffer); });
}

Stmt Nest::Plain() const {
  if (given_plain_.defined()) return given_plain_;
  const std::lock_guard lock(mutex_);
  if (!plain_.defined()) plain_ = WithPlainNames(stmt_, leaves());
  return plain_;
}

Stmt Nest::KnownPlain() const {
  if (given_plain_.defined()) return given_plain_;
  const std::lock_guard lock(mutex_);
  return plain_;
}

std::shared_ptr<const Accesses> Nest::AccessesFrom(std::size_t first_order) const {
  const std::lock_guard lock(mutex_);
  // The axis of a Reduce is named after its order, which keeps it apart from all others.
  const auto has_axis = [](const Access& access) {
    return !access.loops().empty() && !access.loops().back().loop.defined();
  };
  if (accesses_ == nullptr ||
      (first_order != first_order_ && std::ranges::any_of(accesses_->memory, has_axis))) {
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

Way Way::From(const Stmt& top) const {
  Way twin;
  twin.stmts_.resize(size(), &top);
  for (std::size_t level = 1; level < size(); ++level) {
    twin.stmts_[level] = OnlyInner(twin[level - 1]);
    if (twin.stmts_[level] != nullptr) continue;
    std::size_t before = 0;
    AnyBody(*stmts_[level - 1], [&](const Stmt& inner) {
      before += &inner != stmts_[level] ? 1 : 0;
      return &inner == stmts_[level];
    });
    AnyBody(twin[level - 1], [&](const Stmt& inner) {
      twin.stmts_[level] = &inner;
      return before-- == 0;
    });
  }
  return twin;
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

std::size_t CommonDepth(const Site& a, const Site& b) {
  std::size_t depth = 0;
  while (depth < a.loops.size() && depth < b.loops.size() &&
         a.loop(depth).var.SameAs(b.loop(depth).var))
    ++depth;
  return depth;
}

}  // namespace cinn_ir::scheduling
