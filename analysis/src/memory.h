// The interpreter's buffers. Iterations run one after another; each element remembers who touched
// it last, which shows whether they could have run at once.
#pragma once

#include <cinn_ir/interpreter.h>

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace cinn_ir::detail {

class Memory {
 public:
  /// The index on each thread axis that is bound, as a number. 0 is no axis at all.
  using Thread = std::uint32_t;

  struct Cell {
    std::uint64_t bits = 0;
    bool is_written = false;
    /// Times on a clock that ticks at each concurrent iteration and each barrier.
    std::uint64_t written_at = 0;
    std::uint64_t read_at = 0;    ///< Of the read that is most likely to race.
    std::uint64_t shared_at = 0;  ///< Of the last read in a launch.
    Thread writer = 0;
    /// The Join of the threads that read it since the last barrier, and of the blocks in the
    /// launch.
    Thread readers = 0;
    Thread reading_blocks = 0;
  };
  struct Copy {
    Thread owner;
    Cell cell;
  };
  struct Storage {
    Buffer buffer;
    Type type;
    std::vector<std::int64_t> shape;
    std::vector<Cell> cells;
    /// For `local` and `shared` buffers: what threads wrote to their own copies, oldest first.
    std::unordered_map<std::size_t, std::vector<Copy>> copies = {};
    bool is_scoped = false;
    /// With strides, where each element is, in row-major order of its indices.
    std::vector<std::size_t> layout = {};
    /// If it is a `shared` buffer that is declared inside a launch; see NoteDeclaration.
    const Stmt* declaration = nullptr;

    /// The cell of a lane, counted in row-major order.
    std::size_t CellOf(std::size_t lane) const {
      return layout.empty() ? lane
                            : layout[lane / type.lanes()] * type.lanes() + lane % type.lanes();
    }
  };

  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  /// Returns the new storage's number. All of it is unwritten.
  std::size_t Allocate(const Buffer& buffer, Type type, std::vector<std::int64_t> shape,
                       const std::vector<std::int64_t>& strides = {});
  /// A block has one `shared` buffer, however often its threads run the declaration. Each run gives
  /// a new storage, which starts unwritten, but threads race on all of those as if they were one.
  void NoteDeclaration(std::size_t number, const Stmt& declaration);
  Storage& at(std::size_t storage);
  std::size_t size() const { return storages_.size(); }
  void ReleaseFrom(std::size_t storage) { storages_.resize(storage); }

  std::uint64_t Read(std::size_t number, std::size_t offset);
  void Write(std::size_t number, std::size_t offset, std::uint64_t bits);
  /// Makes a storage unwritten, but for the copies of other threads.
  void Forget(std::size_t number);

  void BeginLoop(const Var& var, ForKind kind, const Name& axis);
  void NextIteration();
  void EndLoop();
  void Barrier() { epoch_ = ++clock_; }

  Thread thread() const { return thread_; }
  void set_thread(Thread thread) { thread_ = thread; }
  Thread With(Thread thread, const Name& axis, std::int64_t index);

 private:
  /// Positions in `axes_`, in order, each with its index. A run may have millions of these.
  using Indices = boost::container::small_vector<std::pair<std::size_t, std::int64_t>, 2>;
  struct Loop {
    Var var;
    Name axis;
    bool is_bound;
    bool is_thread;  ///< Barriers order its iterations, so it is checked by thread and not by time.
    std::uint64_t began;
    std::uint64_t iteration_began;
  };

  /// A thread's indices, on the block axes and on the others.
  struct Parts {
    Thread block;
    Thread within;
  };
  /// No thread includes it.
  static constexpr Thread kSeveral = UINT32_MAX;

  const Loop* ConcurrentWith(std::uint64_t time, const Storage& storage) const;
  Parts PartsOf(Thread thread);
  /// What a thread must include to include both.
  Thread Join(Thread a, Thread b);
  Thread OwnerOf(const Storage& storage);
  bool Includes(Thread inner, Thread outer) const;
  bool Disagree(Thread a, Thread b) const;
  void CheckRace(const Storage& storage, std::size_t offset, Cell& cell, bool is_write);
  void CheckThreads(const Storage& storage, std::size_t offset, Cell& cell, bool is_write);
  [[noreturn]] static void FailOnRace(const Storage& storage, std::size_t offset,
                                      std::string_view who, bool both_write);
  static std::string NameOf(const Storage& storage, std::size_t offset);

  std::vector<Storage> storages_;
  std::vector<Loop> loops_;
  std::vector<Name> axes_;
  std::map<Indices, Thread> numbers_ = {{{}, 0}};
  std::vector<const Indices*> threads_ = {&numbers_.begin()->first};  ///< Keys of `numbers_`.
  std::vector<std::optional<Parts>> parts_;                           ///< By thread.
  /// Who touched each element of such a buffer, by its declaration, block and offset.
  std::map<std::tuple<const Stmt*, Thread, std::size_t>, Cell> touched_;
  Thread thread_ = 0;
  std::size_t bound_loops_ = 0;
  std::uint64_t clock_ = 1;
  std::uint64_t launched_ = 1;
  std::uint64_t epoch_ = 1;  ///< When the threads of this block were last in step.
};

/// The number of lanes in all. Throws RunError if that is negative or too many.
std::size_t CountCells(Type type, const std::vector<std::int64_t>& shape, const Name& name);

}  // namespace cinn_ir::detail
