#pragma once

#include <cinn_ir/simplifier.h>

#include "survey.h"

namespace cinn_ir::passes {

/// A Simplifier that is told only of the definitions that matter to it, since its look-ups take
/// time in the number of those.
class Facts {
 public:
  /// Forgets, when it ends, what was learnt since it began.
  class Scope {
   public:
    explicit Scope(Facts& facts)
        : facts_(facts),
          known_(facts.known_),
          depth_(facts.names_.depth()),
          relations_(facts.relations_) {}
    ~Scope() {
      facts_.names_.PopTo(depth_);
      facts_.relations_ = relations_;
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Facts& facts_;
    Simplifier::Scope known_;
    std::size_t depth_;
    std::uint64_t relations_;
  };

  explicit Facts(const Survey& survey) : survey_(survey) {}

  Simplifier& known() { return known_; }
  /// `var` lies in [begin, end); either may be empty.
  void Bind(const Var& var, const Expr& begin, const Expr& end);
  /// `var` is defined anew, and nothing is known of it.
  void Hide(const Node& var);
  void Assume(const Expr& condition);
  /// Binds what `node` defines for its body: a loop's variable, axes, parameters, or a Let's
  /// variable.
  void Enter(const Node& node);

  /// What is known of an expression follows from the labels of its variables here, and from the
  /// number of the last fact that relates variables.
  detail::Scope& names() { return names_; }
  std::uint64_t relations() const { return relations_; }

 private:
  Expr Usable(const Expr& expr);

  const Survey& survey_;
  Simplifier known_;
  detail::Scope names_;  // A variable that some fact is about is bound or touched.
  std::uint64_t relations_ = 0;
  std::uint64_t count_ = 0;
};

}  // namespace cinn_ir::passes
