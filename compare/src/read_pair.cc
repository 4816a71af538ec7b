#include <cinn_ir/ir_equal.h>
#include <cinn_ir/parallel.h>
#include <cinn_ir/regression.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <mutex>

#include "first_mismatch.h"

namespace cinn_ir {
namespace {

/// Where each reader leaves its statements until the other reads an equal one. A statement is
/// handed over only once, so within each program it still stands in one place.
class Counter {
 public:
  Stmt Exchange(std::size_t side, const Stmt& stmt) {
    const std::uint64_t hash = stmt.header()->hash;
    Shard& shard = shards_[hash % shards_.size()];
    Stmt waiting;
    {
      const std::lock_guard lock(shard.mutex);
      auto& theirs = shard.left_by[1 - side];
      const auto found = theirs.find(hash);
      if (found == theirs.end()) {
        shard.left_by[side][hash].push_back(stmt);
        return stmt;
      }
      waiting = std::move(found->second.back());
      found->second.pop_back();
      if (found->second.empty()) theirs.erase(found);
    }
    return detail::CompareIn<detail::Mode::kPlain>(stmt, waiting, exact_, nullptr) ? waiting : stmt;
  }

 private:
  struct alignas(64) Shard {
    std::mutex mutex;
    boost::unordered_flat_map<std::uint64_t, boost::container::small_vector<Stmt, 1>> left_by[2];
  };

  const CompareOptions exact_;
  std::array<Shard, 64> shards_;
};

}  // namespace

std::array<Program, 2> ReadPair(const std::string& before, const std::string& after,
                                const CompareOptions& options) {
  std::array<Program, 2> programs;
  Counter counter;
  ParallelFor(programs.size(), [&](std::size_t side) {
    const auto exchange = [&](const Stmt& stmt) { return counter.Exchange(side, stmt); };
    programs[side] = Program(
        Source(SourceText::Read(side == 0 ? before : after), SharingFor(options), exchange));
  });
  return programs;
}

}  // namespace cinn_ir
