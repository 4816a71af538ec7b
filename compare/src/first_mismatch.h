// The Comparer that stops at the first mismatch. It learns the path as the recursion unwinds, so
// equal programs pay nothing for it.
#pragma once

#include <cinn_ir/ir_equal.h>

#include <boost/container/small_vector.hpp>
#include <forward_list>

#include "comparer.h"
#include "roots.h"

namespace cinn_ir::detail {

/// The first mismatch. Its steps are added from the leaf up.
struct Failure {
  void Restart(Cause why) {
    cause = std::move(why);
    steps.clear();
  }
  void Unwind(Step lhs, Step rhs) {
    for (Step* step : {&lhs, &rhs}) {
      const bool is_literal = step->kind == PathStep::Kind::kField && !copies_all_names;
      if (!is_literal && !step->name.empty()) step->name = names.emplace_front(step->name);
    }
    steps.emplace_back(lhs, rhs);
  }
  Mismatch Finish(const Root& a, const Root& b) &&;

  Cause cause;
  /// A key may live in a copy of a node, which is gone before the paths are made. Under a
  /// subclass's rule, so may the name of a field.
  std::forward_list<std::string> names;
  bool copies_all_names = false;
  boost::container::small_vector<std::pair<Step, Step>, 32> steps;
};

template <class Self, Mode kMode>
class StoppingComparer : public Comparer<Self, kMode> {
 public:
  static constexpr bool kSplicesTails = true;

  StoppingComparer(const CompareOptions& options, Failure* failure)
      : Comparer<Self, kMode>(options), failure_(failure) {}

  template <class F>
  [[gnu::always_inline]] bool At(const Step& lhs, const Step& rhs, const F& compare) {
    if (compare()) [[likely]] {
      return true;
    }
    Unwind(lhs, rhs);
    return false;
  }

  template <class F>
  [[gnu::cold, gnu::noinline]] bool Fail(const F& make_cause) {
    if (failure_ != nullptr) failure_->Restart(make_cause());
    return false;
  }

 protected:
  [[gnu::cold, gnu::noinline]] void Unwind(Step lhs, Step rhs) {
    if (failure_ != nullptr) failure_->Unwind(lhs, rhs);
  }

  Failure* failure_;  // Null if only the answer is wanted.
};

template <Mode kMode>
class BuiltinComparer : public StoppingComparer<BuiltinComparer<kMode>, kMode> {
 public:
  using StoppingComparer<BuiltinComparer, kMode>::StoppingComparer;
};

/// Gives only the answer, which turns most calls into jumps.
template <Mode kMode>
class SilentComparer : public Comparer<SilentComparer<kMode>, kMode> {
 public:
  static constexpr bool kSplicesTails = true;
  using Comparer<SilentComparer, kMode>::Comparer;

  template <class F>
  [[gnu::always_inline]] static bool At(const Step& /*lhs*/, const Step& /*rhs*/,
                                        const F& compare) {
    return compare();
  }
  template <class F>
  static bool Fail(const F& /*make_cause*/) {
    return false;
  }
  template <class T>
  [[gnu::always_inline]] bool Sequence(const T& a, const T& b) {
    return a.size() == b.size() && Comparer<SilentComparer, kMode>::Sequence(a, b);
  }
};

/// Each mode is compiled in a file of its own.
template <Mode kMode>
bool CompareIn(const Node& a, const Node& b, const CompareOptions& options, Failure* failure) {
  if constexpr (kMode != Mode::kGeneral) {
    if (failure == nullptr) return SilentComparer<kMode>(options).Child(a, b);
  }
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
