#pragma once

#include <cinn_ir/node.h>

#include <iosfwd>
#include <string>

namespace cinn_ir {

/// The text form of any node. Parse reads it back as an equal program, user objects aside. Throws
/// LimitError past 2 GiB of text, or on statements nested more than 10,000 deep.
std::string Print(const Node& node);

/// One short line for a message, whatever the size of `node`. It is not meant to be parsed.
std::string PrintBrief(const Node& node);

std::ostream& operator<<(std::ostream& stream, const Node& node);

}  // namespace cinn_ir
