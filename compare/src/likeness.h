// Guesses at which statements correspond. A wrong guess makes a report longer, never wrong.
#pragma once

#include <cinn_ir/stmt.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "align.h"
#include "stems.h"
#include "step.h"

namespace cinn_ir::detail {

/// A statement whose only job is to hold one body: a loop, a guard or a block.
struct Wrapper {
  const List<Stmt>* stmts;
  std::vector<Step> steps;  ///< From the statement to that list.
  std::vector<const Header*> defines;
};
std::optional<Wrapper> AsWrapper(const Stmt& stmt);

/// How many wrappers are nested at `stmt`, each the only statement of the one before. It is capped.
int NestDepth(const Stmt& stmt);

class Likeness {
 public:
  Likeness(const Stems& stems, Names rule) : stems_(stems), rule_(rule) {}

  /// What a statement's first line says, apart from the values that it computes.
  std::uint64_t Head(const Stmt& stmt) const;
  /// A sorted sample of what `node` holds.
  Keys Features(const Node& node) const;
  /// From 0 for nothing in common to 1.
  static double Between(const Keys& a, const Keys& b);

 private:
  void Collect(const Node& node, Keys& features) const;
  std::uint64_t NameKey(const Name& name) const { return stems_.Hash(rule_, name); }

  const Stems& stems_;
  Names rule_;
};

}  // namespace cinn_ir::detail
