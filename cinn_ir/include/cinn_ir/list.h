#pragma once

#include <cinn_ir/detail/pool.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

namespace cinn_ir {

/// A sequence of fixed length: a field of a node. Up to three handles lie inside the node itself.
template <class T>
class List {
 public:
  using value_type = T;

  List() = default;
  List(std::initializer_list<T> items) : List(items.begin(), items.size()) {}
  List(const std::vector<T>& items) : List(items.data(), items.size()) {}
  List(std::vector<T>&& items) : List(std::make_move_iterator(items.begin()), items.size()) {}
  /// Takes `count` items from `first` on. A move iterator moves them.
  template <class Iterator>
    requires(std::is_constructible_v<T, decltype(*std::declval<Iterator>())>)
  List(Iterator first, std::size_t count) : size_(count) {
    if (count > kInline) storage_.heap = static_cast<T*>(detail::PoolAllocate(count * sizeof(T)));
    T* out = begin();
    std::size_t done = 0;
    try {
      for (; done < count; ++done, ++first) {
        new (out + done) T(*first);
        asm("" : "+r"(done));  // Most lists are too short to be worth a call to memmove.
      }
    } catch (...) {
      Clear(done);
      throw;
    }
  }

  List(const List& other) : List(other.begin(), other.size()) {}
  List(List&& other) noexcept : size_(std::exchange(other.size_, 0)) {
    // Inline items are handles or integers, which can be moved as bytes. They were just written a
    // word at a time, and a wider read would stall, so the compiler must not merge these.
    for (std::size_t at = 0; at < sizeof(Storage); at += sizeof(void*)) {
      std::uintptr_t word = 0;
      std::memcpy(&word, reinterpret_cast<const char*>(&other.storage_) + at, sizeof(word));
      asm("" : "+r"(word));
      std::memcpy(reinterpret_cast<char*>(&storage_) + at, &word, sizeof(word));
    }
  }
  List& operator=(List other) noexcept {
    std::swap(size_, other.size_);
    std::swap(storage_, other.storage_);
    return *this;
  }
  ~List() {
    if (size_ != 0) Clear(size_);
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() { return const_cast<T*>(std::as_const(*this).begin()); }
  T* end() { return begin() + size_; }
  const T* begin() const {
    return kInline == 0 || size_ > kInline ? storage_.heap
                                           : reinterpret_cast<const T*>(storage_.bytes);
  }
  const T* end() const { return begin() + size_; }
  const T& operator[](std::size_t index) const { return begin()[index]; }
  T& operator[](std::size_t index) { return begin()[index]; }
  const T& front() const { return *begin(); }
  const T& back() const { return begin()[size_ - 1]; }

  std::vector<T> ToVector() const { return {begin(), end()}; }

 private:
  static constexpr std::size_t kInline = sizeof(T) == sizeof(void*) ? 3 : 0;

  void Clear(std::size_t constructed) noexcept {
    T* items = begin();
    for (std::size_t i = constructed; i-- > 0;) items[i].~T();
    if (size_ > kInline) detail::PoolFree(items, size_ * sizeof(T));
  }

  std::size_t size_ = 0;
  union Storage {
    T* heap;
    unsigned char bytes[kInline == 0 ? 1 : kInline * sizeof(T)];
  } storage_ = {};
};

}  // namespace cinn_ir
