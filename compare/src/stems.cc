#include "stems.h"

#include <cinn_ir/escape.h>
#include <fmt/core.h>

#include <boost/regex.hpp>

namespace cinn_ir::detail {
namespace {

std::string_view WithoutNumbers(std::string_view name) {
  for (;;) {
    const std::size_t last = name.find_last_not_of("0123456789");
    if (last == std::string_view::npos || last + 1 == name.size() || name[last] != '_') return name;
    name = name.substr(0, last);
  }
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
  try {
    return boost::regex_replace(name.str(), pattern_->regex, "");
  } catch (const std::runtime_error&) {
    throw PatternError(fmt::format("the suffix pattern {} takes too many steps on the name {}",
                                   Excerpt(pattern_->text), Excerpt(name.view())));
  }
}

}  // namespace cinn_ir::detail
