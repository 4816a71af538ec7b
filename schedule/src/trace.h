// Writes the lines of a trace.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace cinn_ir::scheduling {

/// A word of the trace's own, which needs no quotes. An empty one is left out.
void AppendWord(std::string& line, const char* keyword);
/// In quotes if it would not read back otherwise.
void AppendWord(std::string& line, const std::string& text);
void AppendWord(std::string& line, std::int64_t number);
/// With commas between them.
void AppendWord(std::string& line, std::span<const std::int64_t> numbers);

template <class... Words>
std::string Line(const Words&... words) {
  std::string line;
  (AppendWord(line, words), ...);
  return line;
}

}  // namespace cinn_ir::scheduling
