// Most stores give an element the same value whichever iteration of the outer loops makes it. A
// read of one can go straight to "the instance for this element", with the other coordinates at 0.
// That keeps the loops of a schedule, and their quotients, out of the relations that are matched.
//
// Such an instance need not exist. Its formulas still give the value of those that do, and a match
// claims nothing about instances that do not.
#pragma once

#include <map>

#include "flow.h"

namespace cinn_ir::proving {

class Shortcuts {
 public:
  /// If it is not enabled, everything stands for itself.
  Shortcuts(Dataflow& flow, bool is_enabled);

  /// Whether the sources of this read are one statement, which any of them may stand for.
  bool HasOneSource(int statement, int read);
  /// What may stand for Dataflow::To of this read.
  Relation ToSource(int statement, int read, const Flow::Source& source);
  /// What may stand for `updates.to` of this read.
  Relation ToUpdates(int statement, int read, const Flow::Updates& updates);
  /// A set that holds each instance that evaluates what is under this formula, and its stand-in.
  Set Domain(int statement, int under);

 private:
  /// Whether its value follows from the element that it writes, and for an update from the
  /// coordinates that count its terms.
  bool IsByCell(int statement);
  bool FindByCell(int number);
  bool IsDirect(int statement, int read);
  /// The coordinates, other than the element's, that the stored value uses.
  std::vector<Var> Counted(int number);
  /// No handle unless the read sees each term of the element once.
  const Relation& ToAllTerms(int statement, int read);
  Relation ToCell(int statement, int read, int writer, const std::vector<Var>& free);

  Dataflow& flow_;
  Instances& instances_;
  const Model& model_;
  bool is_enabled_;
  std::map<int, bool> by_cell_;
  std::map<std::pair<int, int>, Relation> terms_;
};

}  // namespace cinn_ir::proving
