// A block seen as a formula: one store, defined over a box of values of its axes. In that form it
// can be computed under any other loops.
#pragma once

#include <cinn_ir/regions.h>

#include "legality.h"

namespace cinn_ir::scheduling {

/// An index that is `sign * axis + offset`.
struct AxisIndex {
  std::optional<std::size_t> axis;  ///< Nothing if it uses no axis.
  std::int64_t sign = 1;
  Linear offset = {};

  /// The axis's value when the index is `index`.
  Linear Invert(const Linear& index) const {
    return sign == 1 && offset.AsConstant() == 0 ? index : Linear().Add(index - offset, sign);
  }
};

class Stage {
 public:
  /// The first `depth` loops around the block stay; the others are replaced. `accesses` hold the
  /// block's, and outlive this.
  Stage(const Step& step, Site site, std::size_t depth, const AccessList& accesses);

  const Site& site() const { return site_; }
  const std::vector<Var>& axes() const { return axes_; }
  const Stmt& body() const { return body_; }
  const Access& write() const { return *accesses_.back(); }
  const std::vector<const Access*>& accesses() const { return accesses_; }
  /// The same accesses, in terms of the axes.
  const std::vector<Access>& local() const;
  bool Owns(const Access& access) const { return access.owner.SameAs(site_.stmt()); }
  bool is_reduction() const { return write().update.defined(); }
  /// How the store's indices follow from the axes.
  const std::vector<AxisIndex>& indices() const { return indices_; }
  bool IsSpatial(std::size_t axis) const;

  /// For an index of one of `local()`.
  std::optional<AxisIndex> Match(const Access& access, const Expr& index) const {
    return access.domain->Varies(index, 0) ? std::nullopt : Match(index);
  }
  /// The values of the axes for which the store writes `element`. Other axes keep theirs.
  std::vector<Linear> AxesFor(const std::vector<Linear>& element) const;
  /// The values that the axes take now.
  Region Instances() const;
  /// Their range. It refuses unless the block runs for all of it, and a reduction only once.
  std::vector<Extent> Box() const;
  /// What the store indexes over all of that `box`, whatever guards the block has inside.
  Region Elements(const std::vector<Extent>& box) const;
  /// The loops that stay, and new ones over `box`, whose variables are the coordinates.
  Region Over(const std::vector<Extent>& box) const;
  /// The guards around the block that do not vary with the loops that are replaced.
  std::vector<Expr> OuterGuards() const;
  /// The block, for these values of its axes.
  Stmt At(const std::vector<Linear>& values, const Simplifier& known) const;

 private:
  void AbstractLoops();
  std::optional<AxisIndex> Match(const Expr& index) const;
  void MatchIndices(std::span<const Expr> element);

  const Step& step_;
  Site site_;
  std::size_t depth_;
  std::vector<const Access*> accesses_;
  Domain domain_;
  std::vector<Var> axes_;  ///< The block's own, and then those that stand for loops in its body.
  std::vector<Expr> values_;
  Stmt body_;
  mutable std::vector<Access> local_;  ///< Collected when it is first needed.
  std::vector<AxisIndex> indices_;
};

/// The store that starts the reduction that `update` is part of: the access to its buffer just
/// before it, if that is a plain write.
const Access* FindInit(const Access& update, const AccessList& accesses);

/// The one write of the block at `site`, among `accesses`.
const Access& OnlyWrite(const Step& step, const Site& site, const AccessList& accesses);

/// The smallest hull around both.
void Unite(std::optional<Extent>& into, const std::optional<Extent>& other, const Simplifier& known,
           Type type);

/// Adds to `guards` what `known` needs to be sure that `value` is in `extent`, and tells it.
void Confine(const Linear& value, const Extent& extent, Type type, Simplifier& known,
             std::vector<Expr>& guards);

}  // namespace cinn_ir::scheduling
