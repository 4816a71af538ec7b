#include <cinn_ir/detail/scope.h>

#include <utility>

#include "intern.h"

namespace cinn_ir::detail {

/// Reused from walk to walk, because the table is as long as there are live names. Between walks
/// it is all zeros.
struct Scope::Storage {
  struct FreeName {
    std::uint32_t slot;
    std::uint64_t label;
  };

  std::vector<Entry> table;
  std::vector<Binding> bindings = std::vector<Binding>(64);
  std::vector<FreeName> marks;
  Storage* next = nullptr;

  static constinit thread_local Storage* spares;
  struct FreeSparesOnExit {
    ~FreeSparesOnExit() {
      while (spares != nullptr) delete std::exchange(spares, spares->next);
    }
  };
};

constinit thread_local Scope::Storage* Scope::Storage::spares = nullptr;

Scope::Scope() {
  if (Storage::spares == nullptr) {
    static thread_local const Storage::FreeSparesOnExit kOnExit;
    storage_ = std::make_unique<Storage>();
  } else {
    storage_.reset(std::exchange(Storage::spares, Storage::spares->next));
  }
  bindings_ = storage_->bindings.data();
  capacity_ = storage_->bindings.size();
  Grow();
}

Scope::~Scope() {
  PopTo(0);
  for (const Storage::FreeName& mark : storage_->marks) table_[mark.slot] = 0;
  storage_->marks.clear();
  storage_->next = Storage::spares;
  Storage::spares = storage_.release();
}

void Scope::Grow() {
  const std::uint32_t limit = SlotLimit();
  if (storage_->table.size() < limit) storage_->table.resize(limit);
  table_ = storage_->table.data();
}

void Scope::GrowBindings() {
  storage_->bindings.resize(2 * capacity_);
  bindings_ = storage_->bindings.data();
  capacity_ = storage_->bindings.size();
}

void Scope::Mark(const Header* name, std::uint64_t label) {
  const Entry mark = kFirstMark + static_cast<Entry>(storage_->marks.size());
  storage_->marks.push_back({name->slot(), label});
  table_[name->slot()] = name->Has(Header::kOpen) ? -mark : mark;
}

std::size_t Scope::marks() const { return storage_->marks.size(); }

std::uint64_t Scope::mark_label(Entry entry) const { return storage_->marks[MarkNumber(entry)].label; }

bool Scope::StillHolds(Stamp stamp) const {
  // A longer search would cost more than working out the free names.
  constexpr std::size_t kMostNewBindings = 64;
  if (stamp.depth > depth_ || depth_ - stamp.depth > kMostNewBindings) return false;
  if (bindings_[stamp.depth].serial != stamp.serial) return false;
  for (std::size_t level = stamp.depth + 1; level <= depth_; ++level) {
    if (bindings_[level].hidden != 0) return false;
  }
  return true;
}

}  // namespace cinn_ir::detail
