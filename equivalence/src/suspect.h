#pragma once

#include "signature.h"

namespace cinn_ir::proving {

/// One run of one statement.
struct Instance {
  int statement = kNone;
  /// The value of each loop around it.
  Numbers iteration = {};

  friend auto operator<=>(const Instance&, const Instance&) = default;
};

/// Where the prover could not go on. It is only a lead, until it is evaluated.
struct Suspect {
  /// Nothing if an element of an output may differ.
  std::optional<RunFault> fault = {};
  Side side = kAfter;
  Numbers symbols = {};
  /// For an output, its statement among `results` of `before`.
  Instance at = {};
  int requirement = kNone;
  /// The read at fault, or kNone for the write.
  int read = kNone;
  /// For a race: the other access, and the depth of the loop, unless it is between threads.
  Instance other = {};
  int other_read = kNone;
  std::optional<std::size_t> loop = {};
  /// Whether data decides if it happens.
  bool is_conditional = false;
  /// What the verdict says if nothing confirms it.
  std::string doubt = {};
};

}  // namespace cinn_ir::proving
