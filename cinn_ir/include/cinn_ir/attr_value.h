// Kept apart from attr.h because Boost.Variant is slow to compile.
#pragma once

#include <cinn_ir/attr.h>

#include <boost/variant/apply_visitor.hpp>
#include <boost/variant/get.hpp>
#include <boost/variant/variant.hpp>
#include <cstdint>
#include <string>
#include <string_view>

namespace cinn_ir {

/// Hashes depend on this order: append, never reorder.
using AttrValue = boost::variant<bool, std::int64_t, double, std::string, Type, Expr, AttrList,
                                 AttrMap, VarMap, Object>;

struct AttrNode {
  AttrValue value;
  CINN_IR_FIELDS(value)
};

/// The value of `attr` if it is a T, else null.
template <class T>
const T* GetIf(const Attr& attr) {
  return boost::get<T>(&attr->value);
}

/// What `value` holds, in words: "an integer", "a list".
std::string_view Describe(const AttrValue& value);

}  // namespace cinn_ir
