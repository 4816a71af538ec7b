#include <cinn_ir/relation.h>
#include <isl/map.h>
#include <isl/set.h>
#include <isl/val.h>

#include <cstdlib>

#include "isl_support.h"

namespace cinn_ir {
namespace {

[[noreturn]] void SolverFailed() { throw Undecided("the solver gave up"); }

/// Parts of isl go on past a failed step, so no answer counts once the context is aborted.
bool Truth(isl_bool answer, isl_ctx* context) {
  if (answer == isl_bool_error || isl_ctx_aborted(context) != 0) SolverFailed();
  return answer == isl_bool_true;
}

}  // namespace

Set::Set(isl_set* set) : set_(set) {
  if (set == nullptr) SolverFailed();
}
Set::Set(const Set& other) : set_(other.Copy()) {}
Set& Set::operator=(Set other) noexcept {
  std::swap(set_, other.set_);
  return *this;
}
Set::~Set() { isl_set_free(set_); }
isl_set* Set::Copy() const { return isl_set_copy(set_); }

std::size_t Set::rank() const { return isl_set_dim(set_, isl_dim_set); }
bool Set::IsEmpty() const { return Truth(isl_set_is_empty(set_), isl_set_get_ctx(set_)); }
bool Set::Within(const Set& other) const {
  return Truth(isl_set_is_subset(set_, other.set_), isl_set_get_ctx(set_));
}
Set Set::operator&(const Set& other) const { return Set(isl_set_intersect(Copy(), other.Copy())); }
Set Set::operator|(const Set& other) const { return Set(isl_set_union(Copy(), other.Copy())); }
Set Set::operator-(const Set& other) const { return Set(isl_set_subtract(Copy(), other.Copy())); }

std::vector<Interval> Set::Ranges() const {
  const auto bound = [&](int coordinate, detail::Extreme which) {
    isl_val* value = detail::ExtremeOf(set_, coordinate, which);
    const bool failed = value == nullptr || isl_ctx_aborted(isl_set_get_ctx(set_)) != 0;
    const std::optional<std::int64_t> number = detail::TakeInteger(value);
    if (failed) SolverFailed();
    return number;
  };
  std::vector<Interval> ranges;
  for (int i = 0; i < static_cast<int>(rank()); ++i) {
    ranges.push_back({bound(i, detail::Extreme::kLeast).value_or(-Interval::kInfinity),
                      bound(i, detail::Extreme::kGreatest).value_or(Interval::kInfinity)});
  }
  return ranges;
}

Set Set::Coalesced() const {
  return isl_set_n_basic_set(set_) > 1
             ? Set(isl_map_range(detail::Coalesce(isl_map_from_range(Copy()))))
             : *this;
}

Set Set::Symbols() const { return Set(isl_set_from_params(isl_set_params(Copy()))); }

Set Set::When(const Set& symbols) const {
  return Set(isl_set_intersect_params(Copy(), isl_set_params(symbols.Copy())));
}

Relation Set::Identity() const { return Relation(isl_set_identity(Copy())); }

Relation Set::Split(std::size_t count) const {
  return Relation(
      isl_map_move_dims(isl_map_from_range(Copy()), isl_dim_in, 0, isl_dim_out, 0, count));
}

std::string Set::ToString(const Set& context) const {
  const Set brief = Set(isl_set_gist(Copy(), context.Copy())).Coalesced();
  const detail::IslOwned<char, std::free> printed(isl_set_to_str(brief.set_));
  if (!printed) SolverFailed();
  const std::string text = printed.get();
  const std::size_t colon = text.find(" : ");
  return colon == std::string::npos ? "true" : text.substr(colon + 3, text.size() - colon - 5);
}

Relation::Relation(isl_map* map) : map_(map) {
  if (map == nullptr) SolverFailed();
}
Relation::Relation(const Relation& other) : map_(other.Copy()) {}
Relation& Relation::operator=(Relation other) noexcept {
  std::swap(map_, other.map_);
  return *this;
}
Relation::~Relation() { isl_map_free(map_); }
isl_map* Relation::Copy() const { return isl_map_copy(map_); }

Relation Relation::Between(const Set& from, const Set& to) {
  return Relation(isl_map_from_domain_and_range(from.Copy(), to.Copy()));
}

bool Relation::IsEmpty() const { return Truth(isl_map_is_empty(map_), isl_map_get_ctx(map_)); }
bool Relation::IsFunction() const {
  return Truth(isl_map_is_single_valued(map_), isl_map_get_ctx(map_));
}
bool Relation::Within(const Relation& other) const {
  return Truth(isl_map_is_subset(map_, other.map_), isl_map_get_ctx(map_));
}
Relation Relation::operator&(const Relation& other) const {
  return Relation(isl_map_intersect(Copy(), other.Copy()));
}
Relation Relation::operator|(const Relation& other) const {
  return Relation(isl_map_union(Copy(), other.Copy()));
}
Relation Relation::operator-(const Relation& other) const {
  return Relation(isl_map_subtract(Copy(), other.Copy()));
}
Relation Relation::Coalesced() const {
  return isl_map_n_basic_map(map_) > 1 ? Relation(detail::Coalesce(Copy())) : *this;
}

std::vector<Relation> Relation::Pieces() const {
  const detail::IslOwned<isl_basic_map_list, isl_basic_map_list_free> list(
      isl_map_get_basic_map_list(map_));
  if (!list) SolverFailed();
  std::vector<Relation> pieces;
  for (int i = 0; i < isl_basic_map_list_size(list.get()); ++i) {
    pieces.emplace_back(isl_map_from_basic_map(isl_basic_map_list_get_at(list.get(), i)));
  }
  return pieces;
}

Set Relation::Domain() const { return Set(isl_map_domain(Copy())); }
Set Relation::Range() const { return Set(isl_map_range(Copy())); }
Set Relation::Pairs() const { return Set(isl_set_flatten(isl_map_wrap(Copy()))); }
Relation Relation::ToFirst() const {
  return Relation(isl_map_flatten_domain(isl_map_domain_map(Copy())));
}
Relation Relation::ToSecond() const {
  return Relation(isl_map_flatten_domain(isl_map_range_map(Copy())));
}

Relation Relation::From(const Set& domain) const {
  return Relation(isl_map_intersect_domain(Copy(), domain.Copy()));
}
Relation Relation::To(const Set& range) const {
  return Relation(isl_map_intersect_range(Copy(), range.Copy()));
}
Relation Relation::When(const Set& symbols) const {
  return Relation(isl_map_intersect_params(Copy(), isl_set_params(symbols.Copy())));
}
Relation Relation::Reversed() const { return Relation(isl_map_reverse(Copy())); }
Relation Relation::Then(const Relation& next) const {
  return Relation(isl_map_apply_range(Copy(), next.Copy()));
}

Relation Relation::Agreeing(std::size_t count) const {
  isl_basic_map* agreeing = isl_basic_map_equal(isl_map_get_space(map_), count);
  return Relation(isl_map_intersect(Copy(), isl_map_from_basic_map(agreeing)));
}

Relation Relation::Dropping(std::size_t first, std::size_t count) const {
  return Relation(isl_map_project_out(Copy(), isl_dim_out, first, count));
}

Relation Relation::Least() const { return Relation(isl_map_lexmin(Copy())); }
Relation Relation::Greatest() const { return Relation(isl_map_lexmax(Copy())); }
Relation Relation::Hull() const {
  return Relation(isl_map_from_basic_map(isl_map_affine_hull(Copy())));
}

}  // namespace cinn_ir
