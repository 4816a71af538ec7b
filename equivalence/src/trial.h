// Evaluates terms on made-up inputs. An input's value follows from its place, so none is stored.
#pragma once

#include <map>

#include "terms.h"

namespace cinn_ir::proving {

/// What kind of numbers the inputs are.
enum class Draw : std::uint8_t {
  kSmall,
  kSigned,
  kNegative,
  kHigh,  ///< All alike, but for those that only one side reads.
  kLow,
  kBits,
  kFractions,
  kFarBelow,
  kLarge,
  kSpecial,
  kLiterals,
  kZeros,
};

class Trial {
 public:
  /// By array and element.
  using Inputs = std::map<std::pair<int, Numbers>, detail::Value>;

  /// An input whose type is neither declared nor suggested has the type `guess`.
  Trial(const Terms& terms, const std::vector<Array>& arrays, Draw draw, std::uint64_t seed,
        Type guess)
      : terms_(terms), arrays_(arrays), draw_(draw), seed_(seed), guess_(guess) {}

  /// The input terms that only one side reads, in order.
  void set_lone(std::span<const int> lone) { lone_ = lone; }

  /// Throws RunError at a trap.
  detail::Value ValueOf(int term);

  /// Whether two values differ. If `may_be_regrouped`, that must be by more than another order of
  /// the reductions met so far explains.
  bool Differ(const detail::Value& a, const detail::Value& b, bool may_be_regrouped) const;
  /// The input elements that were read.
  const Inputs& inputs() const { return inputs_; }

 private:
  detail::Value Find(int number);
  detail::Value Input(int array, const Numbers& cell, bool is_lone);

  const Terms& terms_;
  const std::vector<Array>& arrays_;
  Draw draw_;
  std::uint64_t seed_;
  Type guess_;
  std::span<const int> lone_;
  boost::unordered_flat_map<int, detail::Value> values_;
  Inputs inputs_;
  /// The greatest allowance of a float reduction that rounded.
  double rounding_ = 0;
};

/// How far another order of a reduction in `type` is taken to be able to move a result of size 1.
double RoundingAllowance(Type type);

/// Whether they differ by more than this share of the larger one, or of 1.
bool DifferBeyond(double a, double b, double allowance);

}  // namespace cinn_ir::proving
