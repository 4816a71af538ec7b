#include "writes.h"

#include <cinn_ir/detail/mix.h>
#include <cinn_ir/detail/untyped.h>
#include <cinn_ir/pool_vector.h>

#include <algorithm>
#include <bit>

namespace cinn_ir::passes {
namespace {

/// A shorter run of writes is read one by one.
constexpr std::size_t kShortestRun = 16;

/// Whether unequal indices name different cells, wherever in the function the two stand.
bool HasFixedLayout(const Tensor& tensor) {
  if (!tensor->buffer->strides.empty()) return false;
  const auto is_literal = [](const Expr& extent) { return extent.Is<IntImm>(); };
  const Shape& shape = tensor->shape;
  return tensor.is_own_view() ||
         (shape && (shape->size() == 1 || std::all_of(shape->begin(), shape->end(), is_literal)));
}

bool AreDisjoint(Interval a, Interval b) { return a.max < b.min || b.max < a.min; }

Interval Around(Interval a, Interval b) { return {std::min(a.min, b.min), std::max(a.max, b.max)}; }

std::uint64_t HashOfConstants(std::span<const Offset> offsets) {
  std::uint64_t hash = 0;
  for (const Offset& offset : offsets) hash = detail::Mix(hash, offset.constant);
  return hash;
}

bool IsIndexedLike(const Store* store, const Tensor& tensor, std::size_t indices) {
  return store != nullptr && store->tensor.SameAs(tensor) && store->indices.size() == indices;
}

}  // namespace

/// Takes one read past the writes to its buffer. They are cut into runs whose lengths are powers
/// of two, and a run is only entered if its summary does not settle it.
class Writes::Query {
 public:
  Query(Writes& writes, Target& target, const Read& read)
      : writes_(writes), target_(target), read_(read), ranges_(read.offsets.size()) {}

  bool Passes(std::size_t first, std::size_t end) {
    while (first < end) {
      const std::size_t count =
          std::min(std::bit_floor(end - first), first == 0 ? end : first & -first);
      if (!PassesRun(first, count)) return false;
      first += count;
    }
    return true;
  }

 private:
  Interval Range(std::size_t dimension) {
    std::optional<Interval>& range = ranges_[dimension];
    if (!range) range = writes_.outline_.RangeOf(read_.load.indices[dimension], read_.at);
    return *range;
  }

  bool PassesRun(std::size_t first, std::size_t count) {
    if (count == 1) return PassesWrite(target_.writes[first]);
    return (count >= kShortestRun && Settles(writes_.Summarize(target_, first, count))) ||
           (PassesRun(first, count / 2) && PassesRun(first + count / 2, count / 2));
  }

  bool PassesWrite(Position at) {
    const std::size_t rank = read_.offsets.size();
    if (!IsIndexedLike(writes_.outline_[at].As<Store>(), read_.load.tensor, rank)) return false;
    const std::span<const Offset> written = writes_.OffsetsIn(at);
    for (std::size_t i = 0; i < rank; ++i) {
      if (written[i].base == read_.offsets[i].base &&
          written[i].constant != read_.offsets[i].constant)
        return true;
    }
    for (std::size_t i = 0; i < rank; ++i) {
      if (written[i].base != read_.offsets[i].base && AreDisjoint(Range(i), writes_.RangeIn(at, i)))
        return true;
    }
    return false;
  }

  bool Settles(const Summary& run) {
    if (!IsIndexedLike(run.model, read_.load.tensor, read_.offsets.size())) return false;
    bool has_same_bases = true;
    for (std::size_t i = 0; i < run.spreads.size(); ++i) {
      const auto [base, constant] = read_.offsets[i];
      const Spread& spread = run.spreads[i];
      has_same_bases &= spread.base == base;
      if (spread.base == base ? AreDisjoint({constant, constant}, spread.constants)
                              : AreDisjoint(Range(i), spread.range)) {
        return true;
      }
    }
    return has_same_bases && !std::binary_search(run.elements.begin(), run.elements.end(),
                                                 HashOfConstants(read_.offsets));
  }

  Writes& writes_;
  Target& target_;
  const Read& read_;
  PoolVector<std::optional<Interval>> ranges_;
};

Writes::Writes(const Node& unit, Outline& outline, const Survey& survey, const CseOptions& options)
    : outline_(outline), survey_(survey), options_(options), first_index_(outline.size()) {
  if (const auto* func = unit.As<FuncNode>(); func != nullptr && IsDump(func->args)) {
    const auto passed = detail::BuffersPassedThrough(Downcast<LoweredFunc>(unit));
    for (const Buffer& buffer : func->temp_buffers) {
      if (buffer->type.is_unknown() && !passed.contains(buffer.header()))
        possible_views_.insert(buffer.header());
    }
  }
  for (Position at = 1; at < outline.size(); ++at) {
    if (!outline[at].Is<Block>()) Note(at);
  }
}

Effect Writes::EffectOf(const Call& call) const {
  if (!call.write_args.empty() || IsBarrier(Node::Share(detail::HeaderOf(call)))) {
    return Effect::kSideEffects;
  }
  if (options_.effects.empty()) return call.effect;
  const auto declared = options_.effects.find(call.name.str());
  return declared == options_.effects.end() ? call.effect : declared->second;
}

bool Writes::MayWrite(const Node& node) {
  return AnyPart(node, may_write_, [&](const Node& part) {
    if (const auto* call = part.As<Call>()) return EffectOf(*call) == Effect::kSideEffects;
    if (!part.Is<IntrinsicOp>() && !part.Is<PrimitiveNode>()) return false;
    Effects own;
    own.AddOwn(part);
    return own.writes_anything;
  });
}

void Writes::Note(Position at) {
  const Stmt& stmt = outline_[at];
  const auto* store = stmt.As<Store>();
  bool is_midway = false;
  if (survey_.has_calls()) {
    ForEachChild(stmt, [&](const Node& child, Role role) {
      is_midway |= role == Role::kValue && IsExpr(child.kind()) && MayWrite(child);
    });
  }
  // Each thread sees its own copy of a scoped buffer, so no load is reused across a launch.
  const bool launches = (stmt.Is<For>() && stmt.As<For>()->kind == ForKind::kBound) ||
                        (stmt.Is<PolyFor>() && stmt.As<PolyFor>()->kind == ForKind::kBound);
  const bool anywhere = is_midway || launches || stmt.Is<IndirectStore>() ||
                        (store != nullptr && MayBeView(store->tensor->buffer.header()));
  const Buffer* target = store != nullptr   ? &store->tensor->buffer
                         : stmt.Is<Alloc>() ? &stmt.As<Alloc>()->buffer
                         : stmt.Is<Free>()  ? &stmt.As<Free>()->buffer
                                            : nullptr;
  if (is_midway) midway_.push_back(at);
  if (anywhere) anywhere_.push_back(at);
  if (target != nullptr) by_buffer_[target->header()].writes.push_back(at);
  if (anywhere || target != nullptr) all_.push_back(at);
  if (store == nullptr) return;
  first_index_[at] = static_cast<std::uint32_t>(offsets_.size());
  for (const Expr& index : store->indices) {
    const auto* literal = index.As<IntImm>();
    offsets_.push_back(literal != nullptr && Offset::IsSmall(literal->value)
                           ? Offset{0, static_cast<std::int32_t>(literal->value)}
                           : Offset{Offset::kUnknownBase, 0});
  }
}

std::span<const Offset> Writes::OffsetsIn(Position at) const {
  return {offsets_.data() + first_index_[at], outline_[at].As<Store>()->indices.size()};
}

Interval Writes::RangeIn(Position at, std::size_t dimension) {
  ranges_.resize(offsets_.size());
  std::optional<Interval>& range = ranges_[first_index_[at] + dimension];
  if (!range) range = outline_.RangeOf(outline_[at].As<Store>()->indices[dimension], at);
  return *range;
}

const Writes::Summary& Writes::Summarize(Target& target, std::size_t first, std::size_t count) {
  const std::span<const Position> writes = std::span(target.writes).subspan(first, count);
  const auto [entry, is_new] = target.runs.try_emplace({first, count});
  Summary& run = entry->second;
  // A run that a back edge made known early says more once its indices are numbered.
  const bool is_numbered = writes.back() <= numbered_;
  if (!is_new && run.is_numbered == is_numbered) return run;
  run = {.is_numbered = is_numbered};
  const auto* model = outline_[writes[0]].As<Store>();
  if (model == nullptr || !std::all_of(writes.begin(), writes.end(), [&](Position at) {
        return IsIndexedLike(outline_[at].As<Store>(), model->tensor, model->indices.size());
      })) {
    return run;
  }
  run.model = model;
  for (const Position at : writes) {
    const std::span<const Offset> offsets = OffsetsIn(at);
    run.elements.push_back(HashOfConstants(offsets));
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      const Spread own{RangeIn(at, i), offsets[i].base, {offsets[i].constant, offsets[i].constant}};
      if (at == writes[0]) run.spreads.push_back(own);
      Spread& all = run.spreads[i];
      all = {Around(all.range, own.range), all.base == own.base ? own.base : Offset::kUnknownBase,
             Around(all.constants, own.constants)};
    }
  }
  std::sort(run.elements.begin(), run.elements.end());
  return run;
}

bool Writes::Any(const std::vector<Position>& sorted, Position from, Position to) {
  const auto first = std::lower_bound(sorted.begin(), sorted.end(), from);
  return first != sorted.end() && *first < to;
}

bool Writes::AnyTo(const detail::Header* buffer, Position from, Position to) const {
  if (MayBeView(buffer)) return AnyIn(from, to);
  const auto found = by_buffer_.find(buffer);
  return Any(anywhere_, from, to) ||
         (found != by_buffer_.end() && Any(found->second.writes, from, to));
}

bool Writes::MayChange(const Read& read, Position from, Position to) {
  if (MayBeView(read.load.tensor->buffer.header())) return AnyIn(from, to);
  if (Any(anywhere_, from, to)) return true;
  const auto found = by_buffer_.find(read.load.tensor->buffer.header());
  if (found == by_buffer_.end()) return false;
  const std::vector<Position>& writes = found->second.writes;
  const auto first = std::lower_bound(writes.begin(), writes.end(), from);
  if (first == writes.end() || *first >= to) return false;
  const auto end = std::lower_bound(first, writes.end(), to);
  return !HasFixedLayout(read.load.tensor) ||
         !Query(*this, found->second, read).Passes(first - writes.begin(), end - writes.begin());
}

}  // namespace cinn_ir::passes
