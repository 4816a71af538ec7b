// The names in scope while a function runs.
#pragma once

#include <cinn_ir/detail/name_stack.h>
#include <cinn_ir/scalar.h>

#include <memory>
#include <vector>

namespace cinn_ir::detail {

/// What one name stands for.
struct Binding {
  const Header* name;
  Value value = {};  ///< For a buffer, a pointer to it. Void if it has none yet.
  /// Of a vector. They can be assigned to, so the copies that threads take of a binding share them.
  std::shared_ptr<std::vector<Value>> lanes = {};
  std::vector<std::int64_t> shape = {};  ///< Of a tensor.
  bool is_strided = false;  ///< It has the shape of a buffer with strides, and so its layout.

  const Header* key() const { return name; }
};

using Bindings = NameStack<Binding>;

}  // namespace cinn_ir::detail
