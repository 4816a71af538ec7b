// Variables, buffers and tensors. They are interned: two with the same fields are one node, and a
// use refers to the innermost definition of that node.
#pragma once

#include <cinn_ir/fields.h>

#include <cstdint>
#include <optional>
#include <utility>

namespace cinn_ir {

struct VarNode {
  Label name;
  Type type;
  CINN_IR_FIELDS(name, type)
};

class Var : public Ref<VarNode> {
 public:
  Var() = default;
  Var(Ref<VarNode> node) : Ref(std::move(node)) {}
  explicit Var(detail::Adopt adopt) : Ref(adopt) {}
  explicit Var(Name name, Type type = kInt32) : Ref(Make(VarNode{std::move(name), type})) {}
};

/// What a definition may say about its variable. It lies in [begin, end).
struct VarInfo {
  Optional<Expr> begin = {};
  Optional<Expr> end = {};
  Name tag = {};
  CINN_IR_FIELDS(begin, end, tag)
};

/// Extents, or nothing if even the rank is unknown.
using Shape = std::optional<List<Expr>>;

enum class MemoryType : std::uint8_t { kAuto, kHeap, kStack, kGpuShared, kGpuLocal };

/// Memory. Effects and dependences are about buffers, not about the tensors that view them.
struct BufferNode {
  Label name;
  Type type = {};
  Shape shape = {};
  List<Expr> strides = {};  ///< Empty for row-major.
  Optional<Expr> offset = {};
  std::int64_t offset_factor = 0;
  std::int64_t alignment = 0;
  Name scope = {};  ///< `shared`, `local` or another name; empty for global.
  MemoryType memory_type = MemoryType::kAuto;
  Name target = {};
  CINN_IR_FIELDS(name, type, shape, strides, offset, offset_factor, alignment, scope, memory_type,
                 target)
};

class Buffer : public Ref<BufferNode> {
 public:
  Buffer() = default;
  Buffer(Ref<BufferNode> node) : Ref(std::move(node)) {}
  explicit Buffer(detail::Adopt adopt) : Ref(adopt) {}
};

/// A typed and shaped view of a buffer.
struct TensorNode {
  Label name;
  Type type;
  Shape shape;
  Buffer buffer;
  CINN_IR_FIELDS(name, type, shape, buffer)
};

class Tensor : public Ref<TensorNode> {
 public:
  Tensor() = default;
  Tensor(Ref<TensorNode> node) : Ref(std::move(node)) {}
  explicit Tensor(detail::Adopt adopt) : Ref(adopt) {}
  /// The view that has its buffer's name, type and shape. Defining the buffer defines it too.
  explicit Tensor(const Buffer& buffer);
  /// The same, on a new buffer.
  Tensor(Name name, Type type, List<Expr> shape, Name scope = {});

  bool is_own_view() const { return header()->Has(detail::Header::kOwnView); }

  /// Loads an element. Throws BuildError on a wrong rank or an index that is no integer.
  Ref<Load> At(List<Expr> indices) const;
  template <class... Index>
  Ref<Load> operator()(Index&&... indices) const {
    Expr items[] = {Expr(std::forward<Index>(indices))..., Expr()};
    return At({std::make_move_iterator(items), sizeof...(Index)});
  }
};

/// The name of a variable, a tensor or a buffer.
const Name& NameOf(const Node& entity);

}  // namespace cinn_ir
