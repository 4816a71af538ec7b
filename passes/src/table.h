// The growing arrays of a pass, which hold an item or two for each node of a function.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

namespace cinn_ir::passes {

void* AllocateTable(std::size_t bytes);
void FreeTable(void* memory, std::size_t bytes);

/// A vector of plain items. An item is written in its place, where std::vector would build it on
/// the stack in narrow fields and then stall on copying it in wide words.
template <class T>
class Table {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit Table(std::size_t capacity = 16) { Grow(capacity + 1); }
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table() { FreeTable(static_cast<void*>(items_), capacity_ * kItemSize); }

  std::uint32_t size() const { return static_cast<std::uint32_t>(size_); }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }
  T& operator[](std::size_t index) { return items_[index]; }
  const T& operator[](std::size_t index) const { return items_[index]; }
  T& back() { return items_[size_ - 1]; }

  /// The fields must not refer into this table.
  template <class... Fields>
  [[gnu::always_inline]] T& Add(Fields... fields) {
    if (size_ == capacity_) [[unlikely]] {
      Grow(2 * capacity_);
    }
    return *new (static_cast<void*>(items_ + size_++)) T{fields...};
  }
  /// Appends `count` items with their default values.
  void Extend(std::size_t count) {
    if (size_ + count > capacity_) Grow(std::max(2 * capacity_, size_ + count));
    for (; count > 0; --count) new (static_cast<void*>(items_ + size_++)) T{};
  }
  void CutTo(std::size_t size) { size_ = size; }

 private:
  static constexpr std::size_t kItemSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

  [[gnu::noinline]] void Grow(std::size_t capacity) {
    T* items = static_cast<T*>(AllocateTable(capacity * kItemSize));
    std::copy_n(items_, size_, items);
    FreeTable(static_cast<void*>(std::exchange(items_, items)), capacity_ * kItemSize);
    capacity_ = capacity;
  }

  T* items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace cinn_ir::passes
