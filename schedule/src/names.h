// Inside a schedule a loop's variable is `i#17`: its name and a serial number. The number never
// shows, and never decides anything but identity.
#pragma once

#include <cinn_ir/func.h>

#include <string>
#include <string_view>

namespace cinn_ir::scheduling {

Var NewLoopVar(std::string_view name, Type type);
bool IsLoopVar(const Node& node);
std::string_view Stem(const Var& var);

/// A copy with new variables for its loops, and no statement node in common with `stmt`.
Stmt WithNewLoops(const Stmt& stmt);

/// Gives each loop its plain name, with a suffix where that would hide another.
Stmt WithPlainNames(const Stmt& stmt);

/// One line, for a message.
std::string Show(const Node& node);

}  // namespace cinn_ir::scheduling
