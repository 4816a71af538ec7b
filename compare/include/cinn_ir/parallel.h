#pragma once

#include <cinn_ir/function_ref.h>

#include <cstddef>

namespace cinn_ir {

/// Calls `work` on each index below `count`, in runs of `grain`, on up to `threads` threads; 0
/// means one for each core. It rethrows the exception of the lowest index that threw.
void ParallelFor(std::size_t count, FunctionRef<void(std::size_t)> work, std::size_t grain = 1,
                 unsigned threads = 0);

}  // namespace cinn_ir
