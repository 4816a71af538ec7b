#include "normalize.h"

#include <cinn_ir/error.h>
#include <cinn_ir/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cmath>
#include <cstring>

#include "make.h"

namespace cinn_ir::detail {
namespace {

template <class Value>
void RequireLiteral(bool fits, Type type, Value value) {
  if (!fits) throw BuildError(fmt::format("{} is out of range for {}", value, type.ToString()));
}

void RequireName(const Name& name, std::string_view what) {
  if (name.empty()) throw BuildError(fmt::format("{} needs a name", what));
}

void InternAll(List<Expr>& exprs) {
  for (Expr& expr : exprs) {
    if (expr.defined() && !expr.header()->Has(Header::kInterned))
      expr = Downcast<Expr>(Intern(expr));
  }
}

template <class Loop>
void NormalizeLoop(const Loop& loop) {
  if (loop.vector_factor != 0 && loop.kind != ForKind::kVectorized) {
    throw BuildError("only a vectorized loop has a vector factor");
  }
  if (!loop.thread_axis.empty() && loop.kind != ForKind::kBound) {
    throw BuildError("only a bound loop has a thread axis");
  }
}

bool Declares(const Block& block) {
  return std::any_of(block.stmts.begin(), block.stmts.end(),
                     [](const Stmt& stmt) { return IsDeclaration(stmt.kind()); });
}

bool Redeclares(const Block& inner, const std::vector<Stmt>& outer) {
  boost::unordered_flat_set<const Header*> names;
  for (const Stmt& stmt : outer) {
    if (IsDeclaration(stmt.kind())) names.insert(NameOf(DefinedBy(stmt)).header());
  }
  return std::any_of(inner.stmts.begin(), inner.stmts.end(), [&](const Stmt& stmt) {
    return IsDeclaration(stmt.kind()) && names.contains(NameOf(DefinedBy(stmt)).header());
  });
}

/// `ends_scope` says whether the declarations in `stmts` end with it.
void Flatten(List<Stmt>& stmts, bool ends_scope) {
  const auto is_block = [](const Stmt& stmt) { return stmt.Is<Block>(); };
  if (std::none_of(stmts.begin(), stmts.end(), is_block)) return;
  std::size_t total = 0;
  const Stmt* last = nullptr;
  for (const Stmt& stmt : stmts) {
    if (!stmt.defined()) return;  // Make reports it.
    const std::size_t count = is_block(stmt) ? stmt.As<Block>()->stmts.size() : 1;
    if (count > 0) last = &stmt;
    total += count;
  }
  if (total > kMaxBlockSize)
    throw LimitError(fmt::format("a Block holds at most {} statements", kMaxBlockSize));
  std::vector<Stmt> flat;
  flat.reserve(total);
  for (Stmt& stmt : stmts) {
    const auto* block = stmt.As<Block>();
    if (block == nullptr ||
        (Declares(*block) && (!ends_scope || &stmt != last || Redeclares(*block, flat)))) {
      flat.push_back(std::move(stmt));
    } else {
      flat.insert(flat.end(), block->stmts.begin(), block->stmts.end());
    }
  }
  stmts = std::move(flat);
}

void NormalizeArgument(Argument& arg) {
  if (const auto* tensor = arg.value.As<TensorNode>();
      tensor != nullptr && arg.value.header()->Has(Header::kOwnView)) {
    arg.value = Node(tensor->buffer);
  }
  if (arg.value.Is<VarNode>()) {
    if (arg.direction == Direction::kUnknown) arg.direction = Direction::kIn;
  } else if (!arg.value.Is<BufferNode>()) {
    throw BuildError("a parameter is a variable, a buffer or a buffer's own view");
  } else if (arg.info.begin.defined() || arg.info.end.defined() || !arg.info.tag.empty()) {
    throw BuildError("only a scalar parameter has bounds or a tag");
  }
}

void HoistBuffers(FuncNode& func) {
  const List<Stmt>& stmts = func.body->stmts;
  if (stmts.empty() || !stmts.front().Is<DeclareBuffer>()) return;
  std::vector<Def<Buffer>> buffers = func.temp_buffers.ToVector();
  // One that hides a temporary or a parameter must stay in a scope of its own.
  boost::unordered_flat_set<const Header*> names;
  for (const Buffer& buffer : buffers) names.insert(buffer->name.header());
  for (const Argument& arg : func.args) names.insert(NameOf(arg.value).header());
  const Stmt* rest = stmts.begin();
  for (; rest != stmts.end() && rest->Is<DeclareBuffer>(); ++rest) {
    const Buffer& buffer = rest->As<DeclareBuffer>()->buffer;
    if (!names.insert(buffer->name.header()).second) break;
    buffers.push_back(buffer);
  }
  if (rest == stmts.begin()) return;
  func.temp_buffers = std::move(buffers);
  func.body = Body(std::vector<Stmt>(rest, stmts.end()));
  HoistBuffers(func);  // A nested Block that redeclared one of them has now been spliced in.
}

}  // namespace

void Normalize(IntImm& node) {
  RequireLiteral(node.type.is_plain() && node.type.is_int() && FitsSigned(node.type, node.value),
                 node.type, node.value);
}

void Normalize(UIntImm& node) {
  const bool is_unsigned = node.type.is_plain() && (node.type.is_uint() || node.type.is_bool());
  RequireLiteral(is_unsigned && FitsUnsigned(node.type, node.value), node.type, node.value);
}

void Normalize(FloatImm& node) {
  if (!node.type.is_plain() || !node.type.is_float()) {
    throw BuildError(fmt::format("a float literal cannot have type {}", node.type.ToString()));
  }
  const double rounded = RoundToFloat(node.type, node.value);
  RequireLiteral(std::isinf(rounded) == std::isinf(node.value), node.type, node.value);
  node.value = rounded;
}

void Normalize(Constant& node) {
  if (!node.type.is_plain()) {
    throw BuildError(
        fmt::format("a Constant holds numbers or bools, not {}", node.type.ToString()));
  }
  const std::size_t width = (node.type.bits() + 7) / 8;
  std::size_t bytes = width;
  for (const std::int64_t extent : node.shape) {
    if (extent < 0 || __builtin_mul_overflow(bytes, extent, &bytes)) {
      throw BuildError(fmt::format("a Constant cannot have the extent {}", extent));
    }
  }
  std::string& data = node.data.bytes;
  if (bytes != data.size()) {
    throw BuildError(fmt::format("this Constant's shape has {} elements, but its data has {}",
                                 bytes / width,
                                 static_cast<double>(data.size()) / static_cast<double>(width)));
  }
  if (node.type.is_bool()) {
    for (char& byte : data) byte = byte != 0 ? 1 : 0;
  }
  for (std::size_t at = 0; node.type.is_float() && at < bytes; at += width) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &data[at], width);
    const double value = DecodeFloat(node.type, bits);
    if (!std::isnan(value)) continue;
    bits = EncodeFloat(node.type, value);
    std::memcpy(&data[at], &bits, width);
  }
}

void Normalize(VarNode& node) { RequireName(node.name, "a variable"); }

void Normalize(BufferNode& node) {
  RequireName(node.name, "a buffer");
  if (node.scope.view() == "global") node.scope = {};
  if (node.shape) InternAll(*node.shape);
  InternAll(node.strides);
  if (node.offset.defined()) node.offset = Downcast<Expr>(Intern(node.offset));
}

void Normalize(TensorNode& node) {
  RequireName(node.name, "a tensor");
  if (node.shape) InternAll(*node.shape);
}

void Normalize(Ramp& node) { kInt32.WithLanes(node.lanes); }

void Normalize(Broadcast& node) { kInt32.WithLanes(node.lanes); }

void Normalize(Call& node) { RequireName(node.name, "a call"); }

void Normalize(Block& node) { Flatten(node.stmts, true); }

void Normalize(For& node) { NormalizeLoop(node); }

void Normalize(PolyFor& node) { NormalizeLoop(node); }

void Normalize(ScheduleBlockRealize& node) {
  if (node.block.defined() && node.values.size() != node.block->axes.size()) {
    throw BuildError(fmt::format("this block has {} axes, but binds {} values",
                                 node.block->axes.size(), node.values.size()));
  }
}

void Normalize(FuncNode& node) {
  RequireName(node.name, "a function");
  for (Argument& arg : node.args) NormalizeArgument(arg);
  Flatten(node.setup, false);
  Flatten(node.cleanup, true);
  if (node.setup.empty() && node.cleanup.empty() && node.body.defined()) HoistBuffers(node);
}

void Normalize(AttrNode& node) {
  if (auto* number = boost::get<double>(&node.value)) *number = RoundToFloat(kFloat64, *number);
}

void Normalize(ObjectNode& node) {
  if (node.instance.value == nullptr)
    throw BuildError("an object needs a value, not a null pointer");
  for (const ObjectField& field : node.fields) {
    for (const Node& defined : field.defines) NameOf(defined);
  }
}

}  // namespace cinn_ir::detail
