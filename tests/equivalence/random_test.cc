// Random schedules, half of them then broken by one small edit. CINN_IR_PAIRS sets how many pairs
// are judged, and CINN_IR_FIRST_PAIR the seed of the first.
#include <cinn_ir/gtest.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/passes.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>
#include <cinn_ir/verify.h>

#include "equivalence/oracle.h"
#include "support/effort.h"
#include "support/files.h"
#include "support/random_steps.h"
#include "support/tangled_program.h"

namespace cinn_ir::test {
namespace {

/// A small edit of `node` itself; no handle if there is none of this sort.
Node Edited(const Node& node, unsigned sort) {
  if (const auto* literal = node.As<IntImm>()) {
    return Expr::Int(literal->type, literal->value + (sort % 2 == 0 ? 1 : -1));
  }
  if (const auto* literal = node.As<FloatImm>())
    return Expr::Float(literal->type, literal->value + 1);
  if (const BinaryOp* op = AsBinary(node)) {
    if (sort % 3 == 0) return MakeBinary(node.kind(), op->b, op->a);
    if (sort % 3 == 1) return IsComparison(node.kind()) ? Expr(true) : op->a;
    return MakeBinary(node.Is<Add>()              ? Kind::kSub
                      : IsComparison(node.kind()) ? Kind::kLE
                                                  : Kind::kAdd,
                      op->a, op->b);
  }
  if (const auto* loop = node.As<For>()) {
    For changed = *loop;
    changed.kind = ForKind::kParallel;
    changed.vector_factor = 0;
    changed.thread_axis = {};
    if (sort % 4 == 2) {
      changed.kind = ForKind::kBound;
      changed.thread_axis = sort % 3 == 0 ? "blockIdx.z" : "threadIdx.z";
    }
    const auto* inner = loop->body->stmts.size() == 1 ? loop->body->stmts[0].As<For>() : nullptr;
    if (sort % 2 == 0 || inner == nullptr) return Make(changed);
    For outer = *inner;
    changed = *loop;
    changed.body = inner->body;
    outer.body = Make(changed);
    return Make(outer);
  }
  if (const auto* load = node.As<Load>(); load != nullptr && load->indices.size() > 1) {
    Load changed = *load;
    std::swap(changed.indices[0], changed.indices[1]);
    return Make(changed);
  }
  const auto* block = node.As<Block>();
  if (block == nullptr || block->stmts.size() < 2) return {};
  std::vector<Stmt> stmts = block->stmts.ToVector();
  const auto at = stmts.begin() + static_cast<std::ptrdiff_t>(sort / 3 % (stmts.size() - 1));
  if (sort % 3 == 0) stmts.erase(at);
  if (sort % 3 == 1) std::iter_swap(at, at + 1);
  if (sort % 3 == 2) stmts.insert(at, *at);
  return Make(Block{stmts});
}

/// Edits the node at which `left` reaches 0.
Node EditAt(const Node& node, int& left, unsigned sort) {
  if (IsEntity(node.kind())) return node;
  if (const Node edited = Edited(node, sort); edited.defined() && left-- == 0) return edited;
  return MapChildren(node, [&](const Node& child, Role role) {
    return role == Role::kValue ? WithStack([&] { return EditAt(child, left, sort); }) : child;
  });
}

LoweredFunc Broken(const LoweredFunc& func, std::mt19937& random) {
  for (;;) {
    const unsigned sort = random() % 1000;
    int left = -1;
    try {
      EditAt(func, left, sort);
      if (left == -1) return func;  // Lowering may leave nothing to edit.
      left = static_cast<int>(random() % (-1 - left));
      const Node edited = EditAt(func, left, sort);
      if (FindProblems(edited).empty()) return Downcast<LoweredFunc>(edited);
    } catch (const BuildError&) {
      continue;
    }
  }
}

/// Returns the share of pairs that are decided. A budget of 0 stands for a few milliseconds.
double JudgePairs(int count, const EquivalenceOptions& options, bool is_tangled = false) {
  const Node workloads = Parse(ReadFile(InProject("tests/schedule/workloads.ir")));
  const List<LoweredFunc>& funcs = workloads.As<ModuleNode>()->functions;
  const int first = Setting("CINN_IR_FIRST_PAIR", 0);
  const int pairs = Setting("CINN_IR_PAIRS", count);
  const bool shows_unknown = Setting("CINN_IR_SHOW_UNKNOWN", 0) != 0;
  int counts[4] = {};
  for (int seed = first; seed < first + pairs; ++seed) {
    std::mt19937 random(seed);
    const LoweredFunc before = is_tangled ? RunnableTangle(random) : funcs[seed / 2 % funcs.size()];
    const std::size_t steps = 1 + random() % (is_tangled ? 3 : 12);
    LoweredFunc after = RandomSchedule(before, steps, random).func();
    if (random() % 4 == 0) after = Cse(Lower(after).func()).func();
    if (seed % 2 == 1) after = Broken(after, random);
    EquivalenceOptions own = options;
    if (options.budget.count() == 0) own.budget = std::chrono::milliseconds(1 + random() % 8);
    const Equivalence result = IrEquivalent(before, after, own);
    ++counts[static_cast<int>(result.verdict)];
    EXPECT_EQ(Contradiction(before, after, result), "")
        << "seed " << seed << ", " << ToString(result.verdict) << ": " << result.reason << '\n'
        << before << '\n'
        << after;
    // A step that rounds a size up can overflow at the largest sizes.
    EXPECT_TRUE(seed % 2 == 1 || !result.counterexample ||
                result.counterexample->fault == RunFault::kOverflow)
        << "seed " << seed << ": " << result.reason << '\n'
        << before << '\n'
        << after;
    if (shows_unknown && result.verdict == Verdict::kUnknown) {
      fmt::print("seed {}, {}: {}\n{}\n", seed, before->name.view(), result.reason, Print(after));
    }
  }
  fmt::print("{} equivalent, {} up to rounding, {} different, {} unknown\n", counts[0], counts[1],
             counts[2], counts[3]);
  return 1 - static_cast<double>(counts[static_cast<int>(Verdict::kUnknown)]) / pairs;
}

TEST(RandomPairs, AreDecidedAsTheInterpreterRunsThem) {
  EXPECT_GE(JudgePairs(Scaled(400), {}), 0.95);
}

// Small programs would let the fallback hide a weakness of the prover.
TEST(RandomPairs, AreDecidedWithoutTheBoundedFallback) {
  EXPECT_GE(JudgePairs(Scaled(400), {.bounded_fallback = false}), 0.9);
}

TEST(RandomPairs, OfTangledFunctionsAreDecidedToo) {
  EXPECT_GE(JudgePairs(Scaled(300), {.bounded_fallback = false}, /*is_tangled=*/true), 0.8);
}

// The budget stops isl in the middle of an operation.
TEST(RandomPairs, GetNoWrongVerdictWhenTimeRunsOut) {
  JudgePairs(Scaled(200), {.budget = {}}, /*is_tangled=*/true);
}

}  // namespace
}  // namespace cinn_ir::test
