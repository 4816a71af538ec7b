// Handles: counted pointers to immutable nodes. They are cheap to copy and safe across threads.
#pragma once

#include <cinn_ir/detail/header.h>
#include <cinn_ir/kind.h>
#include <cinn_ir/type.h>

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

namespace cinn_ir {
namespace detail {

/// Tags the constructor that takes over a reference.
struct Adopt {
  const Header* header;
};

[[noreturn]] void ThrowWrongKind(const Node& node, std::string_view expected);

/// Make. It moves from `fields`.
template <NodeStruct T>
Adopt MakeNode(T& fields);

inline constexpr std::int64_t kLeastSmallInt = -128;
inline constexpr std::int64_t kSmallInts = 4096 + 256;
extern constinit std::atomic<const Header*> small_ints[2][kSmallInts];

/// Where the one node of a small int32 or int64 is kept, once it exists; null for other integers.
inline std::atomic<const Header*>* SmallIntEntry(Type type, std::int64_t value) {
  const bool small = value >= kLeastSmallInt && value < kLeastSmallInt + kSmallInts;
  if (!small || (type != kInt32 && type != kInt64)) return nullptr;
  return &small_ints[type == kInt64 ? 1 : 0][value - kLeastSmallInt];
}

}  // namespace detail

/// A handle to any node. A default-constructed one is empty, and only `defined` may be asked of it.
class Node {
 public:
  static constexpr std::string_view kExpected = "node";
  static constexpr bool Holds(Kind /*kind*/) { return true; }

  Node() = default;
  explicit Node(detail::Adopt adopt) : header_(adopt.header) {}
  Node(const Node& other) noexcept : header_(Retain(other.header_)) {}
  Node(Node&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  Node& operator=(const Node& other) noexcept { return *this = Node(other); }
  Node& operator=(Node&& other) noexcept {
    Drop(std::exchange(header_, std::exchange(other.header_, nullptr)));
    return *this;
  }
  ~Node() { Drop(header_); }

  bool defined() const { return header_ != nullptr; }
  Kind kind() const { return header_->kind; }
  /// Whether both handles point at one node. For structural equality, see IrEqual.
  bool SameAs(const Node& other) const { return header_ == other.header_; }

  template <NodeStruct T>
  bool Is() const {
    return header_ != nullptr && header_->kind == NodeTraits<T>::kKind;
  }
  /// The node's fields if it is a T, else null.
  template <NodeStruct T>
  const T* As() const {
    return Is<T>() ? &header_->Payload<T>() : nullptr;
  }

  const detail::Header* header() const { return header_; }
  /// A new handle to a live node.
  static Node Share(const detail::Header* header) { return Node(detail::Adopt{Retain(header)}); }
  /// Gives up the reference without dropping it.
  detail::Adopt Detach() && { return {std::exchange(header_, nullptr)}; }

 private:
  static const detail::Header* Retain(const detail::Header* header) noexcept {
    if (header != nullptr && !header->Has(detail::Header::kImmortal)) {
      header->refs.fetch_add(1, std::memory_order_relaxed);
    }
    return header;
  }
  static void Drop(const detail::Header* header) noexcept {
    if (header != nullptr && !header->Has(detail::Header::kImmortal)) detail::Release(header);
  }

  const detail::Header* header_ = nullptr;
};

/// A value. C++ numbers convert to literals of the matching type.
class Expr : public Node {
 public:
  static constexpr std::string_view kExpected = "expression";
  static constexpr bool Holds(Kind kind) { return IsExpr(kind); }

  Expr() = default;
  explicit Expr(detail::Adopt adopt) : Node(adopt) {}
  template <class T>
    requires(std::is_arithmetic_v<T> && sizeof(T) <= sizeof(double))
  Expr(T value) : Expr(Literal(value)) {}

  Type type() const { return header()->type; }

  /// A literal of any integer type. Throws if the value does not fit.
  static Expr Int(Type type, std::int64_t value) {
    const auto* entry = detail::SmallIntEntry(type, value);
    const detail::Header* node =
        entry != nullptr ? entry->load(std::memory_order_acquire) : nullptr;
    return node != nullptr ? Expr(Share(node).Detach()) : OtherInt(type, value);
  }
  static Expr UInt(Type type, std::uint64_t value);
  static Expr Float(Type type, double value);

 private:
  static Expr OtherInt(Type type, std::int64_t value);

  template <class T>
  static Expr Literal(T value) {
    constexpr Type kSigned[] = {kInt8, kInt16, kInt32, kInt64};
    constexpr Type kUnsigned[] = {kUInt8, kUInt16, kUInt32, kUInt64};
    constexpr int kWidth = __builtin_ctz(sizeof(T));
    if constexpr (std::is_floating_point_v<T>) {
      return Float(std::is_same_v<T, float> ? kFloat32 : kFloat64, static_cast<double>(value));
    } else if constexpr (std::is_signed_v<T>) {
      return Int(kSigned[kWidth], value);
    } else {
      return UInt(std::is_same_v<T, bool> ? kBool : kUnsigned[kWidth], value);
    }
  }
};

class Stmt : public Node {
 public:
  static constexpr std::string_view kExpected = "statement";
  static constexpr bool Holds(Kind kind) { return IsStmt(kind); }

  Stmt() = default;
  explicit Stmt(detail::Adopt adopt) : Node(adopt) {}
};

/// A handle to one kind of node.
template <class T>
class Ref : public NodeTraits<T>::Base {
 public:
  static constexpr std::string_view kExpected = KindName(NodeTraits<T>::kKind);
  static constexpr bool Holds(Kind kind) { return kind == NodeTraits<T>::kKind; }

  Ref() = default;
  explicit Ref(detail::Adopt adopt) : NodeTraits<T>::Base(adopt) {}

  const T& operator*() const { return this->header()->template Payload<T>(); }
  const T* operator->() const { return &**this; }
};

template <class H>
concept Handle = std::is_base_of_v<Node, H>;

/// The same node under a narrower handle. Throws BuildError if it is of another kind.
template <Handle H>
H Downcast(Node node) {
  if (!node.defined() || !H::Holds(node.kind())) detail::ThrowWrongKind(node, H::kExpected);
  return H(std::move(node).Detach());
}

/// Builds a node from its fields, in canonical form. It throws BuildError if they make no node at
/// all, but accepts ill-typed ones; the functions in builder.h check types too.
template <NodeStruct T>
Ref<T> Make(T fields) {
  return Ref<T>(detail::MakeNode(fields));
}

}  // namespace cinn_ir
