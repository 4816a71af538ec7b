// Most blocks hold no loop and no block, and most steps leave them as they are. What is known of
// such a leaf is handed on from nest to nest, so that no walk has to enter it again.
#pragma once

#include <cinn_ir/effects.h>
#include <cinn_ir/pool_vector.h>

#include <memory>

namespace cinn_ir::scheduling {

/// A block whose body is one store, and uses no loop's variable.
struct Leaf {
  Ref<ScheduleBlock> block;
  Effects effects;
  PoolVector<const detail::Header*> variables;  ///< The name of each, with repeats.
};

class Leaves {
 public:
  /// Null if `block` is none of them.
  const Leaf* Find(const Node& block) const;
  /// Adds `block` if it is a leaf, and returns it then. `earlier` may know it already.
  const Leaf* Add(const Ref<ScheduleBlock>& block, const Leaves& earlier);
  /// Call this between Add and Find.
  void Sort();

 private:
  const std::shared_ptr<const Leaf>* Entry(const Node& block) const;

  PoolVector<std::shared_ptr<const Leaf>> leaves_;
};

}  // namespace cinn_ir::scheduling
