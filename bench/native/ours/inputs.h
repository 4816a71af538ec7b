// Turns a case's settings into cinn-ir's values.
#pragma once

#include <cinn_ir/compare_options.h>
#include <cinn_ir/func.h>

#include <string>

#include "common/description.h"

namespace cinn_ir::bench {

LoweredFunc Build(const Description& description);
/// Builds the program in the file that the setting `key` names.
LoweredFunc BuildSetting(const std::string& key);

/// From the setting `options`: words joined by `+`, such as `alpha+commutative`.
CompareOptions OptionsSetting();

}  // namespace cinn_ir::bench
