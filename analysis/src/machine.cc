#include "machine.h"

#include <cinn_ir/effects.h>
#include <cinn_ir/expr_queries.h>
#include <cinn_ir/pool_vector.h>
#include <cinn_ir/stack.h>
#include <fmt/core.h>

#include <algorithm>

#include "attendance.h"

namespace cinn_ir::detail {
namespace {

constexpr std::size_t kMostThreads = std::size_t{1} << 20;

/// Runs statements. Threads run one after another, except around a barrier: there each of them
/// takes one statement before any takes the next.
class Machine {
 public:
  explicit Machine(Evaluator& evaluator) : eval_(evaluator), memory_(evaluator.memory()) {}

  void Run(const Stmt& stmt) {
    try {
      eval_.Step();
      WithStack([&] { Dispatch(stmt); });
    } catch (const RunError& error) {
      if (error.stmt().defined()) throw;
      throw RunError(error.fault(), error.what(), stmt);
    }
  }

 private:
  struct Thread {
    Memory::Thread id;
    Bindings bindings;
  };
  /// A For or a PolyFor.
  struct Loop {
    const Var& var;
    const Body& body;
    ForKind kind;
    const Name& axis;
  };
  /// How far one run of a loop has come.
  struct Counter {
    const PolyFor* poly;  ///< Null for a For, which stops at `end`.
    Value value;
    std::int64_t end;
    std::size_t binding;
  };

  static std::optional<Loop> AsLoop(const Stmt& stmt) {
    if (const auto* loop = stmt.As<For>())
      return Loop{loop->var, loop->body, loop->kind, loop->thread_axis};
    if (const auto* loop = stmt.As<PolyFor>())
      return Loop{loop->var, loop->body, loop->kind, loop->thread_axis};
    return std::nullopt;
  }

  static bool IsThreadLoop(const Loop& loop) { return IsThreadAxis(loop.axis); }

  /// Whether threads share one storage for it. The shape of a local buffer may differ among them.
  static bool IsOneForAll(const Buffer& buffer) {
    const Copies copies = CopiesOf(buffer);
    return copies == Copies::kPerBlock ||
           (copies == Copies::kPerThread && !buffer.header()->Has(Header::kOpen));
  }

  bool HasBarrier(const Stmt& stmt) {
    const auto [entry, is_new] = has_barrier_.try_emplace(stmt.header());
    if (is_new) entry->second = EffectsOf(stmt).has_barrier;
    return entry->second;
  }

  void Scoped(FunctionRef<void()> run) {
    const std::size_t names = eval_.bindings().size();
    const std::size_t storages = memory_.size();
    run();
    eval_.bindings().PopTo(names);
    memory_.ReleaseFrom(storages);
  }

  /// Binds the loop's variable to its first value.
  Counter Start(const Stmt& stmt) {
    const auto* loop = stmt.As<For>();
    const auto* poly = stmt.As<PolyFor>();
    const Var& var = AsLoop(stmt)->var;
    const Expr& first = loop != nullptr ? loop->begin : poly->init;
    const Type type =
        Evaluator::TypeOfCounter(var, first, loop != nullptr ? loop->end : poly->step);
    const Value value = Convert(Value{kInt64, eval_.Index(first)}, type);
    const std::int64_t end = loop != nullptr ? eval_.Index(loop->end) : 0;
    eval_.Bind({var.header(), value});
    return {poly, value, end, eval_.bindings().size() - 1};
  }

  bool GoesOn(const Counter& counter) {
    return counter.poly == nullptr ? counter.value.integer < counter.end
                                   : eval_.Test(counter.poly->condition);
  }

  void Advance(Counter& counter) {
    const std::int64_t step = counter.poly == nullptr ? 1 : eval_.Index(counter.poly->step);
    counter.value = Operate(Kind::kAdd, counter.value, Value{counter.value.type, step}, true);
    eval_.bindings()[counter.binding].value = counter.value;
  }

  /// Calls `visit` with the loop's variable bound to each of its values.
  void Iterate(Counter counter, FunctionRef<void(std::int64_t)> visit) {
    for (; GoesOn(counter); eval_.Step()) {
      visit(counter.value.integer);
      Advance(counter);
    }
    eval_.bindings().Pop();
  }

  void RunLoop(const Stmt& stmt, const Loop& loop) {
    if (!IsConcurrent(loop.kind))
      return Iterate(Start(stmt), [&](std::int64_t) { Run(loop.body); });
    const Memory::Thread outer = memory_.thread();
    if (IsThreadLoop(loop) && HasBarrier(stmt)) {
      if (outer == 0) attendance_.Clear();
      std::vector<Thread> threads = {{outer, eval_.bindings()}};
      return RunInStep(stmt, threads);
    }
    const Counter counter = Start(stmt);  // The bounds are read before any iteration runs.
    memory_.BeginLoop(loop.var, loop.kind, loop.axis);
    if (outer == 0) attendance_.Clear();
    Iterate(counter, [&](std::int64_t index) {
      memory_.NextIteration();
      memory_.set_thread(IdIn(loop, outer, index));
      if (IsThreadLoop(loop)) attendance_.Note(loop.axis, index);
      if (IsBlockAxis(loop.axis)) attendance_.Clear();
      Run(loop.body);
    });
    memory_.set_thread(outer);
    memory_.EndLoop();
  }

  void Each(std::vector<Thread>& threads, FunctionRef<void(Thread&)> run) {
    const Memory::Thread outer = memory_.thread();
    for (Thread& thread : threads) {
      std::swap(thread.bindings, eval_.bindings());
      memory_.set_thread(thread.id);
      eval_.Step();
      run(thread);
      std::swap(thread.bindings, eval_.bindings());
    }
    memory_.set_thread(outer);
  }

  /// What every thread computes, which must be the same for them all to reach a barrier.
  std::vector<std::int64_t> Agreed(std::vector<Thread>& threads, const Stmt& stmt,
                                   FunctionRef<std::vector<std::int64_t>()> compute) {
    std::vector<std::vector<std::int64_t>> all;
    Each(threads, [&](Thread&) { all.push_back(compute()); });
    if (std::adjacent_find(all.begin(), all.end(), std::not_equal_to()) != all.end()) {
      throw RunError(RunFault::kDivergentBarrier, "only some threads reach a barrier", stmt);
    }
    return all.front();
  }

  void RunInStep(const Stmt& stmt, std::vector<Thread>& threads) {
    if (threads.empty()) return;
    if (IsBarrier(stmt)) {
      attendance_.Barrier(stmt);
      return memory_.Barrier();
    }
    if (!HasBarrier(stmt)) return Each(threads, [&](Thread&) { Run(stmt); });
    const std::size_t names = threads.front().bindings.size();
    Scoped([&] { WithStack([&] { DispatchInStep(stmt, threads); }); });
    for (Thread& thread : threads) thread.bindings.PopTo(names);
  }

  void DispatchInStep(const Stmt& stmt, std::vector<Thread>& threads) {
    if (const auto* block = stmt.As<Block>()) {
      for (const Stmt& inner : block->stmts) {
        const auto* declaration = inner.As<DeclareBuffer>();
        if (declaration == nullptr || !IsOneForAll(declaration->buffer)) {
          RunInStep(inner, threads);
          continue;
        }
        std::optional<Binding> one;  // The memory keeps the copies of a scoped buffer apart.
        Each(threads, [&](Thread&) {
          if (one) RequireSameShape(inner, one->value.storage - 1);
          one ? eval_.Bind(*one) : Run(inner);
          one = eval_.bindings()[eval_.bindings().size() - 1];
        });
      }
    } else if (const auto* branch = stmt.As<IfThenElse>()) {
      const auto test = [&] {
        return std::vector<std::int64_t>{eval_.Test(branch->condition) ? 1 : 0};
      };
      RunInStep(Agreed(threads, stmt, test)[0] != 0 ? branch->then_case : branch->else_case,
                threads);
    } else if (const auto* realize = stmt.As<ScheduleBlockRealize>()) {
      Each(threads, [&](Thread&) { BindAxes(*realize); });
      RunInStep(realize->block->body, threads);
    } else if (const auto* alloc = stmt.As<Alloc>()) {
      Each(threads, [&](Thread&) { Allocate(*alloc); });
      RunInStep(alloc->body, threads);
    } else if (const std::optional<Loop> loop = AsLoop(stmt)) {
      IsThreadLoop(*loop) ? Spawn(stmt, *loop, threads) : LoopInStep(stmt, *loop, threads);
    } else {
      throw RunError(RunFault::kCannotRun, "a barrier must be a statement of its own", stmt);
    }
  }

  void RequireSameShape(const Stmt& declaration, std::size_t storage) {
    const Buffer& buffer = declaration.As<DeclareBuffer>()->buffer;
    if (!buffer.header()->Has(Header::kOpen) ||
        eval_.Extents(buffer->name, buffer->type, buffer->shape) == memory_.at(storage).shape)
      return;
    throw RunError(
        RunFault::kCannotRun,
        fmt::format("threads give the shared buffer {} different shapes", buffer->name.view()),
        declaration);
  }

  /// Each iteration in each of `threads` becomes a thread.
  void Spawn(const Stmt& stmt, const Loop& loop, std::vector<Thread>& threads) {
    std::vector<Thread> spawned;
    attendance_.Enter(loop.axis);
    Agreed(threads, stmt, [&] {
      const std::size_t before = spawned.size();
      Iterate(Start(stmt), [&](std::int64_t index) {
        if (spawned.size() == kMostThreads) {
          throw RunError(RunFault::kCannotRun,
                         fmt::format("more than {} threads share a barrier", kMostThreads), stmt);
        }
        attendance_.NoteEntered(index);
        spawned.push_back({IdIn(loop, memory_.thread(), index), eval_.bindings()});
      });
      return std::vector{static_cast<std::int64_t>(spawned.size() - before)};
    });
    if (IsConcurrent(loop.kind)) memory_.BeginLoop(loop.var, loop.kind, loop.axis);
    if (IsConcurrent(loop.kind) && !spawned.empty()) memory_.NextIteration();
    RunInStep(loop.body, spawned);
    attendance_.Leave();
    if (IsConcurrent(loop.kind)) memory_.EndLoop();
  }

  /// All threads finish one iteration before any starts the next.
  void LoopInStep(const Stmt& stmt, const Loop& loop, std::vector<Thread>& threads) {
    std::vector<Counter> counters;
    std::vector<Memory::Thread> ids;
    Each(threads, [&](Thread& thread) {
      counters.push_back(Start(stmt));
      ids.push_back(thread.id);
    });
    const auto all_go_on = [&] {
      auto counter = counters.begin();
      const auto test = [&] { return std::vector<std::int64_t>{GoesOn(*counter++) ? 1 : 0}; };
      return Agreed(threads, stmt, test)[0] != 0;
    };
    if (IsConcurrent(loop.kind)) memory_.BeginLoop(loop.var, loop.kind, loop.axis);
    while (all_go_on()) {
      if (IsConcurrent(loop.kind)) memory_.NextIteration();
      if (IsBlockAxis(loop.axis)) attendance_.Clear();
      for (std::size_t i = 0; i < threads.size(); ++i)
        threads[i].id = IdIn(loop, ids[i], counters[i].value.integer);
      RunInStep(loop.body, threads);
      for (std::size_t i = 0; i < threads.size(); ++i) threads[i].id = ids[i];
      auto counter = counters.begin();
      Each(threads, [&](Thread&) { Advance(*counter++); });
    }
    if (IsConcurrent(loop.kind)) memory_.EndLoop();
  }

  Memory::Thread IdIn(const Loop& loop, Memory::Thread outer, std::int64_t index) {
    return loop.kind == ForKind::kBound ? memory_.With(outer, loop.axis, index) : outer;
  }

  void BindAxes(const ScheduleBlockRealize& realize) {
    // Every value is computed before any axis can hide a name in it.
    PoolVector<Binding> axes;
    axes.reserve(realize.values.size());
    for (std::size_t i = 0; i < realize.values.size(); ++i)
      axes.push_back(eval_.Compute(realize.block->axes[i].var, realize.values[i], true));
    for (Binding& axis : axes) eval_.Bind(std::move(axis));
  }

  template <class Target>
  void Write(const Stmt& stmt, const Target& target, const List<Expr>& indices, const Expr& value) {
    if (value.type().lanes() == 1) {
      const Value result = eval_.Evaluate(value);
      return eval_.Write(stmt, eval_.Locate(target, indices, 0), result);
    }
    std::vector<std::pair<Address, Value>> lanes;
    for (int lane = 0; lane < value.type().lanes(); ++lane) {
      const Value result = eval_.Evaluate(value, lane);
      lanes.emplace_back(eval_.Locate(target, indices, lane), result);
    }
    for (const auto& [address, result] : lanes) eval_.Write(stmt, address, result);
  }

  void WriteIndirect(const Stmt& stmt, const IndirectStore& store) {
    const Type base = store.pointer.type();
    if (base.pointers() > 0 || base.lanes() == 1 || !store.pointer.Is<VarNode>() ||
        store.indices.size() != 1) {
      return Write(stmt, store.pointer, store.indices, store.value);
    }
    const Value value = Convert(eval_.Evaluate(store.value), LaneType(base));
    const std::int64_t lane = eval_.Index(store.indices[0]);
    if (lane < 0 || lane >= base.lanes()) {
      throw RunError(RunFault::kOutOfRange,
                     fmt::format("out-of-range lane {} of {}", lane, base.ToString()));
    }
    (*eval_.Find(store.pointer).lanes)[lane] = value;
  }

  void Forget(const Buffer& buffer) { memory_.Forget(eval_.Find(buffer).value.storage - 1); }

  void Allocate(const Alloc& alloc) {
    if (!alloc.condition.defined() || eval_.Test(alloc.condition)) Forget(alloc.buffer);
  }

  void Dispatch(const Stmt& stmt) {
    if (const auto* store = stmt.As<Store>())
      return Write(stmt, store->tensor, store->indices, store->value);
    if (const auto* block = stmt.As<Block>()) {
      return Scoped([&] {
        for (const Stmt& inner : block->stmts) Run(inner);
      });
    }
    if (const auto* realize = stmt.As<ScheduleBlockRealize>()) {
      return Scoped([&] {
        BindAxes(*realize);
        Run(realize->block->body);
      });
    }
    if (const std::optional<Loop> loop = AsLoop(stmt)) return RunLoop(stmt, *loop);
    if (const auto* branch = stmt.As<IfThenElse>()) {
      return Run(eval_.Test(branch->condition) ? branch->then_case : branch->else_case);
    }
    if (const auto* let = stmt.As<Let>())
      return eval_.Bind(eval_.Compute(let->var, let->value, false));
    if (const auto* view = stmt.As<DeclareTensor>()) return eval_.Declare(view->tensor);
    if (const auto* indirect = stmt.As<IndirectStore>()) return WriteIndirect(stmt, *indirect);
    if (const auto* release = stmt.As<Free>()) return Forget(release->buffer);
    if (IsBarrier(stmt)) return memory_.Barrier();
    if (const auto* declaration = stmt.As<DeclareBuffer>()) {
      memory_.NoteDeclaration(eval_.Declare(declaration->buffer), stmt);
    } else if (const auto* alloc = stmt.As<Alloc>()) {
      Allocate(*alloc);
      Run(alloc->body);
    } else {
      eval_.Evaluate(stmt.As<Evaluate>()->value);
    }
  }

  Evaluator& eval_;
  Memory& memory_;
  Attendance attendance_;
  std::map<const Header*, bool> has_barrier_;
};

}  // namespace

void RunStatements(const FuncNode& func, Evaluator& evaluator) {
  Machine machine(evaluator);
  for (const Stmt& stmt : func.setup) machine.Run(stmt);
  machine.Run(func.body);
  for (const Stmt& stmt : func.cleanup) machine.Run(stmt);
}

}  // namespace cinn_ir::detail
