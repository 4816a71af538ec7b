#include "table.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <iterator>

namespace cinn_ir::passes {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

/// A thread's last few blocks. If they were freed, malloc would hand their pages back to the
/// system after each function, and fault them in again for the next.
class SpareBlocks {
 public:
  static constexpr std::size_t kSmallest = std::size_t{16} << 10;
  static constexpr std::size_t kLargest = std::size_t{512} << 10;
#ifdef CINN_IR_NO_POOL
  static bool Takes(std::size_t /*bytes*/) { return false; }
#else
  static bool Takes(std::size_t bytes) { return bytes >= kSmallest && bytes <= kLargest; }
#endif

  SpareBlocks() = default;
  SpareBlocks(const SpareBlocks&) = delete;
  SpareBlocks& operator=(const SpareBlocks&) = delete;
  ~SpareBlocks() {
    for (Spare& spare : spares_) ::operator delete(std::exchange(spare, {}).memory);
  }

  void* Take(std::size_t bytes) {
    for (Spare& spare : spares_) {
      if (spare.bytes == bytes) return std::exchange(spare, {}).memory;
    }
    return ::operator new(bytes);
  }

  void Give(void* memory, std::size_t bytes) {
    Spare* place = std::find_if(std::begin(spares_), std::end(spares_),
                                [](const Spare& spare) { return spare.bytes == 0; });
    if (place == std::end(spares_)) place = &spares_[evictions_++ % std::size(spares_)];
    ::operator delete(std::exchange(*place, {memory, bytes}).memory);
  }

 private:
  struct Spare {
    void* memory = nullptr;
    std::size_t bytes = 0;
  };
  Spare spares_[12];
  std::size_t evictions_ = 0;
};

thread_local SpareBlocks spare_blocks;

}  // namespace

void* AllocateTable(std::size_t bytes) {
  if (SpareBlocks::Takes(bytes)) return spare_blocks.Take(std::bit_ceil(bytes));
  void* memory = ::operator new(bytes);
  if (bytes >= 2 * kHugePage) {
    // Faulting in small pages would take longer than the pass.
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
    madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / kHugePage * kHugePage,
            MADV_HUGEPAGE);
  }
  return memory;
}

void FreeTable(void* memory, std::size_t bytes) {
  SpareBlocks::Takes(bytes) ? spare_blocks.Give(memory, std::bit_ceil(bytes))
                            : ::operator delete(memory);
}

}  // namespace cinn_ir::passes
