// A vector for the short-lived, short lists of the parser and the analyses, which would spend up to
// a sixth of their time in malloc.
#pragma once

#include <cinn_ir/detail/pool.h>

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace cinn_ir {
namespace detail {

template <class T>
struct PoolAllocator {
  using value_type = T;

  PoolAllocator() = default;
  template <class U>
  PoolAllocator(const PoolAllocator<U>& /*other*/) {}

  // NOLINTBEGIN(bugprone-multi-level-implicit-pointer-conversion, bugprone-sizeof-expression)
  T* allocate(std::size_t count) {
    static_assert(alignof(T) <= kPoolGrain);
    return static_cast<T*>(PoolAllocate(count * sizeof(T)));
  }
  void deallocate(T* items, std::size_t count) { PoolFree(items, count * sizeof(T)); }
  // NOLINTEND(bugprone-multi-level-implicit-pointer-conversion, bugprone-sizeof-expression)

  friend bool operator==(PoolAllocator, PoolAllocator) { return true; }
};

}  // namespace detail

/// Takes its memory from the pool that nodes come from, for as long as it is small.
template <class T>
using PoolVector = std::vector<T, detail::PoolAllocator<T>>;

/// `std::make_shared`, from that pool.
template <class T, class... Args>
std::shared_ptr<T> MakePooled(Args&&... args) {
  return std::allocate_shared<T>(detail::PoolAllocator<T>(), std::forward<Args>(args)...);
}

}  // namespace cinn_ir
