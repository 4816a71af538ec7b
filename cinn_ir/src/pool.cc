// Each thread holds at most two batches of each size, and trades whole batches with a shared
// depot. So memory stays flat even when one thread builds and another frees.
#include <cinn_ir/detail/pool.h>
#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace cinn_ir::detail {

constinit thread_local FreeList free_lists[kPoolClasses];

namespace {

constexpr std::int64_t kBatch = 512;
constexpr std::size_t kChunkSize = std::size_t{2} << 20;

/// Lies in the first block of a batch in the depot. No block is smaller.
struct Batch {
  FreeBlock first;
  Batch* next;
  std::int64_t count;
};

class Depot {
 public:
  void Put(std::size_t size_class, FreeBlock* head, std::int64_t count) {
    if (head == nullptr) return;
    const std::lock_guard lock(mutex_);
    const FreeBlock first = *head;  // Placement new ends its life before it reads any argument.
    batches_[size_class] = new (head) Batch{first, batches_[size_class], count};
  }

  FreeList Take(std::size_t size_class) {
    const std::size_t size = std::max(size_class * kPoolGrain, sizeof(Batch));
    char* memory = nullptr;
    {
      const std::lock_guard lock(mutex_);
      if (Batch* batch = batches_[size_class]) {
        batches_[size_class] = batch->next;
        return {&batch->first, kBatch - batch->count};
      }
      memory = Carve(size * kBatch);
    }
    FreeBlock* head = nullptr;
    for (std::size_t i = kBatch; i-- > 0;) head = new (memory + i * size) FreeBlock{head};
    return {head, 0};
  }

 private:
  char* Carve(std::size_t bytes) {
    if (left_ < bytes) {
      const bool first = next_ == nullptr;
      next_ = static_cast<char*>(::operator new(kChunkSize, std::align_val_t{kChunkSize}));
      left_ = kChunkSize;
      // Huge pages pay off on large programs, and would only bloat a small one.
      if (!first) madvise(next_, kChunkSize, MADV_HUGEPAGE);
    }
    left_ -= bytes;
    return std::exchange(next_, next_ + bytes);
  }

  std::mutex mutex_;
  Batch* batches_[kPoolClasses] = {};
  char* next_ = nullptr;
  std::size_t left_ = 0;
};

constinit Depot depot;
constinit thread_local FreeBlock* full_batches[kPoolClasses];

struct ReturnOnExit {
  ~ReturnOnExit() {
    for (std::size_t size_class = 0; size_class < kPoolClasses; ++size_class) {
      const FreeList list = std::exchange(free_lists[size_class], {});
      depot.Put(size_class, list.head, kBatch - list.room);
      depot.Put(size_class, std::exchange(full_batches[size_class], nullptr), kBatch);
    }
  }
};

void ArrangeReturn() { static thread_local const ReturnOnExit kReturn; }

}  // namespace

void RefillFreeList(std::size_t size_class) {
  ArrangeReturn();
  FreeBlock* full = std::exchange(full_batches[size_class], nullptr);
  free_lists[size_class] = full != nullptr ? FreeList{full, 0} : depot.Take(size_class);
}

void MakeRoomInFreeList(std::size_t size_class) {
  ArrangeReturn();
  FreeList& list = free_lists[size_class];
  depot.Put(size_class, std::exchange(full_batches[size_class], list.head), kBatch);
  list = {nullptr, kBatch};
}

}  // namespace cinn_ir::detail
