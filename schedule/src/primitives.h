// Each primitive checks, and then edits `step.program`. The caller throws the program away if one
// refuses, so a check may also follow an edit.
#pragma once

#include "legality.h"

namespace cinn_ir::scheduling {

// loops.cc
std::vector<Var> Split(Step& step, const Site& site, IRSchedule::Factors factors);
Var Fuse(Step& step, const std::vector<Site>& loops, bool is_flat);
void Reorder(Step& step, const std::vector<Site>& loops);
Var AddUnitLoop(Step& step, const Site& site);
IRSchedule::Factors SamplePerfectTile(Step& step, const Site& loop, int count,
                                      std::int64_t max_innermost);

// concurrency.cc
void SetKind(Step& step, const Site& site, ForKind kind, int factor, const Name& thread_axis);
void SyncThreads(Step& step, const Site& site, bool after);
/// The concurrent loops of these nests compute what they would if they were serial. Every other
/// check reasons about the serial order, so this follows each step that moves something.
void RequireNoRaces(Step& step, const Program::Indices& nests);
/// Threads that a function came with may not mean what their serial order does, by their barriers
/// or their own copies. Those that bear on the step at `site` must be shown to, as they were.
void RequireSerialKernels(const Step& step, Program before, const Site& site,
                          const Program::Indices& changed);
/// The race check does not know the threads of a PolyFor, nor so whose copy they would write.
void RequireKnownWriters(const Step& step, const Buffer& buffer);

// compute_at.cc
void ComputeAt(Step& step, const Site& block, const Site& loop, bool keep_unit_loops);
void ReverseComputeAt(Step& step, const Site& block, const Site& loop, bool keep_unit_loops);
void SimpleComputeAt(Step& step, const Site& block, const Site& loop);

// inline.cc
void ComputeInline(Step& step, const Site& block);
void ReverseComputeInline(Step& step, const Site& block);

// storage.cc
BlockRef CacheRead(Step& step, const Site& block, int load, const std::string& scope);
BlockRef CacheWrite(Step& step, const Site& block, int store, const std::string& scope);
void SetBuffer(Step& step, const Site& block, const std::string& scope, bool fixed);

// annotate.cc
void Annotate(Step& step, const Site& block, const std::string& key, const Attr& value);
void Unannotate(Step& step, const Site& block, const std::string& key);

// reduction.cc
BlockRef Rfactor(Step& step, const Site& block, std::size_t depth, int axis);
BlockRef DecomposeReduction(Step& step, const Site& block, std::size_t depth);

}  // namespace cinn_ir::scheduling
