// Finds IR among the messages of a glog log.
#pragma once

#include <cinn_ir/source_text.h>

#include <string>
#include <string_view>
#include <vector>

namespace cinn_ir {

/// glog drops whatever follows this many bytes of a message.
inline constexpr std::size_t kGlogMessageLimit = 30'000;

struct LoggedDump {
  std::string thread;
  /// The message before the IR, such as `After Optimize X`; else the `file:line` that logged it.
  std::string label;
  /// One function, one module, or statements.
  Span span;
  /// Whether the message ends while a bracket is open.
  bool is_cut_off = false;
};

/// Whether `text` holds a glog prefix.
bool IsLog(std::string_view text);

std::vector<LoggedDump> FindDumps(std::string_view log);

}  // namespace cinn_ir
