// Builds the model of one function. extractor.cc keeps the books, extract_stmt.cc walks statements,
// extract_expr.cc walks expressions, extract_access.cc turns loads and stores into accesses, and
// extract_types.cc minds what a dump leaves undeclared.
#pragma once

#include <cinn_ir/function_ref.h>

#include <map>
#include <unordered_map>

#include "extract.h"

namespace cinn_ir::proving {

class Extractor {
 public:
  Extractor(const Signature& signature, Wrapping wrapping, const Deadline& deadline,
            Assumptions& assumptions);

  Model Run(const FuncNode& func, Side side) &&;

 private:
  /// What overflow means in an expression: it wraps in data, and is a fault in an index. The value
  /// of a Let is data that may be used as an index.
  enum class Mode : std::uint8_t { kData, kLet, kIndex };

  /// A function of loops and symbols alone, if it has an `index`; or else an operation on data.
  struct Operand {
    Type type;
    Expr index = {};
    Interval range = {};
    int operation = kNone;
  };

  /// What a name stands for: an index, or an array and the view of it.
  struct Binding {
    Operand value = {};
    /// For a vector of indices, the variable that stands for the lane.
    Var lane = {};
    int array = kNone;
    std::optional<std::vector<Expr>> shape = {};
  };

  /// The statement that is being built.
  struct Draft {
    Statement statement;
    std::vector<int> operations = {};
    int under = kNone;
    std::vector<std::pair<int, bool>> conditions = {};
    Expr lane = {};
    bool in_vector = false;  ///< Whether `lane` picks a lane of what is being translated.
    std::map<const detail::Header*, Type> types = {};
    std::map<std::pair<const detail::Header*, Mode>, Operand> remembered = {};

    /// Takes what EnterLanes gave.
    void SetLane(const Expr& entered) {
      lane = entered;
      in_vector = !entered.Is<IntImm>();
    }
  };

  /// When it ends, so do the names, loops and guards that came after its start.
  class Scope {
   public:
    explicit Scope(Extractor& owner);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Extractor& owner_;
    Simplifier::Scope known_;
    std::size_t names_;
    std::size_t loops_;
    std::size_t guards_;
    std::vector<ModelLoop> waiting_;
    int predicate_;
  };

  // extractor.cc
  [[noreturn]] static void Beyond(const std::string& what);
  static Type LaneOf(Type type);
  void Bind(const Node& name, Binding binding);
  const Binding& Find(const Node& name) const;
  std::size_t CountBoundLoops() const;
  int AddArray(Array array);
  int AddInternal(Type type, int lanes = 1);
  void RequireExtents(const Name& name, const std::vector<Expr>& shape);
  void Declare(const Buffer& buffer);
  std::optional<std::vector<Expr>> Extents(const Shape& shape, Type type);
  ModelLoop NewLoop(const Name& name, const Expr& begin, const Expr& end);
  Operand Counter(const ModelLoop& loop, Type type) const;
  /// What `var` holds when it is given `value`, which came from numbers of the types `sources`.
  Operand Held(Operand value, const Var& var, std::initializer_list<Type> sources);
  void Enter(const ModelLoop& loop);
  void EnterWaiting();
  Expr EnterLanes(int lanes);
  void Guard(const Expr& condition);
  /// Builds one statement, and keeps it if it does or needs anything.
  void Emit(FunctionRef<void()> build);
  int AddFormula(const Expr& expr, bool is_passive = false);
  void Require(const Expr& condition, RunFault fault, FunctionRef<std::string()> what,
               const std::string& tensor = {}, const std::vector<Expr>& element = {});
  int AddOperation(Operation operation);
  bool IsConditional() const { return predicate_ != kNone || !draft_->conditions.empty(); }

  // extract_types.cc
  /// A float literal tells the type of what it meets; an integer one does not, as integers widen.
  static Type Meet(Type a, Type b);
  /// The type of a lane of `expr`, given what only the other function declares.
  Type DeclaredType(const Expr& expr);
  Type InferredType(const Expr& expr);
  /// The type of a loop's or a Reduce's counter. It is unknown only if that of an operand is.
  static Type TypeOfCounter(const Var& var, Type first, Type second);
  /// Whether it is an integer that would wrap otherwise if an untyped partner widened it first.
  static bool MayWiden(const Operand& value);
  /// What a store of `value` leaves in `array`.
  Operand Stored(const Operand& value, Array& array);
  /// An untyped temporary has the type of what is stored in it.
  void LearnType(Array& array, const Operand& value) const;
  /// Whether it has arithmetic on integers, which may overflow in a guard and wraps in a select.
  bool CountsInIntegers(const Expr& condition);
  /// No vector stands where an unknown type hides it, nor a tensor that may hold vectors.
  void RequireKnownLanes(const Expr& expr) const;
  void RequireKnownLanes(const Tensor& tensor, const List<Expr>& indices) const;

  // extract_stmt.cc
  void Walk(const Stmt& stmt);
  void Dispatch(const Stmt& stmt);
  Operand IndexNow(const Expr& expr);
  void WalkLoop(const Stmt& stmt, const ModelLoop& loop, FunctionRef<void(const ModelLoop&)> body);
  void WalkPolyFor(const Stmt& stmt, const PolyFor& poly);
  void WalkBranch(const IfThenElse& branch);
  void WalkDataBranch(const Expr& condition, const IfThenElse& branch);
  int AddPredicate(FunctionRef<Operand()> condition);
  void WalkLet(const Let& let);
  void WalkAlloc(const Alloc& alloc);
  void RequireUniform(const Expr& expr) const;

  // extract_expr.cc
  Operand Translate(const Expr& expr, Mode mode);
  Operand Compound(const Expr& expr, Mode mode);
  Operand Variable(const Expr& var);
  Operand Binary(Kind kind, Operand a, Operand b, Mode mode, const Expr& source);
  Operand Logic(const Expr& expr, Mode mode);
  Operand Choose(const Operand& condition, FunctionRef<Operand(bool)> side, Type type, Mode mode);
  Operand Convert(const Operand& value, Type type, Mode mode);
  Operand Scalar(const Expr& expr, Mode mode);
  Operand Invoke(const Call& call, Mode mode);
  Operand Fold(const Reduce& reduce, Type type, Mode mode);
  Operand Literal(const detail::Value& value);
  Operand Apply(const Operator& op, Type type, const std::vector<Operand>& operands,
                std::uint8_t traps = 0);
  bool Fits(Operand& value, Mode mode, bool wraps, const Expr& source);
  int AsData(const Operand& value);
  Operand Separately(FunctionRef<Operand()> translate);
  Operand Under(const Expr& condition, FunctionRef<Operand()> translate);
  Operand Given(const Operand& condition, bool holds, FunctionRef<Operand()> translate);
  void Suggest(const Operand& value, Type type);

  // extract_access.cc
  const Binding& ViewOf(const Tensor& tensor) const;
  ArrayAccess Locate(const Tensor& tensor, std::vector<Expr> indices);
  ArrayAccess AccessTo(int array, const std::vector<Expr>& cell);
  Operand Read(ArrayAccess access);
  /// Whether a chain of `op` leads from this operation to the old value of the element.
  bool MarkAccumulator(int number, Kind op, const ArrayAccess& store);
  void Write(ArrayAccess access, const Operand& value);
  Operand LoadFrom(const Load& load);
  Operand LoadIndirect(const IndirectLoad& load, Mode mode);
  Operand Checked(const Operand& index, const Expr& extent);
  std::vector<Operand> Indices(const List<Expr>& indices);
  void WalkStore(const Store& store);
  void WalkVectorStore(const Store& store);
  bool WalkScatter(const Store& store);
  void EmitStore(const Store& store, const Expr& lane, FunctionRef<Operand()> value);

  const Signature& signature_;
  Wrapping wrapping_;
  const Deadline& deadline_;
  Assumptions& assumptions_;
  Model model_;
  Simplifier known_;

  std::unordered_map<const detail::Header*, std::vector<Binding>> bindings_;
  std::vector<Node> names_;
  std::vector<int> loops_;
  std::vector<Expr> guards_;
  /// Thread loops around a barrier. They are entered anew between each two barriers, which gives
  /// the order in which threads in step run.
  std::vector<ModelLoop> waiting_;
  /// The array that holds whether the data-dependent branches around here are taken.
  int predicate_ = kNone;
  Launch launch_;
  int launches_ = 0;
  const Stmt* origin_ = nullptr;
  Draft* draft_ = nullptr;

  /// For each array, the loops around the start of its life.
  std::vector<std::vector<int>> homes_;
  /// For each array, the predicate under which it lives.
  std::vector<int> predicates_;
  /// The buffers of no scope that threads declare around a barrier, and how many bound loops stand
  /// around each. The model makes such a buffer private, which it is only to those.
  std::map<int, std::size_t> private_to_;
  std::vector<int> freed_;
  std::vector<int> gathered_;
};

}  // namespace cinn_ir::proving
