// Small blocks for nodes and their lists. A block may be freed on any thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

namespace cinn_ir::detail {

inline constexpr std::size_t kPoolGrain = 8;
inline constexpr std::size_t kPoolClasses = 33;

struct FreeBlock {
  FreeBlock* next;
};

/// One thread's free blocks of one size.
struct FreeList {
  FreeBlock* head = nullptr;
  std::int64_t room = 0;  ///< How many more blocks it takes before it is passed on.
};
extern constinit thread_local FreeList free_lists[kPoolClasses];

void RefillFreeList(std::size_t size_class);
void MakeRoomInFreeList(std::size_t size_class);

[[gnu::always_inline]] inline void* PoolAllocate(std::size_t bytes) {
  const std::size_t size_class = (bytes + kPoolGrain - 1) / kPoolGrain;
#ifndef CINN_IR_NO_POOL
  if (size_class < kPoolClasses) {
    FreeList& list = free_lists[size_class];
    if (list.head == nullptr) [[unlikely]] {
      RefillFreeList(size_class);
    }
    FreeBlock* block = list.head;
    list.head = block->next;
    __builtin_prefetch(list.head, 1);
    ++list.room;
    return block;
  }
#endif
  return ::operator new(size_class * kPoolGrain);
}

[[gnu::always_inline]] inline void PoolFree(void* memory,
                                            [[maybe_unused]] std::size_t bytes) noexcept {
#ifndef CINN_IR_NO_POOL
  const std::size_t size_class = (bytes + kPoolGrain - 1) / kPoolGrain;
  if (size_class < kPoolClasses) {
    FreeList& list = free_lists[size_class];
    if (list.room <= 0) [[unlikely]] {
      MakeRoomInFreeList(size_class);
    }
    list.head = new (memory) FreeBlock{list.head};
    --list.room;
    return;
  }
#endif
  ::operator delete(memory);
}

}  // namespace cinn_ir::detail
