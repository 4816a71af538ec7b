// Some accesses of one or more collections, without a copy of any.
#pragma once

#include <cinn_ir/accesses.h>
#include <cinn_ir/pool_vector.h>

#include <boost/iterator/indirect_iterator.hpp>
#include <iterator>
#include <memory>
#include <vector>

namespace cinn_ir {

/// In program order. What it is given by reference must outlive it.
class AccessList {
 public:
  using Iterator = boost::indirect_iterator<const Access* const*, const Access>;

  AccessList() = default;
  AccessList(const Access& only) { push_back(only); }
  AccessList(const std::vector<Access>& accesses) { Refer(accesses); }

  void push_back(const Access& access) { items_.push_back(&access); }
  /// Adds the reads and writes of `collection`, and keeps it alive.
  void Append(std::shared_ptr<const Accesses> collection) {
    if (owners_.empty()) owners_.reserve(kUsualOwners);
    Refer(owners_.emplace_back(std::move(collection))->memory);
  }

  const Access& front() const { return *items_.front(); }
  Iterator begin() const { return items_.data(); }
  Iterator end() const { return items_.data() + items_.size(); }
  std::reverse_iterator<Iterator> rbegin() const { return std::reverse_iterator(end()); }
  std::reverse_iterator<Iterator> rend() const { return std::reverse_iterator(begin()); }

 private:
  static constexpr std::size_t kUsualItems = 16;
  static constexpr std::size_t kUsualOwners = 4;

  void Refer(const std::vector<Access>& accesses) {
    if (items_.empty()) items_.reserve(kUsualItems);
    for (const Access& access : accesses) push_back(access);
  }

  PoolVector<const Access*> items_;
  PoolVector<std::shared_ptr<const Accesses>> owners_;
};

}  // namespace cinn_ir
