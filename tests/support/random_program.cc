#include "support/random_program.h"

#include <cinn_ir/builder.h>
#include <cinn_ir/callee.h>
#include <cinn_ir/detail/mix.h>

#include <cmath>
#include <limits>
#include <string>

namespace cinn_ir::test {
namespace {

using Renaming = Variation::Renaming;

class Generator {
 public:
  Generator(std::uint64_t seed, const Variation& variation) : seed_(seed), variation_(variation) {}

  Node Program() {
    switch (Pick(8)) {
      case 0:
        return Value(3);
      case 1:
      case 2:
        return Statements(2);
      case 3:
        return Make(
            ModuleNode{Defined(), OneOf({"", "x86"}), {}, Several(2, [&] { return Func(); })});
      default:
        return Func();
    }
  }
  int choices() const { return choices_; }

 private:
  // Each choice depends on its number alone, so one changed choice is often one changed leaf.
  std::size_t Pick(std::size_t count) {
    const std::uint64_t bits = detail::Mix(detail::Mix(detail::Mix(1, seed_), choices_), 7) >> 20;
    return (bits + (choices_++ == variation_.changed_choice ? 1 : 0)) % count;
  }
  bool Rarely() { return Pick(8) == 0; }
  template <class T>
  T OneOf(std::initializer_list<T> items) {
    return items.begin()[Pick(items.size())];
  }
  template <class F>
  auto Several(std::size_t most, const F& make) -> std::vector<decltype(make())> {
    std::vector<decltype(make())> items;
    for (std::size_t left = Pick(most + 1); left > 0; --left) items.push_back(make());
    return items;
  }

  std::string Word() {
    if (!Rarely()) return OneOf({"i", "j", "i_1", "A", "B_2"});
    return OneOf({"in", "for", "max", "_A", "float32", "a.b", "x y", "inf", "and", "A__reduce_init",
                  "\xc3\xa9", "q`\"\n", "vectorize", "buffer"});
  }
  Name Defined() {
    const std::string word = Word();
    if (variation_.bound == Renaming::kNone) return word;
    return (variation_.bound == Renaming::kStems ? "z" : "") + word + '_' +
           std::to_string(++renamed_);
  }
  Name Undefined() {
    const std::string word = Word();
    return variation_.free == Renaming::kNone    ? word
           : variation_.free == Renaming::kStems ? 'y' + word
                                                 : word + "_9";
  }
  Type AnyType() {
    if (!Rarely()) return OneOf({kInt32, kInt32, kFloat32, kUnknownType});
    return OneOf({kInt64, kUInt8, kBool, kFloat16, kHandle, kFloat32.WithLanes(4),
                  kFloat32.Pointer().WithConst(), Type::Named("ns::v<4>").Pointer(),
                  Type::Named("if"), Type::Named("T")});
  }

  Var DefineVar() { return vars_.emplace_back(Var(Defined(), AnyType())); }
  Var UseVar() {
    return vars_.empty() || Rarely() ? Var{Undefined(), AnyType()} : vars_[Pick(vars_.size())];
  }
  Shape AnyShape() {
    if (Pick(3) == 0) return std::nullopt;
    return Several(2, [&] {
      return Pick(3) == 0 ? Value(Rarely() ? 1 : 0, false) : Expr(static_cast<int>(Pick(2)) + 4);
    });
  }
  Buffer NewBuffer(Name name) {
    BufferNode buffer{std::move(name), AnyType(), AnyShape()};
    if (Rarely()) buffer.scope = OneOf({"shared", "local", "a b"});
    if (Rarely()) buffer.offset = UseVar();
    return Make(std::move(buffer));
  }
  Buffer DefineBuffer() { return tensors_.emplace_back(NewBuffer(Defined()))->buffer; }
  Tensor UseTensor() {
    if (!tensors_.empty() && !Rarely()) return tensors_[Pick(tensors_.size())];
    if (Pick(2) == 0) return Tensor(Buffer(Make(BufferNode{Undefined()})));
    if (Rarely())
      return Make(TensorNode{Undefined(), AnyType(), std::nullopt, UseTensor()->buffer});
    return Tensor(NewBuffer(Undefined()));
  }

  /// Ends the definitions made since its construction.
  class Scope {
   public:
    explicit Scope(Generator& owner)
        : owner_(owner), vars_(owner.vars_.size()), tensors_(owner.tensors_.size()) {}
    ~Scope() {
      owner_.vars_.resize(vars_);
      owner_.tensors_.resize(tensors_);
    }

   private:
    Generator& owner_;
    std::size_t vars_;
    std::size_t tensors_;
  };

  Expr Literal() {
    constexpr double kInf = std::numeric_limits<double>::infinity();
    switch (Pick(10)) {
      case 0:
        return Expr::Float(OneOf({kFloat16, kBFloat16, kFloat32, kFloat64}),
                           OneOf({0.0, -0.0, 0.1, -2.5, 1e-4, 1000.0, kInf, -kInf, std::nan("")}));
      case 1:
        return Expr::Int(OneOf({kInt8, kInt16, kInt64, kUInt8, kUInt32, kUInt64, kBool}),
                         static_cast<int>(Pick(2)));
      case 2:
        return OneOf<Expr>({std::numeric_limits<int>::min(),
                            std::numeric_limits<std::int64_t>::min(), Make(StringImm{Word()})});
      case 3:
        return MakeConstant(
            kFloat32, {2},
            {1.0F, static_cast<float>(Pick(2) + (variation_.changes_constants ? 5 : 0))});
      default:
        return static_cast<int>(Pick(3)) - 1;
    }
  }

  Attr AnyAttr(int depth) {
    switch (Pick(depth > 0 ? 9 : 5)) {
      case 0:
        return Pick(2) == 0 ? Attr(Pick(2) == 0) : Attr(Pick(2));
      case 1:
        return OneOf({1.0, -0.0, std::nan(""), 1e300});
      case 2:
        return OneOf({"", "a,b", "1", "true", "x, y:z", "nan", "expr(", "v"});
      case 3:
        return AnyType();
      case 4:
        return Value(0);
      case 5:
        return Several(2, [&] { return AnyAttr(depth - 1); });
      case 6:
        return AnyMap(depth - 1);
      default: {
        // At most one key is new, since several unpaired keys have no obvious order.
        VarMap map;
        for (int i = 0; i < 2 && !vars_.empty(); ++i) {
          const Var key = vars_[Pick(vars_.size())];
          map = map.With(key, AnyAttr(0));
        }
        const Var key = UseVar();
        return map.With(key, AnyAttr(0));
      }
    }
  }
  AttrMap AnyMap(int depth) {
    AttrMap map;
    for (const char* key : {"a", "b c", ""}) {
      if (Pick(2) == 0) map = map.With(key, AnyAttr(depth));
    }
    return map;
  }
  AttrMap AnyAttrs() {
    const AttrMap map = Pick(4) == 0 ? AnyMap(2) : AttrMap();
    return variation_.changes_annotations ? map.With("added", 1) : map;
  }

  Axis DefineAxis() {
    VarInfo info;
    if (Pick(2) == 0) info = {Expr(0), Value(0), Rarely() ? "tag" : ""};
    return {DefineVar(), static_cast<AxisKind>(Pick(3)), info};
  }
  List<Expr> Values(int depth) {
    return Several(2, [&] { return Value(depth); });
  }

  Expr Value(int depth, bool may_load = true) {
    if (depth <= 0 || Pick(5) == 0) return Pick(3) == 0 ? Literal() : UseVar();
    if (!earlier_.empty() && Rarely()) {
      const Expr again = earlier_[Pick(earlier_.size())];
      return variation_.shares_nothing ? Copy(again) : again;
    }
    Expr value = may_load && Pick(2) == 0 ? Compound(depth - 1) : Operator(depth - 1, may_load);
    return earlier_.emplace_back(std::move(value));
  }
  static Expr Copy(const Expr& expr) {
    const BinaryOp* op = AsBinary(expr);
    return op == nullptr ? expr : MakeBinary(expr.kind(), op->a, op->b);
  }
  Expr Operator(int depth, bool may_load) {
    const auto kind = Pick(2) == 0 ? OneOf({Kind::kAdd, Kind::kMul, Kind::kMin})
                                   : static_cast<Kind>(Pick(static_cast<int>(Kind::kOr) + 1));
    Expr a = Value(depth, may_load);
    Expr b = Value(depth, may_load);
    if (variation_.swaps_operands && MayCommute(kind) && ++swaps_ % 2 == 1) std::swap(a, b);
    return MakeBinary(kind, a, b);
  }
  Expr Compound(int depth) {
    switch (Pick(20)) {
      case 0:
        return Make(Minus{Value(depth)});
      case 1:
        return Make(Not{Value(depth)});
      case 2:
        return Make(Cast{AnyType(), Value(depth)});
      case 3:
        return Make(Select{Value(depth), Value(depth), Value(depth)});
      case 4:
        return Pick(2) == 0 ? Expr(Make(Ramp{Value(depth), Value(0), 4}))
                            : Make(Broadcast{Value(depth), 2});
      case 5:
        return Pick(2) == 0 ? Expr(Make(Sum{Values(depth)})) : Make(Product{Values(depth)});
      case 6:
        return Make(IndirectLoad{Value(depth), Values(0)});
      case 7:
        return Make(IntrinsicOp{static_cast<IntrinsicKind>(Pick(6)), Values(depth),
                                Several(2, [&] { return AnyType(); })});
      case 8:
        return Make(PrimitiveNode{Word(), Several(2, [&] { return Values(0); }), AnyAttrs()});
      case 9:
        return Make(TensorOperand{UseTensor(), AnyShape()});
      case 10:
        return Make(BufferOperand{UseTensor()->buffer, AnyType(), AnyShape()});
      case 11:
      case 12: {
        const Optional<Expr> init = Pick(2) == 0 ? Value(0) : Expr();
        const Scope scope(*this);
        const std::vector<Axis> axes = Several(2, [&] { return DefineAxis(); });
        return Make(Reduce{static_cast<ReduceOp>(Pick(8)), init, Value(depth), axes});
      }
      case 13:
      case 14: {
        const Name callee = !functions_.empty() && Pick(2) == 0
                                ? functions_[Pick(functions_.size())]
                                : Name(Pick(2) == 0 ? "exp" : Word());
        Call call = DefaultCall(callee, Values(depth));
        if (Rarely())
          call = {call.name, call.read_args, Values(0),
                  AnyType(), CallType::kIsl, Effect::kReadsMemory};
        call.attrs = AnyAttrs();
        return Make(std::move(call));
      }
      default:
        return Make(Load{UseTensor(), Values(depth)});
    }
  }

  std::vector<Stmt> Sequence(int depth) {
    return Several(3, [&] { return Statement(depth); });
  }
  Body Statements(int depth) {
    const Scope scope(*this);
    return Sequence(depth);
  }
  Stmt Statement(int depth) {
    if (depth > 0 && Pick(2) == 0) return Nest(depth - 1);
    switch (Pick(12)) {
      case 0:
      case 1: {
        const Optional<Expr> value = Rarely() ? Expr() : Value(2);
        return Make(Let{DefineVar(), value});
      }
      case 2:
        return Make(DeclareBuffer{DefineBuffer()});
      case 3: {
        // Its name differs from the buffer's, so that renaming never makes it an own view.
        const Tensor view =
            Make(TensorNode{'v' + Defined().str(), AnyType(), AnyShape(), UseTensor()->buffer});
        return Make(DeclareTensor{tensors_.emplace_back(view)});
      }
      case 4:
        return Make(Evaluate{Value(2)});
      case 5:
        return Pick(2) == 0 ? Stmt(Make(Free{UseTensor()->buffer}))
                            : Make(IndirectStore{Value(1), Values(0), Value(1)});
      default:
        return Make(Store{UseTensor(), Values(1), Value(3)});
    }
  }
  Stmt Nest(int depth) {
    const Scope scope(*this);
    const std::size_t kind = Pick(9);
    if (kind == 0) return Statements(depth);
    if (kind == 1) return Make(IfThenElse{Value(1), Statements(depth), Statements(depth)});
    if (kind == 2)
      return Make(
          Alloc{UseTensor()->buffer, Values(0), Rarely() ? Value(0) : Expr(), Statements(depth)});
    const Expr begin = Value(0);
    if (kind == 3) return Make(PolyFor{DefineVar(), begin, Value(1), Value(0), Statements(depth)});
    if (kind <= 5) {
      const List<Expr> values = Values(1);
      std::vector<Axis> axes;
      while (axes.size() < values.size()) axes.push_back(DefineAxis());
      const auto regions = [&] {
        return List<BufferRange>(Several(1, [&] {
          return BufferRange{UseTensor()->buffer, Several(2, [&] {
                               return Range{Value(0), Rarely() ? Expr() : Value(0), Value(0)};
                             })};
        }));
      };
      return Make(
          ScheduleBlockRealize{values, Make(ScheduleBlock{Defined(), axes, Statements(depth),
                                                          regions(), regions(), AnyAttrs()})});
    }
    const Expr end = Value(1);
    For loop{DefineVar(), begin, end, Statements(depth), static_cast<ForKind>(Pick(6))};
    if (loop.kind == ForKind::kVectorized) loop.vector_factor = OneOf({4, -1});
    if (loop.kind == ForKind::kBound) loop.thread_axis = OneOf({"", "threadIdx.x", "invalid"});
    loop.attrs = AnyAttrs();
    return Make(std::move(loop));
  }

  LoweredFunc Func() {
    const Scope scope(*this);
    FuncNode func;
    func.name = functions_.emplace_back(Defined());
    func.args = Several(3, [&] {
      const Node value = Pick(3) == 0 ? Node(DefineVar()) : Node(DefineBuffer());
      return Argument{value, static_cast<Direction>(Pick(4))};
    });
    func.attrs = AnyAttrs();
    func.temp_buffers = Several(1, [&] { return Def<Buffer>(DefineBuffer()); });
    if (Rarely()) func.setup = Sequence(0);
    func.body = Statements(2);
    if (Rarely()) func.cleanup = Sequence(0);
    return Make(std::move(func));
  }

  std::uint64_t seed_;
  Variation variation_;
  int choices_ = 0;
  int renamed_ = 0;
  int swaps_ = 0;
  std::vector<Var> vars_;
  std::vector<Tensor> tensors_;
  std::vector<Name> functions_;
  std::vector<Expr> earlier_;
};

}  // namespace

Node RandomProgram(std::uint64_t seed, const Variation& variation) {
  Variation wanted = variation;
  if (wanted.changed_choice >= 0) {
    Generator unchanged(seed, {});
    unchanged.Program();
    wanted.changed_choice %= unchanged.choices();
  }
  return Generator(seed, wanted).Program();
}

Variation RandomVariation(std::mt19937_64& random) {
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  const auto renaming = [&](unsigned count) {
    return one_in(count) ? static_cast<Renaming>(1 + random() % 2) : Renaming::kNone;
  };
  return {one_in(3) ? static_cast<int>(random() % 100'000) : -1,
          renaming(2),
          renaming(6),
          one_in(5),
          one_in(8),
          one_in(6),
          one_in(5)};
}

CompareOptions RandomOptions(std::mt19937_64& random) {
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  CompareOptions options{static_cast<Names>(random() % 3)};
  if (one_in(8)) options.suffix_pattern = "^[yz]|[_0-9]";
  options.map_free_variables = one_in(3);
  options.ignore_annotations = one_in(3);
  options.ignore_constant_data = one_in(3);
  options.commutative = one_in(3);
  options.match_sharing = one_in(5);
  return options;
}

}  // namespace cinn_ir::test
