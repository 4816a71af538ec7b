#include <cinn_ir/stack.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstddef>
#include <exception>
#include <new>
#include <utility>

#ifdef CINN_IR_ASAN
#include <sanitizer/common_interface_defs.h>
#endif

namespace cinn_ir::detail {

constinit thread_local StackWindow stack_window;

namespace {

// Unoptimised frames with AddressSanitizer's red zones are many times larger.
#ifdef CINN_IR_ASAN
constexpr std::size_t kFrameScale = 16;
#else
constexpr std::size_t kFrameScale = 1;
#endif
constexpr std::size_t kReserve = kFrameScale * 112 << 10;
constexpr std::size_t kSegmentSize = kFrameScale * 4 << 20;
constexpr std::size_t kGuardSize = std::size_t{64} << 10;

StackWindow WindowOf(void* low, std::size_t size) {
  // A stack with no room at all still gets a window, to show that it was measured.
  return {reinterpret_cast<std::uintptr_t>(low) + kReserve, size > kReserve ? size - kReserve : 0};
}

StackWindow ThreadWindow() {
  void* low = nullptr;
  std::size_t size = 0;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
  }
  return WindowOf(low, size);
}

/// A mapped stack. Each thread keeps the last one, so that crossing a boundary often stays cheap.
class Segment {
 public:
  Segment() : memory_(std::exchange(spare.memory, nullptr)) {
    if (memory_ != nullptr) return;
    memory_ =
        mmap(nullptr, kSegmentSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory_ == MAP_FAILED) throw std::bad_alloc();
    mprotect(memory_, kGuardSize, PROT_NONE);
    madvise(memory_, kSegmentSize, MADV_HUGEPAGE);
  }
  ~Segment() { Unmap(std::exchange(spare.memory, memory_)); }
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;

  void* low() const { return static_cast<char*>(memory_) + kGuardSize; }
  static constexpr std::size_t size() { return kSegmentSize - kGuardSize; }

 private:
  static void Unmap(void* memory) {
    if (memory != nullptr) munmap(memory, kSegmentSize);
  }
  struct Spare {
    void* memory;
    ~Spare() { Unmap(std::exchange(memory, nullptr)); }
  };
  static thread_local Spare spare;

  void* memory_;
};
thread_local Segment::Spare Segment::spare{};

struct Job {
  FunctionRef<void()> step;
  std::exception_ptr error;
};
constinit thread_local Job* starting_job = nullptr;

void RunJob() {
#ifdef CINN_IR_ASAN
  const void* caller_low = nullptr;
  std::size_t caller_size = 0;
  __sanitizer_finish_switch_fiber(nullptr, &caller_low, &caller_size);
#endif
  Job& job = *starting_job;
  try {
    job.step();
  } catch (...) {
    job.error = std::current_exception();
  }
#ifdef CINN_IR_ASAN
  __sanitizer_start_switch_fiber(nullptr, caller_low, caller_size);
#endif
}

void RunOnSegment(Job& job, const Segment& segment) {
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack.ss_sp = segment.low();
  callee.uc_stack.ss_size = Segment::size();
  callee.uc_link = &caller;
  makecontext(&callee, RunJob, 0);
  starting_job = &job;
#ifdef CINN_IR_ASAN
  void* saved = nullptr;
  __sanitizer_start_switch_fiber(&saved, segment.low(), Segment::size());
#endif
  // Unlike swapcontext, this pair is not intercepted, and warned about, by AddressSanitizer.
  volatile bool done = false;
  getcontext(&caller);
  if (!done) {
    done = true;
    setcontext(&callee);
  }
#ifdef CINN_IR_ASAN
  __sanitizer_finish_switch_fiber(saved, nullptr, nullptr);
#endif
  starting_job = nullptr;
}

}  // namespace

void RunWithRoom(FunctionRef<void()> step) {
  if (stack_window.low == 0) {
    stack_window = ThreadWindow();
    if (StackHasRoom()) {
      step();
      return;
    }
  }
  const Segment segment;
  Job job{step, nullptr};
  const StackWindow outer = std::exchange(stack_window, WindowOf(segment.low(), Segment::size()));
  RunOnSegment(job, segment);
  stack_window = outer;
  if (job.error) std::rethrow_exception(job.error);
}

}  // namespace cinn_ir::detail
