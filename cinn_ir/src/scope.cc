#include <cinn_ir/detail/scope.h>

#include <utility>

#include "intern.h"

namespace cinn_ir::detail {

/// Reused from walk to walk, because the table is as long as there are live names. Between walks
/// it is all zeros.
struct Scope::Storage {
  std::vector<Entry> table;
  std::vector<Binding> bindings = std::vector<Binding>(64);
  std::vector<std::uint32_t> free_slots;
  Storage* next = nullptr;

  static constinit thread_local Storage* spares;
  static constinit thread_local bool has_exited;  ///< A user's own destructors may run later.
  struct FreeSparesOnExit {
    ~FreeSparesOnExit() {
      has_exited = true;
      while (spares != nullptr) delete std::exchange(spares, spares->next);
    }
  };
};

constinit thread_local Scope::Storage* Scope::Storage::spares = nullptr;
constinit thread_local bool Scope::Storage::has_exited = false;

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
  if (Storage::has_exited) return;
  PopTo(0);
  for (const std::uint32_t slot : storage_->free_slots) table_[slot] = 0;
  storage_->free_slots.clear();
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

void Scope::SetFree(const Header* name, Entry entry) {
  storage_->free_slots.push_back(name->slot());
  table_[name->slot()] = entry;
}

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
