#include <cinn_ir/parallel.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace cinn_ir {
namespace {

unsigned UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores)
                                                          : std::thread::hardware_concurrency();
}

}  // namespace

void ParallelFor(std::size_t count, FunctionRef<void(std::size_t)> work, std::size_t grain,
                 unsigned threads) {
  grain = std::max<std::size_t>(grain, 1);
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t failed = count;
  std::exception_ptr error;
  const auto run = [&] {
    for (std::size_t begin = 0; (begin = next.fetch_add(grain)) < count;) {
      std::size_t index = begin;
      try {
        for (; index < std::min(count, begin + grain); ++index) work(index);
      } catch (...) {
        // Every lower index has been handed out already, so stopping here hides no earlier error.
        next = count;
        const std::lock_guard lock(mutex);
        if (index < failed) error = std::current_exception();
        failed = std::min(failed, index);
      }
    }
  };
  {
    const std::size_t wanted =
        std::min<std::size_t>(threads != 0 ? threads : UsableCores(), (count + grain - 1) / grain);
    std::vector<std::jthread> helpers;
    try {
      while (helpers.size() + 1 < wanted) helpers.emplace_back(run);
    } catch (const std::system_error&) {
      helpers.shrink_to_fit();  // The system has no more threads; these will do.
    }
    run();
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace cinn_ir
