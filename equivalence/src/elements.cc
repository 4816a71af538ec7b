#include "elements.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "runs.h"

namespace cinn_ir::proving {

ElementJudge::ElementJudge(const Subject& subject, const BothSides<Model>& models, Numbers symbols,
                           bool doubts_before, const Deadline& deadline)
    : subject_(subject),
      models_(models),
      symbols_(std::move(symbols)),
      doubts_before_(doubts_before),
      deadline_(deadline),
      terms_(deadline),
      regrouping_(terms_, deadline),
      tracers_{Tracer(models[kBefore], kBefore, subject.signature, symbols_, terms_, deadline),
               Tracer(models[kAfter], kAfter, subject.signature, symbols_, terms_, deadline)} {}

double ElementJudge::Steps() const {
  double total = 0;
  for (const Tracer& tracer : tracers_) {
    const auto count = std::ssize(tracer.model().statements) - std::ssize(tracer.model().results);
    for (int statement = 0; statement < count; ++statement) {
      Box box;
      double steps = 1;
      for (const Interval range : tracer.Ranges(statement, box)) {
        steps *= std::max(0.0, static_cast<double>(range.max) - static_cast<double>(range.min) + 1);
      }
      total += steps;
    }
  }
  return total;
}

ElementJudge::Contrast ElementJudge::ContrastOf(const BothSides<int>& terms) const {
  const auto lone = [&](FunctionRef<bool(const Term&)> is_wanted) {
    std::vector<int> parts;
    std::ranges::set_symmetric_difference(terms_.PartsOf(terms[kBefore], is_wanted),
                                          terms_.PartsOf(terms[kAfter], is_wanted),
                                          std::back_inserter(parts));
    return parts;
  };
  return {
      !lone([](const Term& term) { return term.reduces() && !RegroupsExactly(term.type); }).empty(),
      lone([](const Term& term) { return term.form == Term::Form::kInput; })};
}

std::optional<Equivalence> ElementJudge::Try(const BothSides<Instance>& elements,
                                             const BothSides<int>& terms, Draw draw,
                                             std::uint64_t seed, const Contrast& contrast) {
  const std::vector<Array>& arrays = models_[kBefore].arrays;
  BothSides<Stmt> stores;
  const auto find_stores = [&] {
    for (const Side side : {kBefore, kAfter}) {
      const Statement& result = models_[side].statements[elements[side].statement];
      const std::optional<Instance> source =
          tracers_[side].SourceOf(elements[side], result.reads[0]);
      if (source) stores[side] = models_[side].statements[source->statement].origin;
    }
  };
  const std::string& name =
      arrays[models_[kBefore].statements[elements[kBefore].statement].reads[0].array].name;
  Trial trial(terms_, arrays, draw, seed, kFloat32);
  trial.set_lone(contrast.inputs);
  BothSides<detail::Value> values;
  std::optional<Equivalence> finding;
  for (const Side side : {kBefore, kAfter}) {
    try {
      values[side] = trial.ValueOf(terms[side]);
    } catch (const RunError& error) {
      if (side == kBefore || error.fault() == RunFault::kCannotRun) return std::nullopt;
      find_stores();
      finding = FaultFinding(subject_, symbols_, kAfter, error.fault(),
                             fmt::format("{}, on the way to {}", error.what(),
                                         ElementName(name, elements[side].iteration)),
                             stores[kAfter]);
    }
  }
  if (!finding && !trial.Differ(values[kBefore], values[kAfter], contrast.has_reduction))
    return std::nullopt;
  Assumptions assumptions;
  bool has_guessed = false;
  for (const auto& [place, value] : trial.inputs()) {
    const Array& input = arrays[place.first];
    if (!input.type.is_unknown()) continue;
    // What depends on the width of a type that is not declared is not shown.
    if (draw > Draw::kBits) return std::nullopt;
    has_guessed |= input.likely_type.is_unknown();
    assumptions.Add(fmt::format("{} holds {}", input.name, value.type.ToString()));
  }
  if (has_guessed) {
    Trial whole(terms_, arrays, draw, seed, kInt32);
    whole.set_lone(contrast.inputs);
    try {
      const detail::Value before = whole.ValueOf(terms[kBefore]);
      if (!whole.Differ(before, whole.ValueOf(terms[kAfter]), contrast.has_reduction))
        return std::nullopt;
    } catch (const RunError&) {
      return std::nullopt;
    }
  }
  if (doubts_before_ && Rejects(subject_, symbols_, trial.inputs(), deadline_)) return std::nullopt;
  if (!finding) {
    find_stores();
    finding = ValueFinding(subject_, symbols_, name, elements[kBefore].iteration, values, stores);
  }
  finding->assumptions = assumptions.all();
  for (const auto& [place, value] : trial.inputs()) {
    finding->counterexample->inputs.push_back(
        {arrays[place.first].name, place.second, value.ToString()});
  }
  return finding;
}

std::optional<Equivalence> ElementJudge::Judge(const Instance& element) {
  const std::vector<int>& results = models_[kBefore].results;
  const auto output = std::ranges::find(results, element.statement) - results.begin();
  const BothSides<Instance> elements = {element,
                                        {models_[kAfter].results[output], element.iteration}};
  BothSides<int> terms{};
  try {
    for (const Side side : {kBefore, kAfter}) terms[side] = tracers_[side].TermOf(elements[side]);
  } catch (const FaultMet& fault) {
    likeness_ = Likeness::kUnlike;
    return ConfirmFault(subject_, fault.where(), tracers_[fault.where().side]);
  }
  const Likeness likeness = regrouping_.Compare(terms[kBefore], terms[kAfter]);
  likeness_ = std::min(likeness_, likeness);
  if (likeness != Likeness::kUnlike) return std::nullopt;
  const Contrast contrast = ContrastOf(terms);
  // If many elements agree on all inputs, the next is likely to as well.
  constexpr int kTriedHard = 16;
  const int rounds = ++unlike_elements_ <= kTriedHard ? 12 : 1;
  for (int round = 0; round < rounds; ++round) {
    for (int draw = 0; draw <= static_cast<int>(Draw::kZeros); ++draw) {
      deadline_.Check();
      auto finding = Try(elements, terms, static_cast<Draw>(draw),
                         unlike_elements_ * 1000 + round * 10 + draw, contrast);
      if (finding) return finding;
    }
  }
  return std::nullopt;
}

std::vector<Interval> ElementJudge::WrittenBox(int result) const {
  Box box;
  const std::vector<Interval> shape = tracers_[kBefore].Ranges(result, box);
  std::vector<Interval> written(shape.size(), {Interval::kInfinity, -Interval::kInfinity});
  const int array = models_[kBefore].statements[result].reads[0].array;
  for (const Tracer& tracer : tracers_) {
    for (const int writer : tracer.model().arrays[array].writers) {
      const Statement& statement = tracer.model().statements[writer];
      const auto is_empty = [](Interval range) { return range.min > range.max; };
      if (std::ranges::any_of(tracer.Ranges(writer, box), is_empty)) continue;
      for (std::size_t i = 0; i < shape.size(); ++i) {
        const Interval range = box.Of(statement.nest.formulas[statement.write->cell[i]]);
        written[i] = {std::min(written[i].min, std::max(range.min, shape[i].min)),
                      std::max(written[i].max, std::min(range.max, shape[i].max))};
      }
    }
  }
  return written;
}

std::optional<Equivalence> ElementJudge::JudgeSome(int count) {
  std::mt19937_64 random(1);
  for (int round = -2; round < count; ++round) {
    for (const int result : models_[kBefore].results) {
      Instance element{result};
      const std::vector<Interval> box = WrittenBox(result);
      for (const auto [least, most] : box) {
        if (least > most) break;
        const auto any = least + static_cast<std::int64_t>(random() % (most - least + 1));
        element.iteration.push_back(round == -2 ? most : round == -1 ? least : any);
      }
      if (element.iteration.size() != box.size()) continue;
      if (std::optional<Equivalence> finding = Judge(element)) return finding;
    }
  }
  return std::nullopt;
}

std::optional<Equivalence> ElementJudge::JudgeAll() {
  for (const int result : models_[kBefore].results) {
    const std::vector<Interval> box = WrittenBox(result);
    Instance element{result};
    for (const Interval range : box) element.iteration.push_back(range.min);
    bool has_more = std::ranges::all_of(box, [](Interval range) { return range.min <= range.max; });
    while (has_more) {
      deadline_.Tick();
      if (std::optional<Equivalence> finding = Judge(element)) return finding;
      has_more = false;
      for (std::size_t i = box.size(); !has_more && i-- > 0;) {
        has_more = element.iteration[i] < box[i].max;
        element.iteration[i] = has_more ? element.iteration[i] + 1 : box[i].min;
      }
    }
  }
  return std::nullopt;
}

}  // namespace cinn_ir::proving
