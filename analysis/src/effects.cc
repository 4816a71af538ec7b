#include <cinn_ir/callee.h>
#include <cinn_ir/effects.h>
#include <cinn_ir/linear.h>

#include <algorithm>
#include <unordered_set>

#include "walk.h"

namespace cinn_ir {
namespace {

constexpr std::string_view kBarrier = "__syncthreads";

bool Has(const BufferList& buffers, const Buffer& buffer) {
  return std::any_of(buffers.begin(), buffers.end(),
                     [&](const Buffer& other) { return other.SameAs(buffer); });
}

/// A longer list may hold repeats, until RemoveRepeats.
constexpr std::size_t kFewBuffers = 16;

void Insert(BufferList& buffers, const Buffer& buffer) {
  if (buffers.empty()) buffers.reserve(4);
  if (buffers.size() <= kFewBuffers ? !Has(buffers, buffer) : !buffers.back().SameAs(buffer)) {
    buffers.push_back(buffer);
  }
}

void RemoveRepeats(BufferList& buffers) {
  if (buffers.size() <= kFewBuffers) return;
  std::unordered_set<const detail::Header*> seen;
  std::erase_if(buffers,
                [&](const Buffer& buffer) { return !seen.insert(buffer.header()).second; });
}

}  // namespace

bool Effects::MayRead(const Buffer& buffer) const { return reads_anything || Has(reads, buffer); }

bool Effects::MayWrite(const Buffer& buffer) const {
  return writes_anything || Has(writes, buffer);
}

void Effects::Add(const Effects& other) {
  const auto unite = [](BufferList& into, const BufferList& from) {
    for (const Buffer& buffer : from) {
      if (into.empty()) into.reserve(4);
      if (!Has(into, buffer)) into.push_back(buffer);
    }
  };
  unite(reads, other.reads);
  unite(writes, other.writes);
  reads_anything |= other.reads_anything;
  writes_anything |= other.writes_anything;
  is_random |= other.is_random;
  has_barrier |= other.has_barrier;
}

void Effects::AddOwn(const Node& node) {
  const auto escapes = [&](const Buffer& buffer) {
    Insert(reads, buffer);
    Insert(writes, buffer);
  };
  switch (node.kind()) {
    case Kind::kLoad:
      return Insert(reads, node.As<Load>()->tensor->buffer);
    case Kind::kStore:
      return Insert(writes, node.As<Store>()->tensor->buffer);
    case Kind::kAlloc:
      return Insert(writes, node.As<Alloc>()->buffer);
    case Kind::kFree:
      return Insert(writes, node.As<Free>()->buffer);
    case Kind::kTensorOperand:
      return escapes(node.As<TensorOperand>()->tensor->buffer);
    case Kind::kBufferOperand:
      return escapes(node.As<BufferOperand>()->buffer);
    case Kind::kIndirectLoad:
      reads_anything = true;
      return;
    case Kind::kIndirectStore:
    case Kind::kPrimitiveNode:
      reads_anything = writes_anything = true;
      return;
    case Kind::kIntrinsicOp:
      if (node.As<IntrinsicOp>()->kind != IntrinsicKind::kGetAddr) writes_anything = true;
      for (const Expr& operand : node.As<IntrinsicOp>()->operands) {
        if (const auto* load = operand.As<Load>()) escapes(load->tensor->buffer);
      }
      return;
    case Kind::kCall: {
      const Call& call = *node.As<Call>();
      if (IsBarrier(node)) {
        has_barrier = true;
      } else if (call.effect == Effect::kSideEffects || !call.write_args.empty()) {
        reads_anything = writes_anything = true;
      } else {
        reads_anything |= call.effect == Effect::kReadsMemory;
        is_random |= call.effect == Effect::kRandom;
      }
      return;
    }
    default:
      return;
  }
}

Effects EffectsOf(const Node& node) {
  Effects effects;
  const auto add = [&](const Node& part) {
    if (part.kind() >= Kind::kLoad) effects.AddOwn(part);
    return false;
  };
  detail::Search(add).In(node);
  RemoveRepeats(effects.reads);
  RemoveRepeats(effects.writes);
  return effects;
}

bool IsPure(const Expr& expr) {
  if (IsLeaf(expr.kind())) return true;
  if (const BinaryOp* op = AsBinary(expr); op != nullptr && !expr.header()->heavy()) {
    return IsPure(op->a) && IsPure(op->b);
  }
  return !AnyNode(expr, [](const Node& node) {
    if (IsLeaf(node.kind()) || IsBinary(node.kind())) return false;
    Effects own;
    own.AddOwn(node);
    return !own.reads.empty() || own.reads_anything || own.writes_anything || own.is_random ||
           own.has_barrier;
  });
}

bool IsBarrier(const Node& node) {
  const auto* statement = node.As<Evaluate>();
  const auto* call = statement != nullptr ? statement->value.As<Call>() : node.As<Call>();
  return call != nullptr && call->name.view() == kBarrier;
}

Stmt MakeBarrier() { return Make(Evaluate{Make(DefaultCall(kBarrier, {}))}); }

const Name* ThreadAxisOf(const Node& node) {
  const auto of = [](const auto* loop) {
    return loop != nullptr && loop->kind == ForKind::kBound ? &loop->thread_axis : nullptr;
  };
  return node.Is<For>() ? of(node.As<For>()) : of(node.As<PolyFor>());
}

bool IsBlockAxis(const Name& thread_axis) { return thread_axis.view().starts_with("blockIdx"); }

Copies CopiesOf(const Buffer& buffer) {
  const auto is = [&](std::string_view scope, MemoryType memory, std::string_view suffix) {
    return buffer->scope.view() == scope || buffer->memory_type == memory ||
           (HidesScope(buffer) && buffer->name.view().ends_with(suffix));
  };
  if (is("local", MemoryType::kGpuLocal, "_local_temp_buffer")) return Copies::kPerThread;
  return is("shared", MemoryType::kGpuShared, "_shared_temp_buffer") ? Copies::kPerBlock
                                                                     : Copies::kOne;
}

bool IsPrivateTo(const Buffer& buffer, const Name& thread_axis) {
  const Copies copies = CopiesOf(buffer);
  return copies == Copies::kPerThread || (copies == Copies::kPerBlock && IsBlockAxis(thread_axis));
}

}  // namespace cinn_ir
