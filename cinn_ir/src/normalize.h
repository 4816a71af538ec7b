// Puts a node's fields in canonical form, and throws BuildError if they make no node. Two
// spellings of one program must end up with the same fields.
#pragma once

#include <cinn_ir/attr_value.h>
#include <cinn_ir/func.h>
#include <cinn_ir/object.h>

namespace cinn_ir::detail {

void Normalize(IntImm& node);
void Normalize(UIntImm& node);
void Normalize(FloatImm& node);
void Normalize(Constant& node);
void Normalize(VarNode& node);
void Normalize(BufferNode& node);
void Normalize(TensorNode& node);
void Normalize(Ramp& node);
void Normalize(Broadcast& node);
void Normalize(Call& node);
void Normalize(Block& node);
void Normalize(For& node);
void Normalize(PolyFor& node);
void Normalize(ScheduleBlockRealize& node);
void Normalize(FuncNode& node);
void Normalize(AttrNode& node);
void Normalize(ObjectNode& node);

}  // namespace cinn_ir::detail
