#include "first_mismatch.h"

namespace cinn_ir::detail {

template bool CompareIn<Mode::kRenamed>(const Node&, const Node&, const CompareOptions&, Failure*);

}  // namespace cinn_ir::detail
