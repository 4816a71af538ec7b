// Decides where each value is computed, and which get a Let.
#pragma once

#include <vector>

#include "numbering.h"

namespace cinn_ir::passes {

/// One computation of a value, which later uses may share.
struct Instance {
  const Expr* expr = nullptr;
  const Let* let = nullptr;  ///< The Let that it is the value of.
  Id first_operand = 0;
  Id operand_count = 0;
  Id alias = 0;        ///< For a variable: the instance that its Let was given.
  Position first = 0;  ///< The statement that first needs it.
  Position home = 0;   ///< The innermost Block around all of its uses.
  Id rank = 0;         ///< How many Lets are needed before it.
  bool is_bindable = false;
  bool is_repeated = false;
  bool let_is_hidden = false;
  bool left_its_block = false;
  bool needs_let = false;
  bool is_affected = false;  ///< It, or an operand at any depth, is shared or named.
  bool is_ordered = false;
};

/// Instance 0 stands for an expression that stays as it is written.
struct Sharing {
  Sharing(const Outline& outline, const Numbering& numbering);

  Table<Instance> instances;
  Table<Id> operands;
  std::vector<Id> roots;  ///< In the order of Numbering::roots.
  std::vector<Id> lets;   ///< By Block, then in the order in which they are needed.
  bool shares_anything = false;
};

}  // namespace cinn_ir::passes
