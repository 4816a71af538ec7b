#include <cinn_ir/ir_equal.h>

#include "hasher.h"
#include "roots.h"

namespace cinn_ir {

std::uint64_t IrHash(const Node& node, const CompareOptions& options) {
  using detail::Hasher;
  using detail::Purpose;
  const Node& root = detail::Unwrapped(node);
  if (detail::IsPlain(options)) return root.header()->hash;
  const detail::Stems stems(options);
  detail::WalkState state(options, stems);
  detail::ScopeMemo memo;
  if (detail::IsGeneral(options)) return Hasher<Purpose::kGeneral>(state, memo).Root(root);
  return Hasher<Purpose::kRenamed>(state, memo).Root(root);
}

}  // namespace cinn_ir
