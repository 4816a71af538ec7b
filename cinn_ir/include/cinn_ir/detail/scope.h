#pragma once

#include <cinn_ir/detail/header.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace cinn_ir::detail {

/// The definitions in force during a walk. A look-up is one array access, by the name's slot.
class Scope {
 public:
  /// A bound name's level, from 1; 0 for a name that the walk has not met.
  using Entry = std::int32_t;

  struct Binding {
    const Header* name;
    std::uint32_t slot;
    Entry hidden;          ///< What the slot held before.
    std::uint64_t serial;  ///< Never repeats within one walk.
    std::uint64_t label;   ///< The walk's own word for this definition.
  };

  /// Identifies the bindings in force at some moment.
  struct Stamp {
    std::size_t depth = 0;
    std::uint64_t serial = 0;
  };

  Scope();
  ~Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  /// Makes room for the names that were created since construction.
  void Grow();

  Entry Find(const Header* name) const { return table_[name->slot()]; }
  static bool IsBound(Entry entry) { return entry > 0 && entry < kFirstNumber; }
  const Binding& binding(Entry level) const { return bindings_[level]; }
  std::size_t depth() const { return depth_; }

  [[gnu::always_inline]] void Bind(const Header* name, std::uint64_t label) {
    if (depth_ + 1 == capacity_) [[unlikely]] {
      GrowBindings();
    }
    const std::uint32_t slot = name->slot();
    bindings_[++depth_] = {name, slot, table_[slot], ++serial_, label};
    table_[slot] = static_cast<Entry>(depth_);
  }
  [[gnu::always_inline]] void PopTo(std::size_t depth) {
    for (; depth_ > depth; --depth_) table_[bindings_[depth_].slot] = bindings_[depth_].hidden;
  }

  /// Notes that the walk met `name` free, which StillHolds has to know.
  void Touch(const Header* name) {
    if (Find(name) == 0) SetFree(name, -1);
  }
  /// The same, and gives it a number. The entry of an open entity is negative, because its own
  /// fields have to be looked at again at each use.
  void Number(const Header* name, std::uint32_t number) {
    const Entry entry = kFirstNumber + static_cast<Entry>(number);
    SetFree(name, name->Has(Header::kOpen) ? -entry : entry);
  }
  static bool IsNumbered(Entry entry) { return entry >= kFirstNumber || entry <= -kFirstNumber; }
  static std::uint32_t NumberOf(Entry entry) { return (entry < 0 ? -entry : entry) - kFirstNumber; }

  Stamp stamp() const { return {depth_, bindings_[depth_].serial}; }
  /// Whether every name met under `stamp` still means what it did then.
  bool StillHolds(Stamp stamp) const;

 private:
  static constexpr Entry kFirstNumber = Entry{1} << 30;
  struct Storage;

  void GrowBindings();
  void SetFree(const Header* name, Entry entry);

  std::unique_ptr<Storage> storage_;
  Entry* table_ = nullptr;
  Binding* bindings_ = nullptr;  // Level 0 is a placeholder.
  std::size_t depth_ = 0;
  std::size_t capacity_ = 0;
  std::uint64_t serial_ = 0;
};

}  // namespace cinn_ir::detail
