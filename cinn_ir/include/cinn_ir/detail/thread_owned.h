#pragma once

#include <memory>
#include <utility>

namespace cinn_ir::detail {

/// This thread's one pointer to a T: null at first, and deleted when the thread ends. Unlike a
/// thread_local smart pointer, it can still be used by a destructor that runs after that.
template <class T, class Deleter = std::default_delete<T>>
T*& ThreadOwned() {
  static constinit thread_local T* pointer = nullptr;
  struct DeleteOnExit {
    ~DeleteOnExit() { Deleter()(std::exchange(pointer, nullptr)); }
  };
  static thread_local const DeleteOnExit kOnExit;
  return pointer;
}

}  // namespace cinn_ir::detail
