// Where each read gets its value.
#pragma once

#include <map>

#include "instances.h"

namespace cinn_ir::proving {

/// The value that a read sees is what its source stored, combined with each update since.
struct Flow {
  struct Source {
    Set where;
    /// kNone for what the array held at the start.
    int statement = kNone;
    /// The two are in the same iteration of this many loops.
    std::size_t depth = 0;
    /// The storing instances that come before each reading one. No handle if there is just one, and
    /// nothing has needed it yet.
    mutable Relation earlier = {};
    mutable Relation last = {};
  };
  struct Updates {
    int statement;
    Relation to;
    /// Whether they are all that touch the element in the iteration of the source.
    bool is_whole;
  };

  std::vector<Source> sources;
  std::vector<Updates> updates;
  /// What the updates combine with, if there are any.
  Kind op = Kind::kAdd;
  /// The instances that may see an element that was not written, or another thread's copy.
  Set unwritten;
};

class Dataflow {
 public:
  /// Without `folds`, the update of a reduction is one more source, and a flow has no updates.
  Dataflow(Instances& instances, bool folds) : instances_(instances), folds_(folds) {}

  Instances& instances() const { return instances_; }
  const Model& model() const { return instances_.model(); }

  /// Whether this statement's instances count as updates.
  bool IsUpdate(int statement);
  const Flow& Of(int statement, int read);
  /// From each reading instance to the storing one that it sees.
  Relation To(const Instances::Site& read, const Flow::Source& source);
  /// `Of(...).unwritten`, with less work for the accumulator of an update.
  Set Unwritten(int statement, int read);

 private:
  using Site = Instances::Site;

  bool WritesEachOnce(int writer);
  bool PrecedesStencil(int writer, const Site& read);
  std::optional<Flow::Source> OnlySource(const Site& read, int writer);
  Flow FindSources(const Site& read, bool needs_instances);
  std::vector<Flow::Source> Carried(const Site& read, int writer, const Instances::Loops& loops,
                                    Set open);
  void KeepLatest(const Site& read, std::vector<Flow::Source>& found, std::size_t depth);
  void AddUpdates(const Site& read, Flow& flow);
  std::optional<Relation> SinceSource(const Site& read, int update, const Flow::Source& source);
  bool Sees(const Site& read, int writer) const;

  Instances& instances_;
  bool folds_;
  std::map<std::pair<int, int>, Flow> flows_;
  std::map<int, bool> writes_each_once_;
  std::map<std::pair<int, int>, bool> precedes_stencil_;  // By writer and reader.
};

}  // namespace cinn_ir::proving
