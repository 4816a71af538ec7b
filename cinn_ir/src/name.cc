#include <cinn_ir/expr.h>
#include <cinn_ir/name.h>

#include "make.h"

namespace cinn_ir {

Name::Name(std::string_view text) {
  if (!text.empty()) text_ = detail::InternString(text);
}

std::string_view Name::view() const {
  return empty() ? std::string_view() : header()->Payload<StringImm>().value;
}

const Name& Name::AddDerived(const Name& key, FunctionRef<Name()> derive) const {
  const Name value = derive();
  const bool is_self = value == *this;
  auto& head = header()->prefix().derived;
  // Threads that race here add the same entry twice, which does no harm.
  auto* entry = new detail::DerivedName{key, is_self ? Name() : value, is_self,
                                        head.load(std::memory_order_acquire)};
  while (!head.compare_exchange_weak(entry->next, entry, std::memory_order_acq_rel)) {
  }
  return is_self ? *this : entry->value;
}

}  // namespace cinn_ir
