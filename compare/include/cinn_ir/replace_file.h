#pragma once

#include <string>
#include <string_view>

namespace cinn_ir {

/// Gives `file` this text, or throws Error and leaves it as it was. It follows a link, keeps the
/// file's permissions, and makes missing folders.
void ReplaceFile(const std::string& file, std::string_view text);

}  // namespace cinn_ir
