// The names in scope while a function runs.
#pragma once

#include <cinn_ir/scalar.h>

#include <unordered_map>
#include <vector>

namespace cinn_ir::detail {

/// What one name stands for.
struct Binding {
  const Header* name;
  Value value = {};               ///< For a buffer, a pointer to it. Void if it has none yet.
  std::vector<Value> lanes = {};  ///< Of a vector.
  std::vector<std::int64_t> shape = {};  ///< Of a tensor.
  bool is_strided = false;  ///< It has the shape of a buffer with strides, and so its layout.
};

/// A stack. Its top is searched, which is quickest for the usual few, and the rest is indexed.
class Bindings {
 public:
  std::size_t size() const { return all_.size(); }
  Binding& operator[](std::size_t position) { return all_[position]; }
  std::size_t PositionOf(const Binding& binding) const { return &binding - all_.data(); }

  void Push(Binding binding);
  void Pop() { PopTo(size() - 1); }
  void PopTo(std::size_t count);
  /// The innermost binding of `name`, or null.
  Binding* Find(const Header* name);

 private:
  std::vector<Binding> all_;
  /// Positions from 1, with 0 for none: of each indexed name, and of what each binding hides.
  std::unordered_map<const Header*, std::size_t> innermost_;
  std::vector<std::size_t> hidden_;
};

}  // namespace cinn_ir::detail
