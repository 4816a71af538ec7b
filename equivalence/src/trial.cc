#include "trial.h"

#include <cinn_ir/stack.h>

#include <algorithm>
#include <cmath>

namespace cinn_ir::proving {
namespace {

using detail::Convert;
using detail::Value;

std::uint64_t Scramble(std::uint64_t x) {
  x = (x ^ (x >> 31)) * 0x9e3779b97f4a7c15 + 0x2545f491;
  x = (x ^ (x >> 29)) * 0xd6e8feb86659fd93;
  return x ^ (x >> 32);
}

double DrawNumber(Draw draw, std::uint64_t bits, bool is_float) {
  const auto from = [&](int least, int count) { return least + static_cast<double>(bits % count); };
  constexpr double kSpecial[] = {0.0, -0.0, 1, -1, NAN, HUGE_VAL, -HUGE_VAL, 2};
  switch (draw) {
    case Draw::kSmall:
      return from(1, is_float ? 9 : 3);
    case Draw::kSigned:
      return from(-9, 19);
    case Draw::kNegative:
      return from(-9, 7);
    case Draw::kBits:
      return from(0, 2);
    case Draw::kFractions:
      return is_float ? from(-1'000'000, 2'000'001) / 499'979 : from(0, 8);
    case Draw::kFarBelow:
      return from(-9, 7) * 4096;
    case Draw::kLarge:
      return from(-1'000'000, 2'000'001) * 2003;
    case Draw::kSpecial:
      return kSpecial[bits % std::size(kSpecial)];
    default:
      return -0.0;
  }
}

}  // namespace

double RoundingAllowance(Type type) {
  return type == kFloat64 ? 1e-9 : type == kFloat32 ? 1e-3 : 0.25;
}

bool DifferBeyond(double a, double b, double allowance) {
  if (!std::isfinite(a) || !std::isfinite(b)) return false;
  return std::abs(a - b) > allowance * std::max({1.0, std::abs(a), std::abs(b)});
}

Value Trial::Input(int array, const Numbers& cell, bool is_lone) {
  // An index that is data may name an element that has been drawn under another term.
  if (const auto drawn = inputs_.find({array, cell}); drawn != inputs_.end()) return drawn->second;
  const Array& input = arrays_[array];
  const Type type = !input.type.is_unknown()          ? Type(input.type.scalar())
                    : !input.likely_type.is_unknown() ? input.likely_type
                                                      : guess_;
  std::uint64_t bits = Scramble(Scramble(seed_) + array);
  for (const std::int64_t index : cell) bits = Scramble(bits + index);
  double number =
      type.is_bool() ? static_cast<double>(bits % 2) : DrawNumber(draw_, bits, type.is_float());
  if (draw_ == Draw::kHigh) number = is_lone ? 7 : type.is_bool() ? 0 : 1;
  if (draw_ == Draw::kLow) number = is_lone ? 0 : 1;
  if (draw_ == Draw::kLiterals && !terms_.constants().empty()) {
    const Value& literal = terms_.constants()[(bits >> 8) % terms_.constants().size()];
    const double drawn = Convert(literal, kFloat64).real;
    return inputs_[{array, cell}] = Convert({kFloat64, 0, input.Admitted(drawn)}, type);
  }
  return inputs_[{array, cell}] = Convert({kFloat64, 0, input.Admitted(number)}, type);
}

Value Trial::ValueOf(int term) {
  if (const auto found = values_.find(term); found != values_.end()) return found->second;
  const Value value = WithStack([&] { return Find(term); });
  return values_[term] = value;
}

Value Trial::Find(int number) {
  const Term& term = terms_.at(number);
  if (term.form == Term::Form::kConstant) return terms_.ConstantOf(number);
  if (term.form == Term::Form::kUnwritten)
    throw RunError(RunFault::kCannotRun, "an unwritten value");
  if (term.form == Term::Form::kInput) {
    return Input(terms_.InputOf(number).array, terms_.InputOf(number).cell,
                 std::ranges::binary_search(lone_, number));
  }
  const Operator& op = terms_.OperatorOf(number);
  if (op.kind == Kind::kSelect) {
    return ValueOf(term.operands[Convert(ValueOf(term.operands[0]), kBool).integer != 0 ? 1 : 2]);
  }
  boost::container::small_vector<Value, 3> operands;
  if (op.kind == Kind::kAnd || op.kind == Kind::kOr) {
    // The term does not say which operand came first, so one that traps may not have run.
    try {
      for (const int operand : term.operands) operands.push_back(Convert(ValueOf(operand), kBool));
    } catch (const RunError& error) {
      throw RunError(RunFault::kCannotRun, error.what());
    }
  } else {
    for (const int operand : term.operands) operands.push_back(ValueOf(operand));
  }
  if (op.kind == Kind::kLoad) {
    Numbers cell;
    for (const Value& index : operands) cell.push_back(index.integer);
    return Input(op.array, cell, false);
  }
  // In a dump, a guessed type may meet another.
  if (IsBinary(op.kind) && !CommonType(operands[0].type, operands[1].type)) {
    const Type type = operands[operands[0].type.is_float() ? 0 : 1].type;
    for (Value& operand : operands) operand = Convert(operand, type);
  }
  const Value value = Compute(op, {operands.data(), operands.size()});
  if (term.reduces() && value.type.is_float()) {
    const bool is_small_whole = value.real == std::trunc(value.real) &&
                                std::abs(value.real) < (value.type.bits() > 16 ? 0x1p23 : 0x1p7);
    if (!is_small_whole && !IsIdempotent(op.kind)) {
      rounding_ = std::max(rounding_, RoundingAllowance(value.type));
    }
  }
  return value;
}

bool Trial::Differ(const Value& a, const Value& b, bool may_be_regrouped) const {
  const double first = Convert(a, kFloat64).real;
  const double second = Convert(b, kFloat64).real;
  if (!may_be_regrouped)
    return a.type == b.type ? !SameValue(a, b) : DifferBeyond(first, second, 0);
  // The order of a reduction shows in NaNs and in large sums that cancel.
  if (draw_ >= Draw::kLarge && draw_ <= Draw::kLiterals) return false;
  if (rounding_ == 0 && std::isfinite(first) != std::isfinite(second)) return true;
  return DifferBeyond(first, second, rounding_);
}

}  // namespace cinn_ir::proving
