// Recursion without a depth limit. A traversal wraps its recursive step in WithStack, which moves
// on to a heap-allocated stack segment when the current stack runs low.
#pragma once

#include <cinn_ir/function_ref.h>

#include <cstdint>
#include <type_traits>

namespace cinn_ir {
namespace detail {

/// The addresses at which the running stack still has room. Empty until a thread first asks.
struct StackWindow {
  std::uintptr_t low = 0;
  std::uintptr_t size = 0;
};
extern constinit thread_local StackWindow stack_window;

inline bool StackHasRoom() {
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  return here - stack_window.low < stack_window.size;
}

void RunWithRoom(FunctionRef<void()> step);

template <class F>
[[gnu::noinline]] auto CallWithRoom(const F& step) {
  if constexpr (std::is_void_v<decltype(step())>) {
    RunWithRoom(step);
  } else {
    decltype(step()) result{};
    RunWithRoom([&] { result = step(); });
    return result;
  }
}

}  // namespace detail

/// Calls `step` on this thread with at least 96 KB of stack. Exceptions pass through.
template <class F>
auto WithStack(const F& step) {
  if (detail::StackHasRoom()) [[likely]] {
    return step();
  }
  return detail::CallWithRoom(step);
}

}  // namespace cinn_ir
