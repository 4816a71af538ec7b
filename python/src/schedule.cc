#include <cinn_ir/ir_schedule.h>

#include <memory>
#include <mutex>

#include "define.h"
#include "gil.h"

namespace cinn_ir::python {
namespace {

/// Steps run without the GIL, so those of several threads need a lock of their own.
class Schedule {
 public:
  Schedule(const Node& program, std::uint64_t seed)
      : origin_(program),
        seed_(seed),
        steps_(WithoutGil([&] { return IRSchedule(program, seed); })) {}
  Schedule(const Schedule& other)
      : origin_(other.origin_),
        seed_(other.seed_),
        steps_(other.Run([](IRSchedule& steps) { return steps; })) {}

  template <class F>
  std::invoke_result_t<F, IRSchedule&> Run(const F& step) const {
    return WithoutGil([&] {
      const std::lock_guard lock(mutex_);
      return step(steps_);
    });
  }

  /// What the constructor was given.
  nb::object Origin() const { return ToPython(std::pair(origin_, seed_)); }

 private:
  Node origin_;
  std::uint64_t seed_;
  mutable IRSchedule steps_;
  mutable std::mutex mutex_;
};

using Self = const Schedule*;

/// A block's name, or else a loop.
struct Place {
  std::optional<BlockRef> block;
  LoopRef loop;
};

}  // namespace

template <>
struct Convert<LoopRef> : ConvertBound<LoopRef> {};
template <>
struct Convert<Schedule> : ConvertBound<Schedule> {};
template <>
struct Convert<Self> {
  static Self From(nb::handle object) {
    const void* schedule = ValueIn(object, nb::type<Schedule>());
    if (schedule == nullptr) ThrowWrongType(object, "Schedule");
    return static_cast<Self>(schedule);
  }
  static std::string Hint(Flow /*flow*/) { return "Schedule"; }
};
template <>
struct Convert<Place> {
  static Place From(nb::handle object) {
    if (PyUnicode_Check(object.ptr())) return {FromPython<std::string>(object), {}};
    return {std::nullopt, FromPython<LoopRef>(object)};
  }
  static std::string Hint(Flow /*flow*/) { return "str | LoopRef"; }
};

namespace {

/// Calls a method, by its name alone, with parameters of these types.
#define CINN_IR_METHOD(Method, ...)                             \
  Forward<decltype([](IRSchedule& steps, const auto&... args) { \
    return steps.Method(args...);                               \
  }) __VA_OPT__(, ) __VA_ARGS__>

template <class Method, class... Args>
auto Forward(Self self, const Args&... args) {
  return self->Run([&](IRSchedule& steps) { return Method()(steps, args...); });
}

using Loops = IRSchedule::Loops;
using Factors = IRSchedule::Factors;
using std::string;

void BindQueries(nb::handle type) {
  DefineProperty(type, "func", +[](const Self& self) { return CINN_IR_METHOD(func)(self); });
  DefineProperty(type, "trace", +[](const Self& self) { return CINN_IR_METHOD(trace)(self); });
  Define(type, "has_block", "self block", "", CINN_IR_METHOD(HasBlock, BlockRef));
  Define(type, "get_block", "self block", "The name, once it is known to be a block's.",
         CINN_IR_METHOD(GetBlock, BlockRef));
  Define(type, "get_all_blocks", "self", "", CINN_IR_METHOD(GetAllBlocks));
  Define(
      type, "get_child_blocks", "self parent", "The outermost blocks in a block or a loop.",
      +[](Self self, const Place& at) {
        return self->Run([&](IRSchedule& steps) {
          return at.block ? steps.GetChildBlocks(*at.block) : steps.GetChildBlocks(at.loop);
        });
      });
  Define(type, "get_producers", "self block", "", CINN_IR_METHOD(GetProducers, BlockRef));
  Define(type, "get_consumers", "self block", "", CINN_IR_METHOD(GetConsumers, BlockRef));
  Define(type, "get_loops", "self block", "Outermost first.", CINN_IR_METHOD(GetLoops, BlockRef));
  Define(type, "get", "self loop", "The loop as it is now.", CINN_IR_METHOD(Get, LoopRef));
}

void BindLoopSteps(nb::handle type) {
  Define(type, "split", "self loop factors", "Factors go from outer to inner, and one may be -1.",
         CINN_IR_METHOD(Split, LoopRef, Factors));
  Define(type, "fuse", "self loops", "", CINN_IR_METHOD(Fuse, Loops));
  Define(type, "reorder", "self loops", "The loops fill their own places in this order.",
         CINN_IR_METHOD(Reorder, Loops));
  Define(type, "tile", "self loops sizes", "Returns the outer loops, and then the inner ones.",
         CINN_IR_METHOD(Tile, Loops, Factors));
  Define(
      type, "add_unit_loop", "self around", "", +[](Self self, const Place& at) {
        return self->Run([&](IRSchedule& steps) {
          return at.block ? steps.AddUnitLoop(*at.block) : steps.AddUnitLoop(at.loop);
        });
      });
  Define(type, "flatten_loops", "self loops force=", "", CINN_IR_METHOD(FlattenLoops, Loops, bool));
  Define(type, "parallel", "self loop", "", CINN_IR_METHOD(Parallel, LoopRef));
  Define(type, "vectorize", "self loop factor", "", CINN_IR_METHOD(Vectorize, LoopRef, int));
  Define(type, "unroll", "self loop", "", CINN_IR_METHOD(Unroll, LoopRef));
  Define(type, "bind", "self loop thread_axis", "", CINN_IR_METHOD(Bind, LoopRef, string));
  Define(type, "sample_perfect_tile", "self loop count max_innermost",
         "Draws `count` factors whose product is the loop's extent.",
         CINN_IR_METHOD(SamplePerfectTile, LoopRef, int, std::int64_t));
}

void BindBlockSteps(nb::handle type) {
  Define(type, "compute_at", "self block loop keep_unit_loops=", "",
         CINN_IR_METHOD(ComputeAt, BlockRef, LoopRef, bool));
  Define(type, "reverse_compute_at", "self block loop keep_unit_loops=", "",
         CINN_IR_METHOD(ReverseComputeAt, BlockRef, LoopRef, bool));
  Define(type, "simple_compute_at", "self block loop", "",
         CINN_IR_METHOD(SimpleComputeAt, BlockRef, LoopRef));
  Define(type, "compute_inline", "self block", "", CINN_IR_METHOD(ComputeInline, BlockRef));
  Define(type, "reverse_compute_inline", "self block", "",
         CINN_IR_METHOD(ReverseComputeInline, BlockRef));
  Define(type, "cache_read", "self block load scope", "Returns the block that fills the cache.",
         CINN_IR_METHOD(CacheRead, BlockRef, int, string));
  Define(type, "cache_write", "self block store scope", "Returns the computing block's new name.",
         CINN_IR_METHOD(CacheWrite, BlockRef, int, string));
  Define(type, "set_buffer", "self block scope fixed=", "`fixed` shrinks it to one element.",
         CINN_IR_METHOD(SetBuffer, BlockRef, string, bool));
  Define(
      type, "sync_threads", "self place before=", "Adds a barrier after a block or a loop.",
      +[](Self self, const Place& at, bool before) {
        self->Run([&](IRSchedule& steps) {
          at.block ? steps.SyncThreads(*at.block, !before) : steps.SyncThreads(at.loop, !before);
        });
      });
  Define(
      type, "rfactor", "self loop axis block=", "Returns the block of the partial results.",
      +[](Self self, const LoopRef& loop, int axis, const std::optional<BlockRef>& block) {
        return self->Run([&](IRSchedule& steps) {
          return block ? steps.Rfactor(*block, loop, axis) : steps.Rfactor(loop, axis);
        });
      });
  Define(type, "decompose_reduction", "self block loop", "Returns the init block.",
         CINN_IR_METHOD(DecomposeReduction, BlockRef, LoopRef));
  Define(type, "annotate", "self block key value", "",
         CINN_IR_METHOD(Annotate, BlockRef, string, Attr));
  Define(type, "unannotate", "self block key", "", CINN_IR_METHOD(Unannotate, BlockRef, string));
}

}  // namespace

void BindSchedule(nb::module_& module) {
  nb::class_<LoopRef>(module, "LoopRef", nb::is_final(), "A loop, until a step replaces it.")
      .def(
          "__eq__", [](const LoopRef& a, const LoopRef& b) { return a == b; }, nb::is_operator(),
          nb::sig("def __eq__(self, other: object, /) -> bool"))
      .def("__hash__", [](const LoopRef& /*self*/) { return 0; });  // It shows nothing but `==`.

  nb::class_<Schedule> type(module, "Schedule", nb::is_final(),
                            "Transforms loops. A refused step raises, and changes nothing.");
  type.def(nb::init<const Node&, std::uint64_t>(), nb::arg("program"), nb::arg("seed") = 0);
  for (const char* name : {"replay", "__setstate__"}) {
    Define(type, name, "self steps", "Carries out a trace, all of it or none.",
           CINN_IR_METHOD(Replay, string));
  }
  for (const char* name : {"copy", "__copy__"})
    Define(type, name, "self", "An independent schedule.", +[](Self self) { return *self; });
  Define(
      type, "__reduce__", "self", "", +[](Self self) -> nb::object {
        return nb::make_tuple(nb::type<Schedule>(), self->Origin(),
                              ToPython(CINN_IR_METHOD(trace)(self)));
      });
  BindQueries(type);
  BindLoopSteps(type);
  BindBlockSteps(type);
}

}  // namespace cinn_ir::python
