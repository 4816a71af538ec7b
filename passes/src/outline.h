// The statements of a function as one flat list, numbered in the order of the text from 1.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "facts.h"
#include "table.h"

namespace cinn_ir::passes {

using Position = std::uint32_t;

/// The Block that holds the statements of a function or a lone statement.
Body BodyOf(const Node& unit);

/// How many of the first operands of `stmt` are evaluated once, before all else in it.
std::size_t RootCount(const Stmt& stmt);

/// Calls `visit` on each of those operands.
template <class Visit>
[[gnu::always_inline]] inline void ForEachRoot(const Stmt& stmt, const Visit& visit) {
  if (const auto* store = stmt.As<Store>()) {
    for (const Expr& index : store->indices) visit(index);
    visit(store->value);
  } else if (const auto* loop = stmt.As<For>()) {
    visit(loop->begin);
    visit(loop->end);
  } else if (std::size_t left = RootCount(stmt); left > 0) {
    ForEachChild(stmt, [&](const Node& child, Role /*role*/) {
      if (left == 0 || !IsExpr(child.kind())) return;
      --left;
      visit(static_cast<const Expr&>(child));
    });
  }
}

class Outline {
 public:
  Outline(const Node& unit, const Survey& survey);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  /// One more than the last position.
  Position size() const { return entries_.size(); }
  const Stmt& operator[](Position at) const { return *entries_[at].stmt; }
  /// The last position inside the statement at `at`.
  Position EndOf(Position at) const { return entries_[at].end; }
  /// 0 for the function's body.
  Position ParentOf(Position at) const { return entries_[at].parent; }

  /// The values that `index` can take in the statement at `at`. Few are ever asked for, so the
  /// facts for them are only gathered here.
  Interval RangeOf(const Expr& index, Position at);

 private:
  struct Entry {
    const Stmt* stmt = nullptr;
    Position end = 0;
    Position parent = 0;
    Position definer = 0;  ///< The last statement whose definition bears on bounds here.
  };

  void Add(const Stmt& stmt, Position parent, Position definer, detail::Scope& bounded);

  const Survey& survey_;
  Body body_;
  Table<Entry> entries_;
  std::optional<Facts> facts_;
  Position facts_after_ = 0;
  std::vector<Position> definers_;
};

}  // namespace cinn_ir::passes
