// Inside a schedule a loop's variable is `#17#i`: a serial number and its name. The number never
// shows, and never decides anything but identity.
#pragma once

#include <cinn_ir/func.h>
#include <cinn_ir/substitute.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "leaves.h"

namespace cinn_ir::scheduling {

/// Makes the loop variables of one program. Each program counts for itself, so that a search
/// interns the same few names again and again, and not new ones for ever.
class LoopNames {
 public:
  Var New(std::string_view name, Type type);
  /// `stmt` with new variables for its loops.
  Stmt Renew(const Stmt& stmt, const Leaves& leaves);
  /// The same for what the user gave, where any definition may hide a loop's variable, and a
  /// statement may stand in two places.
  Stmt Import(const Stmt& stmt);
  /// The serial number of the next variable.
  std::uint64_t count() const { return count_; }

 private:
  std::uint64_t count_ = 0;
};

inline bool IsLoopVar(const Node& node) {
  const auto* var = node.As<VarNode>();
  return var != nullptr && var->name.header()->Payload<StringImm>().value[0] == '#';
}
/// A set of names is summed up by the union of these, which rules out most other names.
inline std::uint64_t NameBit(const detail::Header* name) {
  return std::uint64_t{1} << (name != nullptr ? name->hash & 63 : 0);
}
std::string_view Stem(const Var& var);
std::uint64_t SerialOf(const Var& var);

/// Substitute, but quick where no definition in `node` can hide a name on either side.
Node Replaced(const Node& node, const Substitution& values, const Leaves& leaves = {});
inline Expr Replaced(const Expr& expr, const Substitution& values) {
  return Downcast<Expr>(Replaced(static_cast<const Node&>(expr), values));
}
inline Stmt Replaced(const Stmt& stmt, const Substitution& values, const Leaves& leaves = {}) {
  return Downcast<Stmt>(Replaced(static_cast<const Node&>(stmt), values, leaves));
}

/// Gives each loop its plain name, with a suffix where that would hide another.
Stmt WithPlainNames(const Stmt& stmt, const Leaves& leaves = {});

/// Whether `stmt` defines or uses a variable of this plain name.
bool HasVariable(const Stmt& stmt, const Name& name, const Leaves& leaves);

/// The variable of a loop that is not inside `node`, if it names any; else an empty handle.
Node OuterLoopIn(const Node& node);

/// One line, for a message.
std::string Show(const Node& node);
/// A message from elsewhere, without the serial numbers of its loops.
std::string WithoutSerials(std::string message);

}  // namespace cinn_ir::scheduling
