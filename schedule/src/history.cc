#include "history.h"

#include <utility>
#include <vector>

namespace cinn_ir::scheduling {

History::History(std::string line, std::shared_ptr<const History> previous, std::uint64_t loops)
    : line_(std::move(line)),
      previous_(std::move(previous)),
      length_(previous_ == nullptr ? 0 : previous_->length_ + 1),
      loops_(loops) {}

History::~History() {  // A long trace must not be freed by recursion.
  while (previous_ != nullptr && previous_.use_count() == 1)
    previous_ = std::shared_ptr(previous_->previous_);
}

std::string History::Text() const {
  std::vector<const History*> steps;
  for (const History* step = this; !step->empty(); step = step->previous_.get())
    steps.push_back(step);
  std::string text;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) text += (*step)->line_ + '\n';
  return text;
}

bool History::Shares(std::uint64_t serial, const History& other) const {
  const History* a = this;
  const History* b = &other;
  while (a != b) {
    if (a->length_ < b->length_) std::swap(a, b);
    if (a->empty()) return false;
    a = a->previous_.get();
  }
  return serial < a->loops_;
}

}  // namespace cinn_ir::scheduling
