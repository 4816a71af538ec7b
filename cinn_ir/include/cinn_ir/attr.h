// Attributes, as nodes hold and build them. To read one, include attr_value.h.
#pragma once

#include <cinn_ir/fields.h>
#include <cinn_ir/storage.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cinn_ir {

class Attr;
template <class Key>
class Map;

using AttrList = std::vector<Attr>;
using AttrMap = Map<std::string>;
using VarMap = Map<Var>;
/// A user's value; see object.h.
using Object = Ref<ObjectNode>;

/// One attribute value. `attr->value` is the Boost.Variant.
class Attr : public Ref<AttrNode> {
 public:
  Attr() = default;
  explicit Attr(detail::Adopt adopt) : Ref(adopt) {}
  template <class T>
    requires(std::is_arithmetic_v<T>)
  Attr(T value) : Attr(FromNumber(value)) {}
  Attr(const char* value) : Attr(std::string(value)) {}
  Attr(std::string value);
  Attr(Type value);
  Attr(Expr value);
  Attr(AttrList value);
  Attr(AttrMap value);
  Attr(VarMap value);
  Attr(Object value);

 private:
  static Attr Bool(bool value);
  static Attr Int(std::int64_t value);
  static Attr UInt(std::uint64_t value);
  static Attr Float(double value);

  template <class T>
  static Attr FromNumber(T value) {
    if constexpr (std::is_same_v<T, bool>) {
      return Bool(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      return Float(static_cast<double>(value));
    } else if constexpr (std::is_signed_v<T>) {
      return Int(value);
    } else {
      return UInt(value);
    }
  }
};

template <class Key>
struct MapEntry {
  Key key;
  Attr value;
  CINN_IR_FIELDS(key, value)
};

/// Attributes by key. Entries are kept sorted, so the order of insertion never shows.
template <class Key>
class Map {
 public:
  using Entry = MapEntry<Key>;

  Map() = default;
  Map(std::initializer_list<Entry> entries) : Map(std::vector<Entry>(entries)) {}
  /// Throws BuildError on a repeated key.
  explicit Map(std::vector<Entry> entries);

  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  const Entry* begin() const { return entries_.begin(); }
  const Entry* end() const { return entries_.end(); }
  const List<Entry>& entries() const { return entries_; }

  /// The value at `key`, or null.
  const Attr* Find(const Key& key) const;
  Map With(const Key& key, Attr value) const;
  Map Without(const Key& key) const;

 private:
  List<Entry> entries_;
};

extern template class Map<std::string>;
extern template class Map<Var>;

using Attrs = Annotation<AttrMap>;

}  // namespace cinn_ir
