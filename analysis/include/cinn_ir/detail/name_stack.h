#pragma once

#include <cinn_ir/detail/header.h>
#include <cinn_ir/pool_vector.h>

#include <optional>
#include <unordered_map>
#include <utility>

namespace cinn_ir::detail {

/// Definitions in scope, each of the node that its `key()` gives. The top is searched, which is
/// quickest for the usual few, and the rest is indexed. Unlike a Scope, it is cheap to copy.
template <class T>
class NameStack {
 public:
  std::size_t size() const { return all_.size(); }
  bool empty() const { return all_.empty(); }
  T& operator[](std::size_t position) { return all_[position]; }
  const T& operator[](std::size_t position) const { return all_[position]; }
  std::size_t PositionOf(const T& item) const { return &item - all_.data(); }

  T& Push(T item) {
    if (all_.empty()) all_.reserve(kUsual);
    all_.push_back(std::move(item));
    if (size() - indexed() > kMostSearched) IndexOneMore();
    return all_.back();
  }

  void Pop() { PopTo(size() - 1); }
  void PopTo(std::size_t count) {
    for (; indexed() > count; index_->hidden.pop_back())
      index_->innermost[all_[indexed() - 1].key()] = index_->hidden.back();
    while (size() > count) all_.pop_back();
  }

  /// The innermost definition of `key`, or null.
  const T* Find(const Header* key) const {
    for (const T* item = all_.data() + size(); item != all_.data() + indexed();) {
      if ((--item)->key() == key) return item;
    }
    return index_ ? FindIndexed(key) : nullptr;
  }
  T* Find(const Header* key) { return const_cast<T*>(std::as_const(*this).Find(key)); }

 private:
  static constexpr std::size_t kUsual = 10;
  static constexpr std::size_t kMostSearched = 32;

  /// Positions from 1, with 0 for none: of each indexed key, and of what each definition hides.
  struct Index {
    std::unordered_map<const Header*, std::size_t> innermost;
    std::vector<std::size_t> hidden;
  };

  std::size_t indexed() const { return index_ ? index_->hidden.size() : 0; }

  [[gnu::noinline]] void IndexOneMore() {
    if (!index_) index_ = Index();
    const std::size_t next = indexed();
    index_->hidden.push_back(std::exchange(index_->innermost[all_[next].key()], next + 1));
  }

  [[gnu::noinline]] const T* FindIndexed(const Header* key) const {
    const auto found = index_->innermost.find(key);
    if (found == index_->innermost.end() || found->second == 0) return nullptr;
    return &all_[found->second - 1];
  }

  PoolVector<T> all_;
  std::optional<Index> index_;
};

}  // namespace cinn_ir::detail
