// Whether two terms differ only in the order and grouping of their reductions.
#pragma once

#include <map>

#include "terms.h"

namespace cinn_ir::proving {

class Regrouping {
 public:
  enum class Likeness : std::uint8_t { kUnlike, kUpToRounding, kExact };

  Regrouping(const Terms& terms, const Deadline& deadline) : terms_(terms), deadline_(deadline) {}

  Likeness Compare(int a, int b);

 private:
  /// A term of a chain, and how often it comes.
  struct Part {
    int group;
    bool is_negated;
    int term;
    std::int64_t count;

    friend auto operator<=>(const Part&, const Part&) = default;
  };

  /// A number that two terms share exactly if regrouping every chain can make them one.
  int GroupOf(int term);
  int FindGroup(int term);
  std::vector<Part> PartsOf(int term, Kind op);
  std::optional<Kind> ChainOf(int term) const;
  Likeness CompareAlike(int a, int b);

  const Terms& terms_;
  const Deadline& deadline_;
  boost::unordered_flat_map<int, int> groups_;
  boost::unordered_flat_map<Numbers, int> numbers_;
  boost::unordered_flat_map<std::pair<int, int>, Likeness> compared_;
};

}  // namespace cinn_ir::proving
