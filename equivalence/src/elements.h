// Compares the outputs of two programs element by element, at given sizes.
#pragma once

#include "findings.h"
#include "regrouping.h"
#include "trial.h"

namespace cinn_ir::proving {

class ElementJudge {
 public:
  using Likeness = Regrouping::Likeness;

  /// If `doubts_before`, it is run on the inputs of each counterexample, which it must take.
  ElementJudge(const Subject& subject, const BothSides<Model>& models, Numbers symbols,
               bool doubts_before, const Deadline& deadline);

  const Tracer& tracer(Side side) const { return tracers_[side]; }
  /// At most how many statements the two run.
  double Steps() const;

  /// `element` is an instance of one of the results of `before`.
  std::optional<Equivalence> Judge(const Instance& element);
  /// Judges the first and last elements of each output, and `count` more.
  std::optional<Equivalence> JudgeSome(int count);
  std::optional<Equivalence> JudgeAll();
  /// The least likeness of the elements judged so far.
  Likeness likeness() const { return likeness_; }

 private:
  /// What only one of two terms has.
  struct Contrast {
    bool has_reduction;
    std::vector<int> inputs;
  };

  Contrast ContrastOf(const BothSides<int>& terms) const;
  /// For each dimension of an output, a range that holds the elements that are written.
  std::vector<Interval> WrittenBox(int result) const;
  std::optional<Equivalence> Try(const BothSides<Instance>& elements, const BothSides<int>& terms,
                                 Draw draw, std::uint64_t seed, const Contrast& contrast);

  const Subject& subject_;
  const BothSides<Model>& models_;
  Numbers symbols_;
  bool doubts_before_;
  const Deadline& deadline_;
  Terms terms_;
  Regrouping regrouping_;
  BothSides<Tracer> tracers_;
  Likeness likeness_ = Likeness::kExact;
  int unlike_elements_ = 0;
};

}  // namespace cinn_ir::proving
