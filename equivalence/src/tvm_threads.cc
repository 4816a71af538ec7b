#include "tvm_threads.h"

#include <cinn_ir/effects.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/traverse.h>
#include <fmt/core.h>

#include <map>
#include <set>

namespace cinn_ir::proving {
namespace {

bool HasTvmThreads(const LoweredFunc& func) { return func->attrs.Find("tvm.threads") != nullptr; }

/// What some statements do to the buffers that threads share.
class SharedUses {
 public:
  /// Leaves out the loops that `is_skipped` accepts.
  SharedUses(const Node& root, FunctionRef<bool(const Node&)> is_skipped) { Add(root, is_skipped); }

  std::set<std::string_view> loaded;
  /// Exact up to two.
  std::map<std::string_view, int> stores;
  /// Those stored to in global memory, for which TVM's compiler adds no barrier.
  std::set<std::string_view> unfenced;
  /// Those with more than one thread.
  std::set<std::string_view> axes;

 private:
  void Add(const Node& node, const FunctionRef<bool(const Node&)>& is_skipped) {
    if (node.header()->shared() && ++visits_[node.header()] > 2) return;
    const auto is_shared = [](const Tensor& tensor) {
      return !tensor->buffer->scope.view().starts_with("local");
    };
    if (const Name* axis = ThreadAxisOf(node)) {
      if (is_skipped(node)) return;
      const bool runs_once = node.Is<For>() && AsInteger(node.As<For>()->end) == 1;
      if (!runs_once && (axis->view().starts_with("threadIdx") || IsBlockAxis(*axis))) {
        axes.insert(axis->view());
      }
    } else if (const auto* load = node.As<Load>(); load != nullptr && is_shared(load->tensor)) {
      loaded.insert(load->tensor->buffer->name.view());
    } else if (const auto* store = node.As<Store>(); store != nullptr && is_shared(store->tensor)) {
      const Buffer& buffer = store->tensor->buffer;
      ++stores[buffer->name.view()];
      if (!buffer->scope.view().starts_with("shared")) unfenced.insert(buffer->name.view());
    }
    WithStack([&] {
      ForEachChild(node, [&](const Node& child, Role role) {
        if (role == Role::kValue && !IsLeaf(child.kind())) Add(child, is_skipped);
      });
    });
  }

  std::map<const detail::Header*, int> visits_;
};

/// An access that this IR makes once, and that TVM's threads would each make at their own pace,
/// such as `updates B`.
std::optional<std::string> ContestedAccess(const LoweredFunc& func) {
  std::vector<Node> launches;
  const SharedUses host(func, [&](const Node& loop) {
    launches.push_back(loop);
    return true;
  });
  for (const Node& launch : launches) {
    const SharedUses all(launch, [](const Node& /*loop*/) { return false; });
    for (const std::string_view axis : all.axes) {
      const SharedUses repeated(
          launch, [&](const Node& loop) { return ThreadAxisOf(loop)->view() == axis; });
      for (const auto& [name, count] : repeated.stores) {
        if (repeated.loaded.contains(name) || all.stores.at(name) > 1)
          return fmt::format("updates {}", name);
      }
      for (const std::string_view name : all.unfenced) {
        if (repeated.loaded.contains(name)) return fmt::format("reads {}", name);
        if (repeated.stores.contains(name) && all.loaded.contains(name))
          return fmt::format("writes {}", name);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> DoubtAboutTvmThreads(const Equivalence& result,
                                                const BothSides<LoweredFunc>& funcs) {
  if (const std::optional<Counterexample>& example = result.counterexample;
      example && example->fault) {
    const bool may_be_mended = example->fault == RunFault::kRace ||
                               example->fault == RunFault::kUnwrittenRead ||
                               example->fault == RunFault::kDivergentBarrier;
    if (!may_be_mended || !HasTvmThreads(funcs[example->fault_is_in_before ? kBefore : kAfter])) {
      return std::nullopt;
    }
    return "TVM's compiler adds barriers and cross-thread reductions, and merges virtual threads. "
           "None of that is modelled, and as written " +
           result.reason;
  }
  for (const Side side : {kBefore, kAfter}) {
    if (result.verdict == Verdict::kUnknown || !HasTvmThreads(funcs[side])) continue;
    if (const std::optional<std::string> access = ContestedAccess(funcs[side])) {
      return fmt::format(
          "{} {} outside the loop of one of its thread axes. In TVM's code each of those "
          "threads does so, and they may race",
          side == kBefore ? "before" : "after", *access);
    }
  }
  return std::nullopt;
}

}  // namespace cinn_ir::proving
