// Runs Comparer with a subclass's Visit methods in the loop.
#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/traverse.h>

#include <typeinfo>

#include "first_mismatch.h"

namespace cinn_ir {
namespace detail {

class VisitorRun : public StoppingComparer<VisitorRun, Mode::kGeneral> {
 public:
  VisitorRun(IrEqualVisitor& visitor, Failure* failure)
      : StoppingComparer(visitor.options(), failure), visitor_(visitor) {}

  static std::optional<Mismatch> Start(IrEqualVisitor& visitor, const Node& a, const Node& b,
                                       bool explain) {
    const Root lhs(a, b);
    const Root rhs(b, a);
    Failure failure;
    failure.copies_all_names = true;
    VisitorRun run(visitor, explain ? &failure : nullptr);
    const ScopedValue running(visitor.run_, &run);
    if (run.Child(lhs.node(), rhs.node())) return std::nullopt;
    return std::move(failure).Finish(lhs, rhs);
  }

  bool Visit(const Header* a, const Header* b) { return Ask({a, b, false}); }
  bool Defined(const Header* a, const Header* b) { return Ask({a, b, true}); }

  /// What the base version of Visit does.
  template <class T>
  bool Default(const T& a, const T& b) {
    AdmitNewNames();
    if constexpr (std::is_base_of_v<BinaryOp, T>) {
      return Noted(Operands(current_.a, a, b));
    } else if constexpr (IsEntity(NodeTraits<T>::kKind)) {
      return Noted(current_.defining ? Structs(current_.a, a, b) : Use(current_.a, current_.b));
    } else {
      return Noted(Structs(current_.a, a, b));
    }
  }

  /// What Compare and Define do inside a Visit.
  bool Nested(const Node& a, const Node& b, bool defining) {
    if (!a.defined() || !b.defined()) return a.defined() == b.defined();
    AdmitNewNames();
    if (defining) NameOf(a);
    if (defining) NameOf(b);
    if (IsEntity(a.kind()) || IsEntity(b.kind())) Remembering(a.header(), b.header());
    if (defining ? Define(a.header(), b.header()) : Child(a, b)) return true;
    // The rule did not say which children these are. If they are none, its own node is the place.
    explained_ =
        failure_ != nullptr && UnwindTo(current_.a, a, true) && UnwindTo(current_.b, b, false);
    return false;
  }

  // A rule may compare nodes that it has just built, whose addresses must not be used again.
  void Remembering(const Header* a, const Header* b) {
    kept_.push_back(Node::Share(a));
    kept_.push_back(Node::Share(b));
  }

 private:
  struct Current {
    const Header* a = nullptr;
    const Header* b = nullptr;
    bool defining = false;
  };

  bool Ask(Current pair) {
    const ScopedValue current(current_, pair);
    const ScopedValue explained(explained_, false);
    const std::size_t depth = state_.lhs.scope.depth();
    const bool equal = WithStack([&] {
      return DispatchExact(pair.a, [&]<class T>(const T& fields) {
        return visitor_.Visit(fields, pair.b->Payload<T>());
      });
    });
    if (!IsDeclaration(pair.a->kind)) PopTo(depth);
    return equal || (!explained_ && Fail([] { return Cause{Cause::Kind::kRule}; }));
  }

  bool Noted(bool equal) {
    explained_ = !equal;
    return equal;
  }

  void AdmitNewNames() {
    state_.lhs.scope.Grow();
    state_.rhs.scope.Grow();
  }

  bool UnwindTo(const Header* parent_header, const Node& child, bool on_left) {
    const Node parent = Node::Share(parent_header);
    std::optional<std::size_t> found;
    std::size_t ordinal = 0;
    ForEachChild(parent, [&](const Node& candidate, Role /*role*/) {
      if (&candidate == &child || (!found && candidate.SameAs(child))) found = ordinal;
      ++ordinal;
    });
    if (!found) return false;
    Path steps;
    AppendChildPath(parent, *found, steps);
    for (auto at = steps.rbegin(); at != steps.rend(); ++at) {
      const Step step = {at->kind, at->name, at->index};
      failure_->Unwind(on_left ? step : Step(), on_left ? Step() : step);
    }
    return true;
  }

  IrEqualVisitor& visitor_;
  Current current_;
  bool explained_ = false;
  std::vector<Node> kept_;
};

}  // namespace detail

IrEqualVisitor::IrEqualVisitor(bool allow_name_suffix_diff)
    : options_{.names = allow_name_suffix_diff ? Names::kIgnoreSuffix : Names::kExact} {}

IrEqualVisitor::IrEqualVisitor(CompareOptions options) : options_(std::move(options)) {}

detail::VisitorRun& IrEqualVisitor::run() const {
  if (run_ == nullptr) throw Error("Visit and Define work only inside Compare");
  return *run_;
}

bool IrEqualVisitor::Compare(const Node& a, const Node& b) {
  if (run_ != nullptr) return run_->Nested(a, b, false);
  if (typeid(*this) == typeid(IrEqualVisitor)) return IrEqual(a, b, options_);
  if (!detail::VisitorRun::Start(*this, a, b, false)) return true;
  detail::TraceMismatch([&] { return FirstMismatch(a, b); });
  return false;
}

std::optional<Mismatch> IrEqualVisitor::FirstMismatch(const Node& a, const Node& b) {
  if (typeid(*this) == typeid(IrEqualVisitor)) return cinn_ir::FirstMismatch(a, b, options_);
  return detail::VisitorRun::Start(*this, a, b, true);
}

bool IrEqualVisitor::Define(const Node& a, const Node& b) { return run().Nested(a, b, true); }

#define CINN_IR_ROW(kind, Struct, Base) \
  bool IrEqualVisitor::Visit(const Struct& a, const Struct& b) { return run().Default(a, b); }
CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW

}  // namespace cinn_ir
