// From index expressions to isl's sets, and from a set to one of its points.
#include <cinn_ir/printer.h>
#include <cinn_ir/relation.h>
#include <cinn_ir/simplifier.h>
#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/id.h>
#include <isl/local_space.h>
#include <isl/map.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "isl_support.h"
#include "saturating.h"

namespace cinn_ir {
namespace {

bool HasCases(const Expr& expr) {
  return AnyNode(expr, [](const Node& node) {
    return node.Is<Min>() || node.Is<Max>() || node.Is<Select>() || node.Is<Div>() ||
           node.Is<Mod>();
  });
}

}  // namespace

struct Solver::State {
  detail::IslContext context = detail::NewIslContext();
  /// The given symbols, and then the products of symbols that were met.
  std::vector<Expr> symbols;
  std::size_t given = 0;
  std::jthread watchdog;
};

/// One call's coordinates. isl passes a null on through every call, so the translation does not
/// throw, and nothing leaks: what it could not translate is reported at the end.
class Solver::Translator {
 public:
  Translator(State& state, std::size_t rank) : state_(state), rank_(rank) {}
  Translator(const Translator&) = delete;
  Translator& operator=(const Translator&) = delete;
  ~Translator() { isl_space_free(space_); }

  /// Comes before any translation, since the space must have all the symbols.
  void Meet(const Expr& expr) {
    const auto is_coordinate = [&](const Node& node) {
      return node.Is<VarNode>() && Find(Downcast<Expr>(node)) == state_.symbols.size();
    };
    AnyNode(expr, [&](const Node& node) {
      if (!IsNonlinearNode(node)) return false;
      const auto part = Downcast<Expr>(node);
      if (AnyNode(part, is_coordinate)) throw NotAffine(PrintBrief(part) + " is not affine");
      if (Find(part) == state_.symbols.size()) state_.symbols.push_back(part);
      return false;
    });
  }

  void Name(const Names& names, std::size_t offset) {
    names_ = &names;
    offset_ = offset;
  }

  isl_space* Space() {
    if (space_ != nullptr) return isl_space_copy(space_);
    isl_ctx* context = state_.context.get();
    space_ = isl_space_set_alloc(context, state_.symbols.size(), rank_);
    for (std::size_t i = 0; i < state_.symbols.size(); ++i) {
      // The pointer keeps apart two symbols that share a name.
      void* identity = const_cast<detail::Header*>(state_.symbols[i].header());
      const std::string name = PrintBrief(state_.symbols[i]);
      space_ = isl_space_set_dim_id(space_, isl_dim_param, i,
                                    isl_id_alloc(context, name.c_str(), identity));
    }
    return isl_space_copy(space_);
  }

  isl_aff* Affine(const Linear& sum) {
    if (sum.overflowed) return nullptr;
    isl_aff* aff = isl_aff_zero_on_domain(isl_local_space_from_space(Space()));
    aff = isl_aff_set_constant_val(aff, Number(sum.constant));
    for (const auto& [atom, factor] : sum.terms) {
      const auto named = std::find_if(names_->begin(), names_->end(),
                                      [&](const Var& name) { return name.SameAs(atom); });
      if (named != names_->end()) {
        const auto at = static_cast<int>(offset_ + (named - names_->begin()));
        aff = isl_aff_add_coefficient_val(aff, isl_dim_in, at, Number(factor));
      } else if (const std::size_t symbol = Find(atom); symbol < state_.symbols.size()) {
        aff = isl_aff_add_coefficient_val(aff, isl_dim_param, static_cast<int>(symbol),
                                          Number(factor));
      } else if ((atom.Is<FloorDiv>() || atom.Is<FloorMod>()) && !IsNonlinearNode(atom)) {
        isl_aff* dividend = Affine(plain_.Linearize(AsBinary(atom)->a));
        isl_val* divisor = Number(*AsInteger(AsBinary(atom)->b));
        isl_aff* part = atom.Is<FloorMod>()
                            ? isl_aff_mod_val(dividend, divisor)
                            : isl_aff_floor(isl_aff_scale_down_val(dividend, divisor));
        aff = isl_aff_add(aff, isl_aff_scale_val(part, Number(factor)));
      } else {
        aff = isl_aff_free(aff);
      }
    }
    return aff;
  }

  isl_aff* Affine(const Expr& expr) { return Affine(plain_.Linearize(expr)); }
  isl_pw_aff* Cases(const Expr& expr) { return Cases(plain_.Linearize(expr)); }

  isl_set* Holding(const Expr& condition, bool holds) {
    if (const std::optional<std::int64_t> value = AsInteger(condition)) {
      return (*value != 0) == holds ? isl_set_universe(Space()) : isl_set_empty(Space());
    }
    if (const auto* negation = condition.As<Not>()) return Holding(negation->value, !holds);
    const BinaryOp* op = AsBinary(condition);
    if (op == nullptr) return nullptr;
    if (condition.Is<And>() || condition.Is<Or>()) {
      return (condition.Is<And>() == holds ? isl_set_intersect : isl_set_union)(
          Holding(op->a, holds), Holding(op->b, holds));
    }
    if (const std::optional<Linear> slack = plain_.Slack(condition)) {
      return NonNegative(holds ? *slack : -1 - *slack);
    }
    const Linear gap = plain_.Linearize(op->a) - plain_.Linearize(op->b);
    if (condition.Is<EQ>() == holds) return isl_pw_aff_zero_set(Cases(gap));
    return isl_set_union(NonNegative(gap - 1), NonNegative(-1 - gap));
  }

 private:
  isl_val* Number(std::int64_t value) { return isl_val_int_from_si(state_.context.get(), value); }

  std::size_t Find(const Expr& symbol) const {
    return std::find_if(state_.symbols.begin(), state_.symbols.end(),
                        [&](const Expr& other) { return SameExpr(symbol, other); }) -
           state_.symbols.begin();
  }

  bool NeedsCases(const Expr& atom) const {
    return HasCases(atom) && Find(atom) == state_.symbols.size();
  }

  /// A minimum or a maximum becomes two constraints, which spares a bound its cases.
  isl_set* NonNegative(const Linear& sum) {
    bool has_cases = false;
    for (const auto& [atom, factor] : sum.terms) {
      has_cases |= NeedsCases(atom);
      if (!atom.Is<Min>() && !atom.Is<Max>()) continue;
      const auto with = [&](const Expr& operand) {
        return NonNegative(
            Linear(sum).AddTerm(atom, -factor).Add(plain_.Linearize(operand), factor));
      };
      return (atom.Is<Min>() == (factor > 0) ? isl_set_intersect : isl_set_union)(
          with(AsBinary(atom)->a), with(AsBinary(atom)->b));
    }
    if (has_cases) return isl_pw_aff_nonneg_set(Cases(sum));
    return isl_set_from_basic_set(
        isl_basic_set_from_constraint(isl_inequality_from_aff(Affine(sum))));
  }

  isl_pw_aff* Cases(const Linear& sum) {
    Linear simple = sum;
    for (const auto& [atom, factor] : sum.terms) {
      if (NeedsCases(atom)) simple.AddTerm(atom, -factor);
    }
    isl_pw_aff* total = isl_pw_aff_from_aff(Affine(simple));
    for (const auto& [atom, factor] : sum.terms) {
      if (!NeedsCases(atom)) continue;
      total = isl_pw_aff_add(total, isl_pw_aff_scale_val(AtomCases(atom), Number(factor)));
    }
    return total;
  }

  isl_pw_aff* AtomCases(const Expr& atom) {
    if (const auto* select = atom.As<Select>()) {
      const auto side = [&](const Expr& value, bool holds) {
        return isl_pw_aff_intersect_domain(Cases(value), Holding(select->condition, holds));
      };
      return isl_pw_aff_union_add(side(select->true_value, true), side(select->false_value, false));
    }
    const BinaryOp* op = AsBinary(atom);
    if (op == nullptr || IsNonlinearNode(atom)) return nullptr;
    if (atom.Is<Min>()) return isl_pw_aff_min(Cases(op->a), Cases(op->b));
    if (atom.Is<Max>()) return isl_pw_aff_max(Cases(op->a), Cases(op->b));
    if (atom.Is<Div>()) return isl_pw_aff_tdiv_q(Cases(op->a), Cases(op->b));
    if (atom.Is<Mod>()) return isl_pw_aff_tdiv_r(Cases(op->a), Cases(op->b));
    if (atom.Is<FloorMod>()) return isl_pw_aff_mod_val(Cases(op->a), Number(*AsInteger(op->b)));
    if (!atom.Is<FloorDiv>()) return nullptr;
    return isl_pw_aff_floor(isl_pw_aff_scale_down_val(Cases(op->a), Number(*AsInteger(op->b))));
  }

  State& state_;
  const Simplifier plain_;
  std::size_t rank_;
  isl_space* space_ = nullptr;
  const Names* names_ = nullptr;
  std::size_t offset_ = 0;
};

Solver::Solver(Names symbols, std::chrono::steady_clock::time_point deadline)
    : state_(std::make_unique<State>()) {
  isl_ctx* context = state_->context.get();
  state_->symbols.assign(std::make_move_iterator(symbols.begin()),
                         std::make_move_iterator(symbols.end()));
  state_->given = state_->symbols.size();
  // A count of operations follows the time too loosely to keep to a budget. Of all isl's calls
  // only this one comes from another thread: it sets a flag, which each operation reads.
  state_->watchdog = std::jthread([context, deadline](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stop, deadline, [] { return false; });
    if (!stop.stop_requested()) isl_ctx_abort(context);
  });
}

Solver::~Solver() = default;

Set Solver::Where(const Names& names, const std::vector<Expr>& conditions) {
  Translator translator(*state_, names.size());
  for (const Expr& condition : conditions) translator.Meet(condition);
  translator.Name(names, 0);
  isl_set* set = isl_set_universe(translator.Space());
  for (const Expr& condition : conditions) {
    set = isl_set_intersect(set, translator.Holding(condition, true));
  }
  return Set(set).Coalesced();
}

Relation Solver::Function(const Names& names, const std::vector<Expr>& values) {
  Names named;
  ExprPairs pairs;
  for (const Expr& value : values) {
    named.emplace_back("?" + std::to_string(named.size()), kInt64);
    pairs.emplace_back(value, named.back());
  }
  return Compare(names, named, Kind::kEQ, pairs);
}

Relation Solver::Compare(const Names& from, const Names& to, Kind comparison,
                         const ExprPairs& pairs) {
  Translator translator(*state_, from.size() + to.size());
  for (const auto& [a, b] : pairs) {
    translator.Meet(a);
    translator.Meet(b);
  }
  const auto affine = comparison == Kind::kEQ   ? isl_aff_eq_set
                      : comparison == Kind::kLT ? isl_aff_lt_set
                      : comparison == Kind::kGT ? isl_aff_gt_set
                                                : isl_aff_ne_set;
  const auto cases = comparison == Kind::kEQ   ? isl_pw_aff_eq_set
                     : comparison == Kind::kLT ? isl_pw_aff_lt_set
                     : comparison == Kind::kGT ? isl_pw_aff_gt_set
                                               : isl_pw_aff_ne_set;
  isl_set* set = isl_set_universe(translator.Space());
  for (const auto& [a, b] : pairs) {
    translator.Name(from, 0);
    if (HasCases(a) || HasCases(b)) {
      isl_pw_aff* first = translator.Cases(a);
      translator.Name(to, from.size());
      set = isl_set_intersect(set, cases(first, translator.Cases(b)));
    } else {
      isl_aff* first = translator.Affine(a);
      translator.Name(to, from.size());
      set = isl_set_intersect(set, affine(first, translator.Affine(b)));
    }
  }
  return Set(set).Split(from.size());
}

Solver::Point Solver::Sample(const Set& set) {
  Translator translator(*state_, 0);
  const auto count = static_cast<unsigned>(state_->symbols.size());
  const Set all(isl_set_move_dims(isl_set_align_params(set.Copy(), translator.Space()), isl_dim_set,
                                  0, isl_dim_param, 0, count));
  Set small = all;
  for (const auto& [least, most] : {std::pair(1, 16), {0, 16}, {0, 8192}, {-8192, 8192}}) {
    isl_set* narrow = all.Copy();
    for (unsigned i = 0; i < state_->given; ++i) {
      narrow = isl_set_lower_bound_si(narrow, isl_dim_set, i, least);
      narrow = isl_set_upper_bound_si(narrow, isl_dim_set, i, most);
    }
    const Set tried(narrow);
    if (tried.IsEmpty()) continue;
    small = tried;
    break;
  }
  const std::optional<std::vector<std::int64_t>> found = detail::LeastPoint(small.Copy());
  if (!found) throw Undecided("the solver found no point");
  const auto given = static_cast<std::ptrdiff_t>(state_->given);
  return {{found->begin(), found->begin() + given}, {found->begin() + count, found->end()}};
}

}  // namespace cinn_ir
