#pragma once

#include <cinn_ir/error.h>

#include <cstdint>
#include <string>

namespace cinn_ir {

enum class Names : std::uint8_t {
  kExact,         ///< Every name counts.
  kIgnoreSuffix,  ///< As kAlpha, but a name may only become one with the same stem.
  kAlpha,         ///< Whatever the program defines may be renamed consistently.
};

/// What may differ between equal programs. The options combine freely, and a hash agrees with
/// equality under the same ones.
struct CompareOptions {
  Names names = Names::kExact;
  /// For kIgnoreSuffix: a Boost.Regex whose matches are removed from a name to give its stem.
  std::string suffix_pattern = R"((_\d+)+$)";
  /// Free variables and tensors pair one to one as well.
  bool map_free_variables = false;
  /// Skips attributes, and read and write regions.
  bool ignore_annotations = false;
  /// Skips a Constant's data, but not its type or shape.
  bool ignore_constant_data = false;
  /// The operands of `+ * == !=`, and of integer min and max, may swap.
  bool commutative = false;
  /// Inner expression nodes must be shared alike: a DAG is not its tree.
  bool match_sharing = false;
};

/// A `suffix_pattern` that is no regular expression, or that is too costly to run on some name.
class PatternError : public Error {
 public:
  using Error::Error;
};

}  // namespace cinn_ir
