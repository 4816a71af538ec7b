#include "bindings.h"

#include <utility>

namespace cinn_ir::detail {

void Bindings::Push(Binding binding) {
  constexpr std::size_t kMostSearched = 32;
  all_.push_back(std::move(binding));
  if (size() - hidden_.size() <= kMostSearched) return;
  const std::size_t next = hidden_.size();
  hidden_.push_back(std::exchange(innermost_[all_[next].name], next + 1));
}

void Bindings::PopTo(std::size_t count) {
  for (; hidden_.size() > count; hidden_.pop_back())
    innermost_[all_[hidden_.size() - 1].name] = hidden_.back();
  all_.resize(count);
}

Binding* Bindings::Find(const Header* name) {
  for (std::size_t position = size(); position-- > hidden_.size();) {
    if (all_[position].name == name) return &all_[position];
  }
  const auto found = innermost_.find(name);
  return found == innermost_.end() || found->second == 0 ? nullptr : &all_[found->second - 1];
}

}  // namespace cinn_ir::detail
