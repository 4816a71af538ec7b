#include "differ.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

namespace cinn_ir::detail {
namespace {

constexpr std::size_t kNone = -1;

bool IsMissing(PathStep::Kind kind) { return PathStep{kind, {}}.is_missing(); }

/// Whether a call's type and effect are those that its name and arguments imply.
bool IsUsual(const Call& call) {
  const Call usual = DefaultCall(call.name, call.read_args);
  return usual.type == call.type && usual.effect == call.effect;
}

template <class T>
std::uint64_t NameKey(const T& item) {
  if constexpr (std::is_same_v<T, LoweredFunc> || std::is_same_v<T, Def<Buffer>>) {
    return item->name.hash();
  } else {
    return HashBytes(Show(item));
  }
}

}  // namespace

std::string_view Trail::LastField() const {
  const auto field = std::find_if(steps_.rbegin(), steps_.rend(), [](const auto& entry) {
    return entry.first.kind == PathStep::Kind::kField;
  });
  return field == steps_.rend() ? "" : field->first.name;
}

SharedPath Trail::Keep() {
  const std::size_t first = std::min(skipped_, steps_.size() - (IsMissing(LastKind()) ? 1 : 0));
  std::size_t linked = steps_.size();
  while (linked > first && steps_[linked - 1].second == 0) --linked;
  std::size_t last = linked > first ? steps_[linked - 1].second : 0;
  for (; linked < steps_.size(); ++linked) {
    links_->push_back({steps_[linked].first.ToPathStep(), last});
    last = steps_[linked].second = links_->size();
  }
  return {links_, last};
}

Differ::Differ(const Root& lhs, const Root& rhs, const CompareOptions& options,
               bool functions_by_name)
    : Comparer(options),
      lhs_(lhs),
      rhs_(rhs),
      likeness_(state_.stems, options.names),
      functions_by_name_(functions_by_name) {}

bool Differ::Nodes(const Header* a, const Header* b) {
  const CompareOptions& options = state_.options;
  // IrDiff has asked IrEqual already, so here a hash need not be proof.
  if (a->hash == b->hash && exact_names() && !options.map_free_variables &&
      !options.match_sharing && !IsDeclaration(a->kind))
    return true;
  const ScopedValue current(current_, {a, b});
  const bool is_atom = !before_atom_ && (IsLeaf(a->kind) || IsEntity(a->kind));
  const ScopedValue atom(before_atom_, is_atom ? differences_.size() : before_atom_);
  const bool is_statement = IsStmt(a->kind) && a->kind != Kind::kBlock;
  const ScopedValue kind(statement_kind_, is_statement ? a->kind : statement_kind_);
  const ScopedValue before(before_statement_,
                           is_statement ? differences_.size() : before_statement_);
  WithStack([&] { return Comparer::Nodes(a, b); });
  if (a->kind == b->kind || !IsBinary(a->kind) || !IsBinary(b->kind)) return true;
  // A changed operator must not hide other changes in a large operand.
  const auto operand = [&](std::string_view field, const Expr& x, const Expr& y) {
    constexpr std::uint32_t kLarge = 4;
    if (x.kind() != y.kind() || std::min(x.header()->weight, y.header()->weight) < kLarge) return;
    At(Step::Field(field), Step::Field(field),
       [&] { return WithStack([&] { return Child(x, y); }); });
  };
  operand("a", a->Payload<BinaryOp>().a, b->Payload<BinaryOp>().a);
  operand("b", a->Payload<BinaryOp>().b, b->Payload<BinaryOp>().b);
  return true;
}

bool Differ::Defined(const Header* a, const Header* b) {
  if (a == b && !a->Has(Header::kOpen) && !state_.options.match_sharing) return true;
  const ScopedValue current(current_, {a, b});
  return Comparer::Defined(a, b);
}

bool Differ::Unpaired(const Header* a, const Header* b) {
  const bool bound =
      Scope::IsBound(state_.lhs.scope.Find(a)) || Scope::IsBound(state_.rhs.scope.Find(b));
  if (!exact_names() || !bound) return Comparer::Unpaired(a, b);
  // Under exact names one name means two things only where its definitions differ.
  if (!IsEntity(a->kind) || NameOf(Node::Share(a)) == NameOf(Node::Share(b))) return true;
  if (FollowsFromAnother()) return true;
  Record(Explain({Cause::Kind::kValue, Show(NameOf(Node::Share(a))), Show(NameOf(Node::Share(b)))},
                 Node::Share(a), Node::Share(b), "name"));
  return true;
}

/// The annotations of a loop or a block are compared after its body, but written before it.
void Differ::KeepTextOrder(std::string_view field, std::size_t before) {
  if (current_.lhs->kind != Kind::kFor && current_.lhs->kind != Kind::kScheduleBlock) return;
  if (lhs_.LastKind() != PathStep::Kind::kField) return;
  if (field == "body") before_body_ = before;
  if (field != "reads" && field != "writes" && field != "attrs") return;
  Difference* const all = differences_.data();
  std::rotate(all + std::min(before_body_, before), all + before, all + differences_.size());
  before_body_ += differences_.size() - before;
}

/// Whether the difference here is only the echo of one that is reported.
bool Differ::FollowsFromAnother() const {
  if (before_atom_ && differences_.size() > *before_atom_) return true;
  const std::string_view field = lhs_.LastField();
  if (current_.lhs->kind == Kind::kCall && current_.rhs->kind == Kind::kCall &&
      (field == "type" || field == "effect")) {
    return IsUsual(current_.lhs->Payload<Call>()) && IsUsual(current_.rhs->Payload<Call>());
  }
  if (differences_.size() == before_statement_) return false;
  const bool implied_type =
      field == "type" && current_.lhs->kind == Kind::kVar && !before_atom_ &&
      (statement_kind_ == Kind::kFor || statement_kind_ == Kind::kScheduleBlockRealize);
  return implied_type || field == "vector_factor" || field == "thread_axis";
}

void Differ::Record(const Cause& cause) {
  Record(Explain(cause, Node::Share(current_.lhs), Node::Share(current_.rhs), lhs_.LastField()));
}

void Differ::Record(std::string reason) {
  using Change = Difference::Kind;
  const Change kind = IsMissing(lhs_.LastKind())   ? Change::kInserted
                      : IsMissing(rhs_.LastKind()) ? Change::kRemoved
                                                   : Change::kChanged;
  differences_.push_back({kind,
                          {lhs_.Keep(), Node::Share(current_.lhs)},
                          {rhs_.Keep(), Node::Share(current_.rhs)},
                          std::move(reason)});
}

void Differ::BindAlone(const Header* name, bool on_left) {
  // The empty Block has a slot, and is never looked up.
  const Header* nothing = Body().header();
  if (name != nullptr) Bind(on_left ? name : nothing, on_left ? nothing : name);
}

/// Lines items up by all their fields, then by their names, then by their shape, then by position.
template <class T>
void Differ::MatchItems(const T& a, const T& b, const Gap& gap, int pass,
                        std::vector<Match>& matches) {
  if (gap.lhs_size() == 0 || gap.rhs_size() == 0) return;
  const auto keys = [&](const T& items, std::size_t begin, std::size_t end) {
    CachedHashes<true> exact;
    CachedHashes<false> blind;
    Keys result;
    for (std::size_t i = begin; i < end; ++i) {
      result.push_back(pass == 0   ? HashField(exact, 0, items[i])
                       : pass == 1 ? NameKey(items[i])
                       : pass == 2 ? HashField(blind, 0, items[i])
                                   : 0);
    }
    return result;
  };
  Split(
      gap, MatchKeys(keys(a, gap.begin.lhs, gap.end.lhs), keys(b, gap.begin.rhs, gap.end.rhs)),
      [&](const Gap& rest) { MatchItems(a, b, rest, pass + 1, matches); },
      [&](Match match) { matches.push_back(match); });
}

template <class T>
bool Differ::Sequence(const T& a, const T& b) {
  using Value = typename T::value_type;
  // Parameters and axes go by position, unless their names count and say otherwise.
  const bool is_named = HoldsDefinition<Value>() || std::is_same_v<Value, BufferRange>;
  const bool may_move = std::is_same_v<Value, LoweredFunc> || (is_named && exact_names());
  if (a.size() == b.size() && (!may_move || a.size() < 2)) return Comparer::Sequence(a, b);
  const Gap whole = {{0, 0}, {a.size(), b.size()}};
  std::vector<Match> matches;
  MatchItems(a, b, whole, 0, matches);
  if constexpr (kHasRole<T, GroupTag>) {
    for (const Match match : matches) Bind(DefinedName(a[match.lhs]), DefinedName(b[match.rhs]));
  }
  Split(
      whole, matches, [&](const Gap& gap) { Leftover(a, b, gap); },
      [&](Match at) { Item(a[at.lhs], at.lhs, b[at.rhs], at.rhs); });
  return true;
}

/// Pairs functions by name in any order; where the options allow, then by stem and by shape.
std::vector<Match> Differ::MatchFunctions(const List<LoweredFunc>& a, const List<LoweredFunc>& b) {
  std::vector<std::size_t> partner(a.size(), kNone);
  std::vector<bool> taken(b.size());
  for (int pass = 0; pass < (exact_names() ? 1 : 3); ++pass) {
    const auto key = [&](const LoweredFunc& func) {
      return Mix(state_.stems.Hash(pass == 0 ? Names::kExact : state_.options.names, func->name),
                 pass == 1 ? func.header()->blind_hash : 0);
    };
    boost::unordered_flat_map<std::uint64_t, std::vector<std::size_t>> waiting;
    for (std::size_t j = b.size(); j-- > 0;) {
      if (!taken[j]) waiting[key(b[j])].push_back(j);
    }
    for (std::size_t i = 0; i < a.size(); ++i) {
      const auto found = partner[i] == kNone ? waiting.find(key(a[i])) : waiting.end();
      if (found == waiting.end() || found->second.empty()) continue;
      taken[partner[i] = found->second.back()] = true;
      found->second.pop_back();
    }
  }
  std::vector<Match> matches;
  for (std::size_t i = 0; i < a.size(); ++i) matches.push_back({i, partner[i]});
  for (std::size_t j = 0; j < b.size(); ++j) {
    if (!taken[j]) matches.push_back({kNone, j});
  }
  return matches;
}

bool Differ::Sequence(const Group<LoweredFunc>& a, const Group<LoweredFunc>& b) {
  if (!functions_by_name_) return Sequence<Group<LoweredFunc>>(a, b);
  const std::vector<Match> matches = MatchFunctions(a, b);
  for (const Match at : matches) {
    if (at.lhs != kNone && at.rhs != kNone) Bind(DefinedName(a[at.lhs]), DefinedName(b[at.rhs]));
  }
  for (const Match at : matches) {
    if (at.lhs != kNone && at.rhs != kNone) {
      partners_[b[at.rhs].header()] = at.lhs;
      Item(a[at.lhs], at.lhs, b[at.rhs], at.rhs);
    } else {
      Unmatched(a, std::min(at.lhs, a.size()), b, std::min(at.rhs, b.size()), at.rhs == kNone);
    }
  }
  return true;
}

}  // namespace cinn_ir::detail
