// The check that concurrent loops mean what serial ones would.
#pragma once

#include "legality.h"

namespace cinn_ir::scheduling {

/// Refuses the step if a concurrent loop around `accesses` may race. `changed`, unless it is empty,
/// stands in for the loop with its variable. If it is not bound, it alone is checked.
void CheckRaces(Step& step, const Accesses& accesses, const Ref<For>& changed);

}  // namespace cinn_ir::scheduling
