#pragma once

#include <cinn_ir/node.h>

#include <string_view>

namespace cinn_ir::detail {

/// The one interned StringImm with this text.
Node InternString(std::string_view text);

/// The one interned node that equals `node`.
Node Intern(const Node& node);

}  // namespace cinn_ir::detail
