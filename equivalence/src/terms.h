// The value of one element as a formula in the inputs. Equal formulas are one term.
#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "deadline.h"
#include "model.h"

namespace cinn_ir::proving {

struct Term {
  enum class Form : std::uint8_t { kConstant, kInput, kUnwritten, kApply };
  using Operands = boost::container::small_vector<int, 3>;

  Form form;
  Type type;
  /// A position among the constants, the inputs or the operators.
  int detail = 0;
  Operands operands = {};
  /// How many stores accumulate in this chain, up to two.
  std::uint8_t stores = 0;

  bool reduces() const { return stores > 1; }
};

class Terms {
 public:
  struct Input {
    int array;
    Numbers cell;
  };

  explicit Terms(const Deadline& deadline) : deadline_(deadline) {}

  int Constant(const detail::Value& value);
  int Element(int array, Type type, const Numbers& cell);
  /// What a conditional store may leave in a temporary.
  int Unwritten();
  /// Uses only laws that keep the bits. If it `accumulates`, one operand is the old value of the
  /// element that it is stored to.
  int Apply(const Operator& op, Type type, Term::Operands operands, bool accumulates = false);

  /// If `term` is a short chain with `old` in it, takes that as its accumulator.
  bool NoteAccumulator(int term, int old, int fuel = 6);
  const std::vector<detail::Value>& constants() const { return constants_; }
  /// The wanted ones of the terms that `term` is made from, in order.
  std::vector<int> PartsOf(int term, FunctionRef<bool(const Term&)> is_wanted) const;

  const Term& at(int term) const { return terms_[term]; }
  const detail::Value& ConstantOf(int term) const { return constants_[at(term).detail]; }
  const Input& InputOf(int term) const { return inputs_[at(term).detail]; }
  const Operator& OperatorOf(int term) const { return operators_[at(term).detail]; }
  bool Applies(int term, Kind kind) const {
    return at(term).form == Term::Form::kApply && OperatorOf(term).kind == kind;
  }

 private:
  using Key = boost::container::small_vector<std::int64_t, 6>;
  struct KeyHash {
    std::size_t operator()(const Key& key) const {
      return boost::hash_range(key.begin(), key.end());
    }
  };

  /// Adds `term` unless `key` has one, and says whether it did.
  std::pair<int, bool> Intern(const Key& key, Term term);
  /// Counts the stores that accumulate in `term`, given this many of its own.
  void CountStores(int term, int own);
  std::optional<int> Simplified(const Operator& op, Type type, const Term::Operands& operands);

  const Deadline& deadline_;
  std::vector<Term> terms_;
  std::vector<detail::Value> constants_;
  std::vector<Input> inputs_;
  std::vector<Operator> operators_;
  boost::unordered_flat_map<Key, int, KeyHash> numbers_;
};

}  // namespace cinn_ir::proving
