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
  /// 0 for a name that is neither bound nor marked; else its level or its mark.
  using Entry = std::int32_t;

  struct Binding {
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
  static bool IsBound(Entry entry) { return entry > 0 && entry < kFirstMark; }
  const Binding& binding(Entry level) const { return bindings_[level]; }
  std::size_t depth() const { return depth_; }

  void Bind(const Header* name, std::uint64_t label) {
    if (depth_ + 1 == capacity_) [[unlikely]] {
      GrowBindings();
    }
    const std::uint32_t slot = name->slot();
    bindings_[++depth_] = {slot, table_[slot], ++serial_, label};
    table_[slot] = static_cast<Entry>(depth_);
  }
  void PopTo(std::size_t depth) {
    for (; depth_ > depth; --depth_) table_[bindings_[depth_].slot] = bindings_[depth_].hidden;
  }

  /// Notes that the walk met `name` free, and numbers it. The mark of an open entity is negative,
  /// because its own fields have to be looked at again at each use.
  void Mark(const Header* name, std::uint64_t label);
  static std::size_t MarkNumber(Entry entry) { return (entry < 0 ? -entry : entry) - kFirstMark; }
  std::size_t marks() const;
  std::uint64_t mark_label(Entry entry) const;

  Stamp stamp() const { return {depth_, bindings_[depth_].serial}; }
  /// Whether every name met under `stamp` still means what it did then.
  bool StillHolds(Stamp stamp) const;

 private:
  static constexpr Entry kFirstMark = Entry{1} << 30;
  struct Storage;

  void GrowBindings();

  std::unique_ptr<Storage> storage_;
  Entry* table_ = nullptr;
  Binding* bindings_ = nullptr;  // Level 0 is a placeholder.
  std::size_t depth_ = 0;
  std::size_t capacity_ = 0;
  std::uint64_t serial_ = 0;
};

}  // namespace cinn_ir::detail
