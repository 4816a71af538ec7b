// Lets other Python threads run during a long call.
#pragma once

#include <cinn_ir/function_ref.h>
#include <cinn_ir/node.h>

#include <optional>
#include <type_traits>
#include <utility>

namespace cinn_ir::python {

void RunWithoutGil(FunctionRef<void()> work);

/// Returns what `work` does. It must not touch a Python object.
template <class F>
auto WithoutGil(const F& work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    RunWithoutGil(work);
  } else {
    std::optional<decltype(work())> result;
    RunWithoutGil([&] { result.emplace(work()); });
    return std::move(*result);
  }
}

/// The same for one walk over `node`, unless that is quicker than winning the GIL back.
template <class F>
auto WithoutGilIfLarge(const Node& node, const F& work) {
  constexpr std::uint32_t kLarge = 1000;
  return node.header()->weight < kLarge ? work() : WithoutGil(work);
}

}  // namespace cinn_ir::python
