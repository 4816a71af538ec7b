#pragma once

#include <string>
#include <string_view>

namespace cinn_ir::scheduling {

/// `text` as one word of a trace: in quotes if it would not read back otherwise.
std::string Word(std::string_view text);

}  // namespace cinn_ir::scheduling
