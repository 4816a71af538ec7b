// Finds the blocks and loops of a Program by their names and handles.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "edit.h"
#include "program.h"

namespace cinn_ir::scheduling {
namespace {

[[noreturn]] void ThrowStale(const Node& var) {
  throw ScheduleError(fmt::format(
      "the handle to loop {} is stale: a step replaced that loop, or it is of another schedule",
      Show(var)));
}

}  // namespace

std::optional<Site> Program::Named(const Name& name, std::size_t ordinal) const {
  for (std::size_t i = 0; i < nests_.size(); ++i) {
    const Contents& contents = nests_[i]->contents();
    if ((contents.mask & Contents::Bit(name)) == 0) continue;
    const std::size_t count =
        std::count_if(contents.blocks.begin(), contents.blocks.end(),
                      [&](const Contents::Entry& entry) { return entry.name == name; });
    if (ordinal >= count) {
      ordinal -= count;
      continue;
    }
    Site site = Start(i);
    site.Seek([&](const Site& at) {
      return !at.stmt().Is<For>() && BlockName(at.stmt()) == name && ordinal-- == 0;
    });
    return site;
  }
  return std::nullopt;
}

std::optional<Site> Program::TryFind(const BlockRef& block) const {
  const Name name = block;
  std::size_t stores = 0;  // A block goes before any bare stores of its name.
  for (const auto& nest : nests_) {
    if ((nest->contents().mask & Contents::Bit(name)) == 0) continue;
    for (const Contents::Entry& entry : nest->contents().blocks) {
      if (entry.name != name) continue;
      if (!entry.is_bare_store) return Named(name, stores);
      ++stores;
    }
  }
  if (stores > 0) return Named(name, 0);
  const std::size_t colon = block.rfind(':');
  if (colon == std::string::npos) return std::nullopt;
  std::size_t ordinal = 0;
  const char* end = block.data() + block.size();
  const auto parsed = std::from_chars(block.data() + colon + 1, end, ordinal);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return Named(block.substr(0, colon), ordinal);
}

Site Program::Find(const BlockRef& block) const {
  if (std::optional<Site> site = TryFind(block)) return std::move(*site);
  constexpr std::size_t kMostListed = 200;
  std::string names;
  for (const auto& nest : nests_) {
    for (const Contents::Entry& entry : nest->contents().blocks) {
      if (names.size() < kMostListed) names += (names.empty() ? "" : ", ") + entry.name.str();
    }
  }
  throw ScheduleError(fmt::format("there is no block {}\nhint: the blocks are {}{}", block, names,
                                  names.size() < kMostListed ? "" : ", ..."));
}

Site Program::Find(const LoopRef& loop, BlockRef* block) const {
  if (!loop.var_.defined()) throw ScheduleError("this loop handle is empty");
  if (loop.made_after_ != history_ && !history_->Shares(SerialOf(loop.var_), *loop.made_after_))
    ThrowStale(loop.var_);
  const bool is_fresh = loop.made_after_ == history_ && loop.block_site_ != nullptr;
  std::optional<Site> hinted = is_fresh ? *loop.block_site_ : TryFind(loop.block_);
  for (std::size_t depth = 0; hinted && depth < hinted->loops.size(); ++depth) {
    if (!hinted->loop(depth).var.SameAs(loop.var_)) continue;
    hinted->CutTo(hinted->loops[depth]);
    if (block != nullptr) *block = loop.block_;
    return std::move(*hinted);
  }
  Site site = Locate(loop.var_, 0);
  if (block == nullptr) return site;
  const std::vector<Site> blocks = BlocksIn(site.nest, site.stmt());
  if (blocks.empty())
    throw ScheduleError(fmt::format("loop {} holds no block any more", Show(loop.var_)));
  *block = NameOf(blocks.back());
  return site;
}

Site Program::Locate(const Node& target, std::size_t likely_nest) const {
  const auto is_target = [&](const Site& at) {
    return at.stmt().SameAs(target) || (at.stmt().Is<For>() && at.loop().var.SameAs(target));
  };
  // An edit moves a nest by a place or two, so the search spreads out from where it was.
  for (std::size_t i = 0; i < nests_.size(); ++i) {
    const std::size_t ahead = i % 2 == 0 ? nests_.size() - i / 2 : (i + 1) / 2;
    Site site = Start((likely_nest + ahead) % nests_.size());
    if (site.Seek(is_target)) return site;
  }
  if (!target.Is<VarNode>())
    throw ScheduleError(fmt::format("cannot reach {}: it stands inside a poly_for", Show(target)));
  ThrowStale(target);
}

std::vector<Site> Program::BlocksIn(std::size_t nest, const Stmt& stmt) const {
  std::vector<Site> sites;
  Start(nest).Seek([&](const Site& at) {
    for (std::size_t level = 0; !at.stmt().Is<For>() && level < at.path.size(); ++level) {
      if (at.path[level].SameAs(stmt)) sites.push_back(at);
    }
    return false;
  });
  return sites;
}

BlockRef Program::NameOf(const Site& block) const {
  const Name& name = BlockName(block.stmt());
  if (Find(name.str()).stmt().SameAs(block.stmt())) return name.str();
  std::size_t ordinal = 0;
  for (std::size_t i = 0; i < block.nest; ++i) {
    for (const Contents::Entry& entry : nests_[i]->contents().blocks)
      ordinal += entry.name == name ? 1 : 0;
  }
  Start(block.nest).Seek([&](const Site& at) {
    if (at.stmt().SameAs(block.stmt())) return true;
    ordinal += !at.stmt().Is<For>() && BlockName(at.stmt()) == name ? 1 : 0;
    return false;
  });
  return fmt::format("{}:{}", name.view(), ordinal);
}

LoopRef Program::Handle(const Var& var, BlockRef block, std::shared_ptr<const Site> site) const {
  LoopRef loop;
  loop.var_ = var;
  loop.block_ = std::move(block);
  loop.made_after_ = history_;
  loop.block_site_ = std::move(site);
  return loop;
}

}  // namespace cinn_ir::scheduling

namespace cinn_ir {

bool operator==(const LoopRef& a, const LoopRef& b) {
  return a.var_.SameAs(b.var_) &&
         (!a.var_.defined() || a.made_after_->Shares(scheduling::SerialOf(a.var_), *b.made_after_));
}

}  // namespace cinn_ir
