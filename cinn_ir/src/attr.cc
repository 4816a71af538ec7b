#include <cinn_ir/attr_value.h>
#include <cinn_ir/error.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/object.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <functional>
#include <limits>

namespace cinn_ir {
namespace {

Attr Hold(AttrValue value) { return Attr(Make(AttrNode{std::move(value)}).Detach()); }

bool Before(const std::string& a, const std::string& b) { return a < b; }
bool Before(const Var& a, const Var& b) {
  return std::pair(a->name.view(), a.type().Hash()) < std::pair(b->name.view(), b.type().Hash());
}

std::string_view Spelling(const std::string& key) { return key; }
std::string_view Spelling(const Var& key) { return NameOf(key).view(); }

}  // namespace

Attr::Attr(std::string value) : Attr(Hold(std::move(value))) {}
Attr::Attr(Type value) : Attr(Hold(value)) {}
Attr::Attr(Expr value) : Attr(Hold(std::move(value))) {}
Attr::Attr(AttrList value) : Attr(Hold(std::move(value))) {}
Attr::Attr(AttrMap value) : Attr(Hold(std::move(value))) {}
Attr::Attr(VarMap value) : Attr(Hold(std::move(value))) {}
Attr::Attr(Object value) : Attr(Hold(std::move(value))) {}
Attr Attr::Bool(bool value) { return Hold(value); }
Attr Attr::Int(std::int64_t value) { return Hold(value); }
Attr Attr::Float(double value) { return Hold(value); }

Attr Attr::UInt(std::uint64_t value) {
  if (value > std::numeric_limits<std::int64_t>::max()) {
    throw BuildError(fmt::format("{} is out of range for an integer attribute", value));
  }
  return Int(static_cast<std::int64_t>(value));
}

std::string_view Describe(const AttrValue& value) {
  constexpr std::string_view kWords[] = {"a bool",   "an integer", "a float",
                                         "a string", "a type",     "an expression",
                                         "a list",   "a map",      "a map keyed by variables",
                                         "an object"};
  return kWords[value.which()];
}

template <class Key>
Map<Key>::Map(std::vector<Entry> entries) {
  for (const Entry& entry : entries) Spelling(entry.key);  // Rejects an empty handle.
  const auto before = [](const Entry& a, const Entry& b) { return Before(a.key, b.key); };
  std::sort(entries.begin(), entries.end(), before);
  const auto twin = std::adjacent_find(entries.begin(), entries.end(), std::not_fn(before));
  if (twin != entries.end())
    throw BuildError(fmt::format("the key {} occurs twice", Excerpt(Spelling(twin->key))));
  entries_ = std::move(entries);
}

template <class Key>
const Attr* Map<Key>::Find(const Key& key) const {
  Spelling(key);
  const Entry* found = std::partition_point(
      begin(), end(), [&](const Entry& entry) { return Before(entry.key, key); });
  return found == end() || Before(key, found->key) ? nullptr : &found->value;
}

template <class Key>
Map<Key> Map<Key>::With(const Key& key, Attr value) const {
  std::vector<Entry> entries = Without(key).entries_.ToVector();
  entries.push_back({key, std::move(value)});
  return Map(std::move(entries));
}

template <class Key>
Map<Key> Map<Key>::Without(const Key& key) const {
  const Attr* dropped = Find(key);
  std::vector<Entry> entries;
  std::copy_if(begin(), end(), std::back_inserter(entries),
               [&](const Entry& entry) { return &entry.value != dropped; });
  return Map(std::move(entries));
}

template class Map<std::string>;
template class Map<Var>;

namespace detail {

struct HeldNode {
  Node node;
  CINN_IR_FIELDS(node)
};

Object MakeObjectNode(Instance instance, std::vector<ObjectField> fields) {
  std::string name = boost::core::demangle(instance.type->name());
  return Make(ObjectNode{std::move(name), std::move(instance), std::move(fields)});
}

Attr NodeAsAttr(Node node) {
  if (!node.defined()) return AttrList{};
  if (node.Is<AttrNode>()) return Downcast<Attr>(std::move(node));
  if (IsExpr(node.kind())) return Downcast<Expr>(std::move(node));
  if (node.Is<ObjectNode>()) return Downcast<Object>(std::move(node));
  return MakeObject(HeldNode{std::move(node)});
}

}  // namespace detail
}  // namespace cinn_ir
