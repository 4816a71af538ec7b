// The Comparer that stops at the first mismatch. It learns the path as the recursion unwinds, so
// equal programs pay nothing for it.
#pragma once

#include <cinn_ir/ir_equal.h>

#include "comparer.h"
#include "roots.h"

namespace cinn_ir::detail {

/// The first mismatch. Its paths grow from the leaf up.
struct Failure {
  Cause cause;
  Path lhs;
  Path rhs;

  void Unwind(const Step& lhs_step, const Step& rhs_step);
  Mismatch Finish(const Root& a, const Root& b) &&;
};

template <class Self, Mode kMode>
class StoppingComparer : public Comparer<Self, kMode> {
 public:
  static constexpr bool kSplicesTails = true;

  /// `failure` may be null.
  StoppingComparer(const CompareOptions& options, Failure* failure)
      : Comparer<Self, kMode>(options), failure_(failure) {}

  template <class F>
  [[gnu::always_inline]] bool At(const Step& lhs, const Step& rhs, const F& compare) {
    if (compare()) [[likely]] {
      return true;
    }
    if (failure_ != nullptr) failure_->Unwind(Step(lhs), Step(rhs));
    return false;
  }

  template <class F>
  [[gnu::cold, gnu::noinline]] bool Fail(const F& make_cause) {
    if (failure_ != nullptr) *failure_ = {make_cause(), {}, {}};
    return false;
  }

 protected:
  Failure* failure_;
};

template <Mode kMode>
class BuiltinComparer : public StoppingComparer<BuiltinComparer<kMode>, kMode> {
 public:
  using StoppingComparer<BuiltinComparer, kMode>::StoppingComparer;
};

/// Each mode is compiled in a file of its own.
template <Mode kMode>
bool CompareIn(const Node& a, const Node& b, const CompareOptions& options, Failure* failure) {
  return BuiltinComparer<kMode>(options, failure).Child(a, b);
}
extern template bool CompareIn<Mode::kPlain>(const Node&, const Node&, const CompareOptions&,
                                             Failure*);
extern template bool CompareIn<Mode::kRenamed>(const Node&, const Node&, const CompareOptions&,
                                               Failure*);
extern template bool CompareIn<Mode::kGeneral>(const Node&, const Node&, const CompareOptions&,
                                               Failure*);

/// Logs a mismatch if glog's verbosity asks for it.
void TraceMismatch(FunctionRef<std::optional<Mismatch>()> find);

}  // namespace cinn_ir::detail
