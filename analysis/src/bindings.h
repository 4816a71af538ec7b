// The names in scope while a function runs.
#pragma once

#include <cinn_ir/detail/name_stack.h>
#include <cinn_ir/scalar.h>

#include <vector>

namespace cinn_ir::detail {

/// What one name stands for.
struct Binding {
  const Header* name;
  Value value = {};               ///< For a buffer, a pointer to it. Void if it has none yet.
  std::vector<Value> lanes = {};  ///< Of a vector.
  std::vector<std::int64_t> shape = {};  ///< Of a tensor.
  bool is_strided = false;  ///< It has the shape of a buffer with strides, and so its layout.

  const Header* key() const { return name; }
};

using Bindings = NameStack<Binding>;

}  // namespace cinn_ir::detail
