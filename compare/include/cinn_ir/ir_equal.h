// Structural equality and its hash. At the root, a value, the statement that evaluates it, and a
// Block of that one statement count as the same program.
#pragma once

#include <cinn_ir/compare_options.h>
#include <cinn_ir/error.h>
#include <cinn_ir/func.h>
#include <cinn_ir/mismatch.h>

#include <cstdint>
#include <optional>
#include <string>

namespace cinn_ir {

/// A stored hash is valid for as long as this stays the same.
inline constexpr int kIrHashVersion = 1;

/// At glog's verbosity 1 or higher, it logs why two programs differ.
bool IrEqual(const Node& a, const Node& b, const CompareOptions& options = {});

/// Equal programs have equal hashes, in every process and with every compiler. With the default
/// options it takes constant time.
std::uint64_t IrHash(const Node& node, const CompareOptions& options = {});

/// Nothing exactly when IrEqual is true.
std::optional<Mismatch> FirstMismatch(const Node& a, const Node& b,
                                      const CompareOptions& options = {});

class MismatchError : public Error {
 public:
  using Error::Error;
};

/// Throws MismatchError, with a report of the differences, unless IrEqual is true.
void AssertIrEqual(const Node& a, const Node& b, const CompareOptions& options = {});

namespace detail {
class VisitorRun;
}

/// The comparer behind all of the above. Override Visit to change the rule for one kind of node;
/// no short cut by hash or by pointer then applies. One object runs on one thread at a time.
class IrEqualVisitor {
 public:
  explicit IrEqualVisitor(bool allow_name_suffix_diff = false);
  explicit IrEqualVisitor(CompareOptions options);
  virtual ~IrEqualVisitor() = default;

  /// Inside a Visit, it compares two children under the definitions in force.
  bool Compare(const Node& a, const Node& b);
  std::optional<Mismatch> FirstMismatch(const Node& a, const Node& b);

  const CompareOptions& options() const { return options_; }

 protected:
  // The base versions compare every field, and accept changed copies of their arguments. A rule
  // must depend on its two nodes alone: a large shared pair is visited once for all its uses.
#define CINN_IR_ROW(kind, Struct, Base) virtual bool Visit(const Struct& a, const Struct& b);
  CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW

  /// Compares two definitions, such as two loop variables, and pairs them for the rest of their
  /// scope. Only a Visit that does not call its base version needs this.
  bool Define(const Node& a, const Node& b);

 private:
  friend class detail::VisitorRun;
  detail::VisitorRun& run() const;

  CompareOptions options_;
  detail::VisitorRun* run_ = nullptr;
};

}  // namespace cinn_ir
