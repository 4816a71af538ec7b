#include "stems.h"

#include <cinn_ir/detail/thread_owned.h>
#include <cinn_ir/escape.h>
#include <fmt/core.h>

#include <boost/iterator/iterator_adaptor.hpp>
#include <boost/regex.hpp>
#include <optional>
#include <stdexcept>
#include <utility>

namespace cinn_ir::detail {
namespace {

std::string_view WithoutNumbers(std::string_view name) {
  for (;;) {
    const std::size_t last = name.find_last_not_of("0123456789");
    if (last == std::string_view::npos || last + 1 == name.size() || name[last] != '_') return name;
    name = name.substr(0, last);
  }
}

/// A place in a name, which throws once a search has looked at places too often. Boost's own limit
/// starts again at each match, and grows with the square of the pattern's length.
class CountingCursor : public boost::iterator_adaptor<CountingCursor, const char*> {
 public:
  CountingCursor() = default;
  CountingCursor(const char* place, std::int64_t* looks_left)
      : iterator_adaptor(place), looks_left_(looks_left) {}

 private:
  friend class boost::iterator_core_access;

  bool equal(const CountingCursor& other) const {
    // Boost compares with the end before each character. It must be able to unwind afterwards.
    if (looks_left_ != nullptr && --*looks_left_ == 0) throw std::runtime_error("too many steps");
    return base() == other.base();
  }

  std::int64_t* looks_left_ = nullptr;
};

/// `\K` in a look-around can give matches out of order, on which regex_replace never ends.
std::optional<std::string> WithoutMatches(std::string_view name, const boost::regex& pattern) {
  std::int64_t looks_left = 10'000'000 + 100 * std::ssize(name);
  const char* rest = name.data();
  const char* const end = rest + name.size();
  std::string stem;
  // Each place has at most an empty match and another.
  std::size_t most = 2 * name.size() + 1;
  using Matches = boost::regex_iterator<CountingCursor>;
  for (Matches match({rest, &looks_left}, {end, &looks_left}, pattern), last; match != last;
       ++match) {
    const char* const first = (*match)[0].first.base();
    const char* const second = (*match)[0].second.base();
    if (first < rest || second < first || most-- == 0) return std::nullopt;
    stem.append(rest, first);
    rest = second;
  }
  return stem.append(rest, end);
}

}  // namespace

struct Stems::Pattern {
  // The prefix keeps the key apart from every name that it is stored on.
  explicit Pattern(const std::string& pattern) : text(pattern), key("stem " + pattern) {
    // The host's locale would change what `\w` matches, and with that a stored hash.
    regex.imbue(std::locale::classic());
    try {
      regex.assign(pattern, boost::regex::perl | boost::regex::no_mod_m);
    } catch (const std::runtime_error& error) {
      throw PatternError(fmt::format("the suffix pattern {} is not valid: {}", Excerpt(pattern),
                                     Excerpt(error.what(), 200)));
    }
  }

  std::string text;
  Name key;
  boost::regex regex;
};

void Stems::Select(const std::string& pattern) {
  static const auto* const kDefault = new Pattern(CompareOptions().suffix_pattern);
  pattern_ = kDefault;
  if (pattern != kDefault->text) {
    auto*& last = ThreadOwned<std::shared_ptr<const Pattern>>();
    if (last == nullptr) last = new std::shared_ptr<const Pattern>;
    if (*last == nullptr || (*last)->text != pattern)
      *last = std::make_shared<const Pattern>(pattern);
    owned_ = *last;
    pattern_ = owned_.get();
  }
  key_ = &pattern_->key;
}

Name Stems::Compute(const Name& name) const {
  // A search for the default pattern is quadratic in a name such as `a_1_1_1_1x`.
  if (owned_ == nullptr) return WithoutNumbers(name.view());
  const auto refusal = [&](std::string_view why) {
    return PatternError(fmt::format("the suffix pattern {} {} on the name {}",
                                    Excerpt(pattern_->text), why, Excerpt(name.view())));
  };
  try {
    if (const auto stem = WithoutMatches(name.view(), pattern_->regex)) return *stem;
  } catch (const std::runtime_error&) {
    throw refusal("takes too many steps");
  }
  throw refusal("has matches that overlap or run backwards");
}

}  // namespace cinn_ir::detail
