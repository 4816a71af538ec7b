// Turns a struct into a node: canonical form, cached facts, memory.
#include "make.h"

#include <cinn_ir/detail/hash_fields.h>
#include <cinn_ir/detail/loop_like.h>
#include <cinn_ir/detail/same_fields.h>
#include <cinn_ir/error.h>
#include <cinn_ir/rewriter.h>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <limits>

#include "handles.h"
#include "intern.h"
#include "normalize.h"
#include "typing.h"

namespace cinn_ir {
namespace detail {
namespace {

template <class T>
[[gnu::always_inline]] inline std::uint64_t BlindHash(Kind kind, const T& fields,
                                                      std::uint64_t exact) {
  const std::uint64_t seed = KindSeed(kind);
  if constexpr (std::is_same_v<T, BinaryOp>) {
    std::uint64_t a = fields.a.header()->blind_hash;
    std::uint64_t b = fields.b.header()->blind_hash;
    const std::uint64_t swap = (a ^ b) & -static_cast<std::uint64_t>(MayCommute(kind) & (a > b));
    return Mix(Mix(seed, a ^ swap), b ^ swap);
  } else if constexpr (std::is_same_v<T, Block>) {
    // Renaming decides whether a last nested Block is spliced in, so it must hash as if it were.
    std::size_t left = fields.stmts.size();
    std::uint64_t state = seed;
    if (left > 0 && fields.stmts.back().template Is<Block>())
      state = fields.stmts[--left].header()->blind_hash;
    while (left > 0) state = Mix(state, fields.stmts[--left].header()->blind_hash);
    return state;
  } else if constexpr (NodeTraits<T>::kKind >= Kind::kIntImm &&
                       NodeTraits<T>::kKind <= Kind::kStringImm) {
    return exact;
  } else {
    CachedHashes<false> policy;
    return HashField(policy, seed, fields);
  }
}

/// The weight of a node without its children.
template <class T>
std::uint64_t OwnWeight(Kind kind, const T& fields) {
  constexpr std::size_t kBytesPerUnit = 32;
  if constexpr (std::is_same_v<T, StringImm>) {
    return fields.value.size() / kBytesPerUnit;
  } else if constexpr (std::is_same_v<T, Constant>) {
    return fields.data.bytes.size() / kBytesPerUnit;
  } else if constexpr (std::is_same_v<T, ObjectNode>) {
    return kHeavy;  // The user's value may own nodes of any depth.
  } else {
    return IsLeaf(kind) ? 0 : 1;
  }
}

/// A use of a tensor or a buffer prints as one name, so it counts only as far as it adds depth.
std::uint32_t UseWeight(const Header* storage) {
  if (storage->heavy()) return kHeavy;
  return storage->Has(Header::kOpen) ? storage->weight : 0;
}

[[noreturn]] void ThrowEmptyChild(Kind kind) {
  throw BuildError(fmt::format("a field of this {} holds an empty handle", KindName(kind)));
}

[[noreturn]] void ThrowNotBinary(Kind kind) {
  throw BuildError(fmt::format("{} is no binary operator", KindName(kind)));
}

/// What a Header caches, before there is one.
struct Facts {
  std::uint8_t flags;
  Type type;
  std::uint32_t weight;
  std::uint64_t hash;
  std::uint64_t blind_hash;
};

template <class T>
[[gnu::always_inline]] inline Facts Summarize(Kind kind, const T& fields) {
  std::uint64_t weight = OwnWeight(kind, fields);
  std::uint8_t flags = 0;
  ForEachHandle(fields, Role::kValue, [&]<class H>(const H& child, Role /*role*/) {
    if (!child.defined()) [[unlikely]] {
      ThrowEmptyChild(kind);
    }
    if constexpr (std::is_base_of_v<Tensor, H> || std::is_base_of_v<Buffer, H>) {
      weight += UseWeight(child.header());
    } else {
      weight += child.header()->weight;
    }
    flags |= child.header()->flags & Header::kHasNames;
  });
  if constexpr (std::is_same_v<T, TensorNode>) {
    const BufferNode& buffer = *fields.buffer;
    const bool own = fields.name == buffer.name && fields.type == buffer.type &&
                     SameFields(fields.shape, buffer.shape);
    flags |=
        own ? Header::kOwnView | (fields.buffer.header()->flags & Header::kOpen) : Header::kOpen;
  } else if constexpr (std::is_same_v<T, BufferNode>) {
    flags |= flags != 0 ? Header::kOpen | Header::kHasNames : Header::kHasNames;
  } else if constexpr (std::is_same_v<T, VarNode> || std::is_same_v<T, Call> ||
                       std::is_same_v<T, Constant>) {
    flags |= Header::kHasNames;
  }
  CachedHashes<true> exact;
  const std::uint64_t hash = HashField(exact, KindSeed(kind), fields);
  weight = std::min<std::uint64_t>(weight, std::numeric_limits<std::uint32_t>::max());
  return {flags, TypeOf(kind, fields), static_cast<std::uint32_t>(weight), hash,
          BlindHash(kind, fields, hash)};
}

template <class T>
[[gnu::always_inline]] inline Header* Place(std::size_t prefix, Kind kind, const Facts& facts,
                                            T& fields) {
  static_assert(alignof(T) <= kPoolGrain);
  char* memory = static_cast<char*>(PoolAllocate(prefix + sizeof(Header) + sizeof(T)));
  auto* header = new (memory + prefix)
      Header{{1}, kind, facts.flags, facts.type, facts.weight, facts.hash, facts.blind_hash};
  new (header + 1) T(std::move(fields));
  return header;
}

template <class T>
bool Holds(const Header* node, Kind kind, const T& fields) {
  return node != nullptr && node->kind == kind && SameFields(node->Payload<T>(), fields);
}

/// The children of `fields` must be interned.
template <class T>
[[gnu::noinline]] const Header* InternFields(Kind kind, T& fields, const Header* host = nullptr) {
  const Facts facts = Summarize(kind, fields);
  if (const Header* recent = RecentImmortal(facts.hash); Holds(recent, kind, fields)) return recent;
  return FindOrIntern(
      facts.hash, host, [&](const Header* node) { return Holds(node, kind, fields); },
      [&] { return Place(sizeof(InternedPrefix), kind, facts, fields); });
}

template <class T>
const Header* InternEntity(Kind kind, T& fields) {
  const Header* host = fields.name.header();
  if constexpr (std::is_same_v<T, TensorNode>) host = fields.buffer.header();
  if (const Header* guest = host != nullptr ? ImmortalGuest(host) : nullptr;
      Holds(guest, kind, fields))
    return guest;
  Normalize(fields);
  return InternFields(kind, fields, host);
}

template <class T>
[[gnu::always_inline]] inline const Header* Create(Kind kind, T& fields) {
  if constexpr (std::is_same_v<T, IntImm>) {
    if (std::atomic<const Header*>* entry = SmallIntEntry(fields.type, fields.value)) {
      const Header* node = entry->load(std::memory_order_acquire);
      if (node == nullptr) [[unlikely]] {
        node = InternFields(kind, fields);  // The cache keeps this reference.
        entry->store(node, std::memory_order_release);
      }
      return Node::Share(node).Detach().header;
    }
  }
  if constexpr (std::is_same_v<T, VarNode> || std::is_same_v<T, BufferNode> ||
                std::is_same_v<T, TensorNode>) {
    return InternEntity(kind, fields);
  } else {
    if constexpr (requires { Normalize(fields); }) Normalize(fields);
    return Place(0, kind, Summarize(kind, fields), fields);
  }
}

/// Takes `stmt`. Every loop has such a Block, and it needs no flattening.
[[gnu::always_inline]] inline Adopt AsBlock(Stmt& stmt) {
  if (stmt.Is<Block>()) return std::move(stmt).Detach();
  Block fields{{std::make_move_iterator(&stmt), 1}};
  return {Place(0, Kind::kBlock, Summarize(Kind::kBlock, fields), fields)};
}

}  // namespace

constinit std::atomic<const Header*> small_ints[2][kSmallInts];

Node InternString(std::string_view text) {
  const auto matches = [&](const Header* node) {
    return node->kind == Kind::kStringImm && node->Payload<StringImm>().value == text;
  };
  const auto create = [&] {
    StringImm fields{std::string(text)};
    return Place(sizeof(InternedPrefix), Kind::kStringImm, Summarize(Kind::kStringImm, fields),
                 fields);
  };
  const std::uint64_t hash = HashOfName(text);
  const Header* recent = RecentImmortal(hash);
  return Node(Adopt{recent != nullptr && matches(recent)
                        ? recent
                        : FindOrIntern(hash, nullptr, matches, create)});
}

Node Intern(const Node& node) {
  if (!node.defined() || node.header()->Has(Header::kInterned)) return node;
  const auto intern_one = [](const Node& part) {
    if (part.header()->Has(Header::kInterned)) return part;
    return Node(Adopt{
        Dispatch(part.header(), [&](auto fields) { return InternFields(part.kind(), fields); })});
  };
  // A rewriter does not enter an object, whose fields would then stay outside the table.
  return Rewrite(node, [&](const Node& part) {
    if (part.Is<ObjectNode>())
      throw BuildError("a buffer's or tensor's shape cannot hold a user's object");
    return intern_one(part);
  });
}

void ThrowWrongKind(const Node& node, std::string_view expected) {
  throw BuildError(fmt::format("expected {}, got {}", expected,
                               node.defined() ? KindName(node.kind()) : "an empty handle"));
}

}  // namespace detail

Expr detail::MakeBinary(Kind kind, Expr&& a, Expr&& b) {
  if (!IsBinary(kind)) [[unlikely]] {
    ThrowNotBinary(kind);
  }
  BinaryOp fields{std::move(a), std::move(b)};
  return Expr(detail::Adopt{detail::Create(kind, fields)});
}

template <NodeStruct T>
detail::Adopt detail::MakeNode(T& fields) {
  constexpr Kind kKind = NodeTraits<T>::kKind;
  if constexpr (IsBinary(kKind)) {
    return detail::MakeBinary(kKind, std::move(fields.a), std::move(fields.b)).Detach();
  } else {
    return {Create(kKind, fields)};
  }
}

#define CINN_IR_ROW(kind, Struct, Base) template detail::Adopt detail::MakeNode(Struct&);
CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW

Ref<Block> Body::Wrap(Stmt stmt) { return Ref<Block>(detail::AsBlock(stmt)); }

Stmt detail::LoopLike(const For& model, const Var& var, const Expr& begin, const Expr& end,
                      Stmt&& body) {
  static_assert(kFieldCount<For> == 8);
  if (!model.attrs.empty() || model.kind != ForKind::kSerial) {
    return Make(For{var, begin, end, std::move(body), model.kind, model.vector_factor,
                    model.thread_axis, model.attrs});
  }
  For loop{var, begin, end, Body(AsBlock(body))};
  return Stmt(Adopt{Place(0, Kind::kFor, Summarize(Kind::kFor, loop), loop)});
}

Expr Expr::OtherInt(Type type, std::int64_t value) {
  if (type.is_int() || value < 0) return Make(IntImm{type, value});
  return Make(UIntImm{type, static_cast<std::uint64_t>(value)});
}

Expr Expr::UInt(Type type, std::uint64_t value) {
  const auto as_signed = static_cast<std::int64_t>(value);
  if (type.is_int() && as_signed >= 0) return Make(IntImm{type, as_signed});
  return Make(UIntImm{type, value});
}

Expr Expr::Float(Type type, double value) { return Make(FloatImm{type, value}); }

}  // namespace cinn_ir
