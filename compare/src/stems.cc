#include "stems.h"

#include <cinn_ir/escape.h>
#include <fmt/core.h>

#include <boost/regex.hpp>
#include <optional>

namespace cinn_ir::detail {
namespace {

std::string_view WithoutNumbers(std::string_view name) {
  for (;;) {
    const std::size_t last = name.find_last_not_of("0123456789");
    if (last == std::string_view::npos || last + 1 == name.size() || name[last] != '_') return name;
    name = name.substr(0, last);
  }
}

/// `\K` in a look-around can give matches out of order, on which regex_replace never ends.
std::optional<std::string> WithoutMatches(std::string_view name, const boost::regex& pattern) {
  const char* rest = name.data();
  const char* const end = rest + name.size();
  std::string stem;
  // Each place has at most an empty match and another.
  std::size_t most = 2 * name.size() + 1;
  for (boost::cregex_iterator match(rest, end, pattern), last; match != last; ++match) {
    const boost::csub_match& found = (*match)[0];
    if (found.first < rest || found.second < found.first || most-- == 0) return std::nullopt;
    stem.append(rest, found.first);
    rest = found.second;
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
    static thread_local std::shared_ptr<const Pattern> last;
    if (last == nullptr || last->text != pattern) last = std::make_shared<const Pattern>(pattern);
    owned_ = last;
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
