#pragma once

#include <cinn_ir/compare_options.h>
#include <cinn_ir/name.h>

#include <memory>

namespace cinn_ir::detail {

/// Takes the suffixes off names. The pattern runs once on each name, which then keeps its stem.
class Stems {
 public:
  /// Throws PatternError on a bad pattern, if the options use it.
  explicit Stems(const CompareOptions& options) {
    if (options.names == Names::kIgnoreSuffix) Select(options.suffix_pattern);
  }

  [[gnu::always_inline]] const Name& Of(const Name& name) const {
    return name.Derived(*key_, [&] { return Compute(name); });
  }

  /// Whether `a` may be renamed to `b` under `rule`.
  [[gnu::always_inline]] bool Match(Names rule, const Name& a, const Name& b) const {
    return rule == Names::kAlpha || a == b || (rule == Names::kIgnoreSuffix && Of(a) == Of(b));
  }
  /// A hash that agrees with Match.
  std::uint64_t Hash(Names rule, const Name& name) const {
    return rule == Names::kAlpha ? 0 : rule == Names::kExact ? name.hash() : Of(name).hash();
  }

 private:
  struct Pattern;

  void Select(const std::string& pattern);
  Name Compute(const Name& name) const;

  std::shared_ptr<const Pattern> owned_;  // Empty for the default pattern, which is never freed.
  const Pattern* pattern_ = nullptr;
  const Name* key_ = nullptr;
};

/// The rule for the name of an entity that the program does not define.
inline Names FreeNameRule(const CompareOptions& options) {
  if (!options.map_free_variables) return Names::kExact;
  return options.names == Names::kIgnoreSuffix ? Names::kIgnoreSuffix : Names::kAlpha;
}

}  // namespace cinn_ir::detail
