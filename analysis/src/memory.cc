#include "memory.h"

#include <cinn_ir/effects.h>
#include <fmt/format.h>

#include <algorithm>

namespace cinn_ir::detail {
namespace {

constexpr std::int64_t kMostCells = std::int64_t{1} << 25;

/// Where each element is, counted from the lowest address.
std::vector<std::size_t> LayOut(const Buffer& buffer, const std::vector<std::int64_t>& shape,
                                const std::vector<std::int64_t>& strides) {
  const auto refuse = [&](std::string_view why) {
    throw RunError(RunFault::kCannotRun,
                   fmt::format("the strides [{}] of {} {}", fmt::join(strides, ", "),
                               buffer->name.view(), why));
  };
  std::vector<std::size_t> layout = {0};
  std::size_t span = 1;
  for (std::size_t i = shape.size(); i-- > 0;) {
    if (shape[i] == 1) continue;
    if (strides[i] < -kMostCells || strides[i] > kMostCells) refuse("span too much memory");
    const std::size_t step = std::abs(strides[i]);
    const std::size_t last = shape[i] - 1;
    span += last * step;
    if (span * buffer->type.lanes() > kMostCells) refuse("span too much memory");
    const std::vector<std::size_t> inner = std::exchange(layout, {});
    for (std::size_t index = 0; index <= last; ++index) {
      for (const std::size_t at : inner)
        layout.push_back((strides[i] < 0 ? last - index : index) * step + at);
    }
  }
  std::vector<bool> is_taken(span);
  for (const std::size_t at : layout) {
    // Every analysis takes different indices for different elements.
    if (is_taken[at]) refuse("put two elements in one place");
    is_taken[at] = true;
  }
  return layout;
}

}  // namespace

std::size_t CountCells(Type type, const std::vector<std::int64_t>& shape, const Name& name) {
  std::int64_t count = type.lanes();
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count) || count > kMostCells) {
      throw RunError(RunFault::kCannotRun,
                     fmt::format("{} has the shape [{}], but must have from 0 to {} elements",
                                 name.view(), fmt::join(shape, ", "), kMostCells / type.lanes()));
    }
  }
  return count;
}

std::size_t Memory::Allocate(const Buffer& buffer, Type type, std::vector<std::int64_t> shape,
                             const std::vector<std::int64_t>& strides) {
  std::size_t count = CountCells(type, shape, buffer->name);
  std::vector<std::size_t> layout;
  if (!strides.empty() && count > 0) {
    layout = LayOut(buffer, shape, strides);
    count = (*std::max_element(layout.begin(), layout.end()) + 1) * type.lanes();
  }
  storages_.push_back({buffer, type, std::move(shape), std::vector<Cell>(count)});
  storages_.back().layout = std::move(layout);
  storages_.back().is_scoped = CopiesOf(buffer) != Copies::kOne;
  return storages_.size() - 1;
}

void Memory::NoteDeclaration(std::size_t number, const Stmt& declaration) {
  Storage& storage = storages_[number];
  if (bound_loops_ > 0 && CopiesOf(storage.buffer) == Copies::kPerBlock)
    storage.declaration = &declaration;
}

Memory::Storage& Memory::at(std::size_t storage) {
  if (storage >= storages_.size())
    throw RunError(RunFault::kOutOfRange, "a pointer outlived its buffer");
  return storages_[storage];
}

std::string Memory::NameOf(const Storage& storage, std::size_t offset) {
  std::vector<std::size_t> element(storage.shape.size());
  offset /= storage.type.lanes();
  if (!storage.layout.empty()) {
    const auto found = std::find(storage.layout.begin(), storage.layout.end(), offset);
    if (found == storage.layout.end())
      return fmt::format("a gap in {}", storage.buffer->name.view());
    offset = found - storage.layout.begin();
  }
  for (std::size_t i = element.size(); i-- > 0; offset /= storage.shape[i]) {
    element[i] = offset % storage.shape[i];
  }
  return fmt::format("{}[{}]", storage.buffer->name.view(), fmt::join(element, ", "));
}

void Memory::BeginLoop(const Var& var, ForKind kind, const Name& axis) {
  const bool is_bound = kind == ForKind::kBound;
  ++clock_;
  if (is_bound && bound_loops_++ == 0) epoch_ = launched_ = clock_;
  loops_.push_back({var, axis, is_bound, is_bound && IsThreadAxis(axis), clock_, clock_});
}

void Memory::NextIteration() {
  Loop& loop = loops_.back();
  loop.iteration_began = ++clock_;
  if (bound_loops_ == 1 && loop.is_bound && !loop.is_thread) touched_.clear();
}

void Memory::EndLoop() {
  if (loops_.back().is_bound && --bound_loops_ == 0) touched_.clear();
  loops_.pop_back();
  ++clock_;
}

Memory::Thread Memory::With(Thread thread, const Name& axis, std::int64_t index) {
  const std::size_t position = std::ranges::find(axes_, axis) - axes_.begin();
  if (position == axes_.size()) axes_.push_back(axis);
  Indices indices = *threads_[thread];
  const auto place = std::ranges::find(indices, position, &Indices::value_type::first);
  if (place != indices.end()) {
    place->second = index;
  } else {
    indices.emplace_back(position, index);
    std::ranges::sort(indices);
  }
  const auto [entry, is_new] = numbers_.try_emplace(indices, threads_.size());
  if (is_new) threads_.push_back(&entry->first);
  return entry->second;
}

bool Memory::Includes(Thread inner, Thread outer) const {
  return inner == outer ||
         (outer != kSeveral && std::ranges::includes(*threads_[inner], *threads_[outer]));
}

bool Memory::Disagree(Thread a, Thread b) const {
  for (const auto& [axis, index] : *threads_[a]) {
    for (const auto& [other_axis, other_index] : *threads_[b]) {
      if (axis == other_axis && index != other_index) return true;
    }
  }
  return false;
}

Memory::Thread Memory::Join(Thread a, Thread b) {
  if (a == b || a == kSeveral) return a;
  if (Disagree(a, b)) return kSeveral;
  for (const auto& [axis, index] : *threads_[b]) a = With(a, axes_[axis], index);
  return a;
}

Memory::Parts Memory::PartsOf(Thread thread) {
  if (thread >= parts_.size()) parts_.resize(threads_.size());
  std::optional<Parts>& known = parts_[thread];
  if (known) return *known;
  Parts parts{0, 0};
  for (const auto& [axis, index] : *threads_[thread]) {
    Thread& part = IsBlockAxis(axes_[axis]) ? parts.block : parts.within;
    part = With(part, axes_[axis], index);
  }
  return known.emplace(parts);
}

Memory::Thread Memory::OwnerOf(const Storage& storage) {
  return IsPrivateTo(storage.buffer, {}) ? thread_ : PartsOf(thread_).block;
}

const Memory::Loop* Memory::ConcurrentWith(std::uint64_t time, const Storage& storage) const {
  for (const Loop& loop : loops_) {
    if (time < loop.began || time >= loop.iteration_began || loop.is_thread) continue;
    if (!loop.is_bound || !IsPrivateTo(storage.buffer, loop.axis)) return &loop;
  }
  return nullptr;
}

void Memory::FailOnRace(const Storage& storage, std::size_t offset, std::string_view who,
                        bool both_write) {
  throw RunError(RunFault::kRace, fmt::format("race on {}: {} {}", NameOf(storage, offset), who,
                                              both_write ? "both write it" : "read and write it"));
}

void Memory::CheckRace(const Storage& storage, std::size_t offset, Cell& cell, bool is_write) {
  const auto fail = [&](const Loop& loop, bool both_write) {
    FailOnRace(storage, offset, "two iterations of loop " + loop.var->name.str(), both_write);
  };
  if (const Loop* loop = ConcurrentWith(cell.written_at, storage)) fail(*loop, is_write);
  const Loop* reading = ConcurrentWith(cell.read_at, storage);
  if (is_write && reading != nullptr) fail(*reading, false);
  if (!is_write && reading == nullptr) cell.read_at = clock_;
  if (bound_loops_ == 0 || IsPrivateTo(storage.buffer, {})) return;
  CheckThreads(storage, offset,
               storage.declaration != nullptr
                   ? touched_[{storage.declaration, OwnerOf(storage), offset}]
                   : cell,
               is_write);
}

/// Code outside the loop of an axis runs on all its threads. So a thread is in order with an
/// earlier access only if it includes the one that made it.
void Memory::CheckThreads(const Storage& storage, std::size_t offset, Cell& cell, bool is_write) {
  const auto require_order = [&](Parts earlier, std::uint64_t time, bool both_write) {
    // Each block has its own copy of a scoped buffer.
    if (time >= launched_ && !storage.is_scoped && !Includes(thread_, earlier.block))
      FailOnRace(storage, offset, "two blocks of threads", both_write);
    if (time >= epoch_ && !Includes(thread_, earlier.within))
      FailOnRace(storage, offset, "two threads, with no barrier between them,", both_write);
  };
  require_order(PartsOf(cell.writer), cell.written_at, is_write);
  if (is_write) {
    require_order({cell.reading_blocks, cell.readers}, cell.shared_at, false);
    cell.written_at = clock_;
    cell.writer = thread_;
    return;
  }
  const Parts own = PartsOf(thread_);
  cell.readers = cell.shared_at < epoch_ ? own.within : Join(cell.readers, own.within);
  cell.reading_blocks =
      cell.shared_at < launched_ ? own.block : Join(cell.reading_blocks, own.block);
  cell.shared_at = clock_;
}

std::uint64_t Memory::Read(std::size_t number, std::size_t offset) {
  Storage& storage = storages_[number];
  Cell* cell = &storage.cells[offset];
  if (const auto found = storage.copies.find(offset); found != storage.copies.end()) {
    const Thread owner = OwnerOf(storage);
    const auto copy =
        std::find_if(found->second.rbegin(), found->second.rend(),
                     [&](const Copy& other) { return !Disagree(owner, other.owner); });
    if (copy != found->second.rend()) cell = Includes(owner, copy->owner) ? &copy->cell : nullptr;
  }
  if (cell == nullptr || !cell->is_written) {
    throw RunError(
        RunFault::kUnwrittenRead,
        fmt::format("read of unwritten {}{}", NameOf(storage, offset),
                    storage.copies.contains(offset) ? ": another thread wrote its own copy" : ""));
  }
  if (!loops_.empty()) CheckRace(storage, offset, *cell, false);
  return cell->bits;
}

void Memory::Write(std::size_t number, std::size_t offset, std::uint64_t bits) {
  Storage& storage = storages_[number];
  Cell* cell = &storage.cells[offset];
  if (const Thread owner = storage.is_scoped && thread_ != 0 ? OwnerOf(storage) : 0; owner != 0) {
    std::vector<Copy>& copies = storage.copies[offset];
    Copy mine{owner, {}};
    for (const Copy& copy : copies) {
      if (copy.owner == owner) mine = copy;
    }
    std::erase_if(copies, [&](const Copy& copy) { return Includes(copy.owner, owner); });
    cell = &copies.emplace_back(mine).cell;
  } else if (!storage.copies.empty()) {
    storage.copies.erase(offset);
  }
  if (!loops_.empty()) CheckRace(storage, offset, *cell, true);
  cell->bits = bits;
  cell->is_written = true;
  cell->written_at = clock_;
  cell->writer = thread_;
}

void Memory::Forget(std::size_t number) {
  Storage& storage = at(number);
  for (Cell& cell : storage.cells) cell.is_written = false;
  for (auto entry = storage.copies.begin(); entry != storage.copies.end();) {
    std::erase_if(entry->second, [&](const Copy& copy) { return Includes(copy.owner, thread_); });
    entry = entry->second.empty() ? storage.copies.erase(entry) : std::next(entry);
  }
}

}  // namespace cinn_ir::detail
