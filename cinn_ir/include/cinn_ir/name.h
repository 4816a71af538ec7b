#pragma once

#include <cinn_ir/function_ref.h>
#include <cinn_ir/node.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace cinn_ir {

/// An interned string: equal names are one pointer.
class Name {
 public:
  Name() = default;
  Name(std::string_view text);
  Name(const char* text) : Name(std::string_view(text)) {}
  Name(const std::string& text) : Name(std::string_view(text)) {}

  bool empty() const { return !text_.defined(); }
  std::string_view view() const;
  std::string str() const { return std::string(view()); }
  std::uint64_t hash() const { return empty() ? 0 : text_.header()->hash; }
  const detail::Header* header() const { return text_.header(); }

  /// The name that `derive` makes of this one. It is computed once for each `key`, and is valid
  /// for as long as this name lives.
  const Name& Derived(const Name& key, FunctionRef<Name()> derive) const;

  friend bool operator==(const Name& a, const Name& b) { return a.text_.SameAs(b.text_); }

 private:
  const Name& AddDerived(const Name& key, FunctionRef<Name()> derive) const;

  Node text_;
};

namespace detail {

struct DerivedName {
  Name key;
  Name value;
  bool is_self;  ///< Then `value` is left empty, since a name that owned itself would never die.
  DerivedName* next;
};

}  // namespace detail

inline const Name& Name::Derived(const Name& key, FunctionRef<Name()> derive) const {
  if (empty()) return *this;
  const auto* entry = header()->prefix().derived.load(std::memory_order_acquire);
  for (; entry != nullptr; entry = entry->next) {
    if (entry->key == key) return entry->is_self ? *this : entry->value;
  }
  return AddDerived(key, derive);
}

}  // namespace cinn_ir
