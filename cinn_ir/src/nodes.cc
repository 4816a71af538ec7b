// The small members of the node structs and their handles.
#include <cinn_ir/error.h>
#include <cinn_ir/func.h>
#include <cinn_ir/numbers.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "make.h"

namespace cinn_ir {

static_assert(std::endian::native == std::endian::little, "ConstantData is read in place");

Tensor::Tensor(const Buffer& buffer) {
  Downcast<Buffer>(buffer);
  *this = Make(TensorNode{buffer->name, buffer->type, buffer->shape, buffer});
}

Tensor::Tensor(Name name, Type type, List<Expr> shape, Name scope)
    : Tensor(Buffer(Make(BufferNode{.name = std::move(name),
                                    .type = type,
                                    .shape = std::move(shape),
                                    .scope = std::move(scope)}))) {}

const Name& NameOf(const Node& entity) {
  if (const auto* var = entity.As<VarNode>()) return var->name;
  if (const auto* tensor = entity.As<TensorNode>()) return tensor->name;
  if (const auto* buffer = entity.As<BufferNode>()) return buffer->name;
  detail::ThrowWrongKind(entity, "a variable, a tensor or a buffer");
}

std::size_t Constant::size() const { return data.bytes.size() / ((type.bits() + 7) / 8); }

Expr Constant::At(std::size_t offset) const {
  if (offset >= size()) throw Error("this Constant has no element " + std::to_string(offset));
  const std::size_t width = (type.bits() + 7) / 8;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &data.bytes[offset * width], width);
  if (type.is_float()) return Expr::Float(type, DecodeFloat(type, bits));
  if (!type.is_int()) return Expr::UInt(type, bits);
  const int spare = 64 - type.bits();
  return Expr::Int(type, static_cast<std::int64_t>(bits << spare) >> spare);
}

Body::Body()
    : Ref([] {
        // Interned, like a name, so that it is shared without being counted.
        static const auto* const kEmpty =
            new Ref<Block>(Downcast<Ref<Block>>(detail::Intern(Make(Block{}))));
        return *kEmpty;
      }()) {}

Node DefinedBy(const Stmt& stmt) {
  if (const auto* let = stmt.As<Let>()) return let->var;
  if (const auto* declaration = stmt.As<DeclareBuffer>()) return declaration->buffer;
  if (const auto* declaration = stmt.As<DeclareTensor>()) return declaration->tensor;
  return {};
}

bool Argument::is_undeclared() const {
  if (const auto* buffer = value.As<BufferNode>()) {
    return direction == Direction::kUnknown && buffer->type == kUnknownType && !buffer->shape;
  }
  return value.Is<VarNode>() && value.As<VarNode>()->type == kUnknownType;
}

bool IsDump(const List<Argument>& args) {
  return std::any_of(args.begin(), args.end(),
                     [](const Argument& arg) { return arg.is_undeclared(); });
}

}  // namespace cinn_ir
