// Proves that two functions compute the same, or shows where they do not. docs/equivalence.md says
// what a proof means.
#pragma once

#include <cinn_ir/interpreter.h>
#include <cinn_ir/path.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cinn_ir {

enum class Verdict : std::uint8_t {
  kEquivalent,              ///< The same bits in every output, for every input.
  kEquivalentUpToRounding,  ///< Only the order of a float reduction changed.
  kDifferent,
  kUnknown,
};

/// `equivalent`, `equivalent up to rounding`, `different` or `unknown`.
std::string_view ToString(Verdict verdict);

struct EquivalenceOptions {
  /// Past this the verdict is kUnknown.
  std::chrono::milliseconds budget = std::chrono::seconds(10);
  /// Whether a function of fixed size may be proved one element at a time, if nothing else works.
  bool bounded_fallback = true;
};

/// What was evaluated to show a difference or a fault.
struct Counterexample {
  struct Element {
    std::string tensor;
    std::vector<std::int64_t> index;
    std::string value;
  };
  /// A statement of one of the two programs, and its part in the counterexample.
  struct Place {
    bool in_before = false;
    Path path;
    std::string note;
  };

  /// The integer parameters and free variables.
  std::map<std::string, std::int64_t> sizes;
  /// Set if a program has a fault, and not merely another result.
  std::optional<RunFault> fault;
  bool fault_is_in_before = false;
  /// The element that differs or is at fault, if there is one.
  std::string tensor;
  std::vector<std::int64_t> element;
  /// Empty for a fault.
  std::string before_value;
  std::string after_value;
  /// The input elements that were used.
  std::vector<Element> inputs;
  std::vector<Place> places;
};

/// It does not convert to bool, since "not proved" is not "different".
struct Equivalence {
  Verdict verdict = Verdict::kUnknown;
  /// One line. It is empty for kEquivalent.
  std::string reason = {};
  std::vector<std::string> assumptions = {};
  /// There is one for kDifferent, and for the kUnknown that a fault in `before` gives.
  std::optional<Counterexample> counterexample = {};

  /// Whether it is one of the two equivalent verdicts, or with `bit_exact` the first.
  bool IsProved(bool bit_exact = false) const {
    return verdict == Verdict::kEquivalent ||
           (!bit_exact && verdict == Verdict::kEquivalentUpToRounding);
  }
};

/// Each side is a function or a module of one. Parameters pair by position. Throws VerifyError if a
/// side is ill-formed, and Error if it is no function.
Equivalence IrEquivalent(const Node& before, const Node& after,
                         const EquivalenceOptions& options = {});

}  // namespace cinn_ir
