// Functions and modules. Hashes depend on the values of the enums: append, never reorder.
#pragma once

#include <cinn_ir/attr.h>
#include <cinn_ir/fields.h>
#include <cinn_ir/stmt.h>
#include <cinn_ir/storage.h>

#include <cstdint>

namespace cinn_ir {

enum class Direction : std::uint8_t { kUnknown, kIn, kOut, kInOut };

/// A parameter: a Buffer or a Var. A Var's direction is `in` unless it says otherwise.
struct Argument {
  Def<Node> value;
  Direction direction = Direction::kUnknown;
  VarInfo info = {};  ///< Only on a Var.
  CINN_IR_FIELDS(direction, info, value)

  /// Whether nothing but its name is known, as in a dump.
  bool is_undeclared() const;
};

enum class DeviceApi : std::uint8_t { kUnknown, kHost, kGpu, kCuda, kOpenCl };

/// If there is no set-up or clean-up, Make moves the buffers that open `body` to `temp_buffers`.
struct FuncNode {
  Def<Name> name;
  Group<Argument> args;
  Body body;
  List<Def<Buffer>> temp_buffers = {};
  DeviceApi device_api = DeviceApi::kUnknown;
  List<Stmt> setup = {};  ///< Its declarations last through `body` and `cleanup`.
  List<Stmt> cleanup = {};
  Attrs attrs = {};
  CINN_IR_FIELDS(name, device_api, args, attrs, temp_buffers, setup, body, cleanup)
};
using LoweredFunc = Ref<FuncNode>;

/// Whether some parameter is undeclared. Such a function may use free variables.
bool IsDump(const List<Argument>& args);

using Module = Ref<ModuleNode>;

struct ModuleNode {
  Label name = {};
  Name target = {};
  List<Def<Buffer>> buffers = {};
  Group<LoweredFunc> functions = {};
  List<Module> submodules = {};
  CINN_IR_FIELDS(name, target, buffers, functions, submodules)
};

}  // namespace cinn_ir
