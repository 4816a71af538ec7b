#include <cinn_ir/accesses.h>
#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/rewriter.h>
#include <cinn_ir/stack.h>
#include <fmt/core.h>

#include <algorithm>

#include "extractor.h"
#include "indices.h"

namespace cinn_ir::proving {
namespace {

constexpr std::int64_t kSmallOffset = std::int64_t{1} << 30;

Expr CountOf(const std::vector<Expr>& shape, const Simplifier& known) {
  return Tidy(ProductOf(shape), known);
}

std::vector<Expr> CellAt(Expr offset, const std::vector<Expr>& shape, const Simplifier& known) {
  std::vector<Expr> cell(shape.size());
  for (std::size_t i = shape.size(); i-- > 0;) {
    const Expr extent = AsInteger(shape[i]) == 0 ? Int(1) : shape[i];
    offset = Tidy(offset, known);
    cell[i] = i == 0 ? offset : Tidy(Remainder(offset, extent), known);
    offset = Quotient(offset, extent);
  }
  return cell;
}

/// The stored value, with `select(c, X + t, X)` as `X + select(c, t, 0)`, which is a reduction.
Expr AsUpdate(const Store& store) {
  const auto* select = store.value.As<Select>();
  if (select == nullptr) return store.value;
  for (const bool on_true : {true, false}) {
    const Expr& changed = on_true ? select->true_value : select->false_value;
    const std::optional<Update> update = MatchUpdate({store.tensor, store.indices, changed});
    if (!update || update->term.type() != changed.type() ||
        !SameExpr(update->accumulator, on_true ? select->false_value : select->true_value)) {
      continue;
    }
    const bool subtracts = update->op == Kind::kSub;
    std::optional<detail::Value> nothing =
        IdentityOf(subtracts ? Kind::kAdd : update->op, changed.type());
    if (!nothing || update->op >= Kind::kAnd) continue;
    if (subtracts) nothing->real = 0;
    const Expr term = on_true ? Make(Select{select->condition, update->term, nothing->ToLiteral()})
                              : Make(Select{select->condition, nothing->ToLiteral(), update->term});
    return MakeBinary(update->op, update->accumulator, term);
  }
  return store.value;
}

}  // namespace

const Extractor::Binding& Extractor::ViewOf(const Tensor& tensor) const {
  const Binding& view = Find(tensor.is_own_view() ? Node(tensor->buffer) : Node(tensor));
  const Type whole = model_.arrays[view.array].type;
  if (!whole.is_unknown() && !tensor->type.is_unknown() && LaneOf(whole) != LaneOf(tensor->type)) {
    Beyond(fmt::format("{}, a view of another type", tensor->name.view()));
  }
  return view;
}

ArrayAccess Extractor::AccessTo(int array, const std::vector<Expr>& cell) {
  const std::vector<int>& home = homes_[array];
  if (std::ranges::mismatch(home, loops_).in1 != home.end() ||
      std::ranges::contains(freed_, array)) {
    Beyond(fmt::format("a use of {} outside its alloc and free", model_.arrays[array].name));
  }
  if (const auto found = private_to_.find(array);
      found != private_to_.end() && CountBoundLoops() > found->second) {
    Beyond(fmt::format("{}, which some threads declare and others share; give it a scope",
                       model_.arrays[array].name));
  }
  if (const Array& touched = model_.arrays[array]; touched.hides_scope && launch_.number != kNone) {
    constexpr std::string_view kScopes[] = {"global", "@shared", "@local"};
    assumptions_.Add(
        fmt::format("{} is {}", touched.name, kScopes[static_cast<int>(touched.copies)]));
  }
  ArrayAccess access{.array = array, .under = draft_->under, .is_conditional = IsConditional()};
  for (const Expr& index : cell) access.cell.push_back(AddFormula(index));
  return access;
}

ArrayAccess Extractor::Locate(const Tensor& tensor, std::vector<Expr> indices) {
  const Binding& view = ViewOf(tensor);
  Array& array = model_.arrays[view.array];
  for (Expr& index : indices) index = Tidy(index, known_);
  const std::vector<Expr> written = indices;
  const auto require = [&](const Expr& condition) {
    Require(
        condition, RunFault::kOutOfRange, [] { return "out-of-range access"; }, tensor->name.str(),
        written);
  };
  const auto require_in = [&](const std::vector<Expr>& shape) {
    for (std::size_t i = 0; i < shape.size(); ++i) require(InRange(indices[i], Int(0), shape[i]));
  };
  const bool has_lanes = tensor->type.lanes() > 1;
  if (has_lanes) indices.push_back(draft_->lane);
  if (!array.shape) {
    if (array.rank.value_or(indices.size()) != indices.size() || view.shape) {
      throw Undecided(fmt::format("{} is indexed in two ways, so its shape matters; {}", array.name,
                                  HintToDeclare(array)));
    }
    array.rank = indices.size();
    for (const Expr& index : indices) require(Make(GE{index, Int(0)}));
    return AccessTo(view.array, indices);
  }
  std::vector<Expr> shape = view.shape.value_or(*array.shape);
  if (shape.size() != indices.size()) {
    if (written.size() != 1) Beyond(fmt::format("{} indices on {}", written.size(), array.name));
    if (has_lanes) shape.pop_back();
    shape = {CountOf(shape, known_)};
    if (has_lanes) shape.push_back(Int(tensor->type.lanes()));
  }
  if (!std::ranges::equal(shape, *array.shape, SameExpr)) {
    // An offset into all of the buffer is in range exactly if its cell is, which is affine.
    if (shape.size() != 1 || array.shape->empty() ||
        !SameExpr(shape[0], CountOf(*array.shape, known_))) {
      require_in(shape);
    }
    Expr offset = Int(0);
    for (std::size_t i = 0; i < shape.size(); ++i)
      offset = Plus(Times(offset, shape[i]), indices[i]);
    if (array.shape->empty()) require(Make(EQ{offset, Int(0)}));
    indices = CellAt(offset, *array.shape, known_);
  }
  require_in(*array.shape);
  return AccessTo(view.array, indices);
}

Extractor::Operand Extractor::Read(ArrayAccess access) {
  const Type type = LaneOf(model_.arrays[access.array].type);
  std::vector<ArrayAccess>& reads = draft_->statement.reads;
  reads.push_back(std::move(access));
  const int read = static_cast<int>(reads.size()) - 1;
  return {.type = type,
          .operation = AddOperation({.form = Form::kRead, .type = type, .read = read})};
}

bool Extractor::MarkAccumulator(int number, Kind op, const ArrayAccess& store) {
  const Statement& statement = draft_->statement;
  Operation& operation = model_.operations[number];
  if (operation.form == Form::kRead) {
    return statement.IsOneElement(statement.reads[operation.read], store);
  }
  if (operation.form != Form::kApply || operation.op.kind != op || operation.uses > 1) return false;
  for (const int i : {0, 1}) {
    if (!WithStack([&] { return MarkAccumulator(operation.operands[i], op, store); })) continue;
    operation.accumulator = i;
    return true;
  }
  return false;
}

void Extractor::Write(ArrayAccess access, const Operand& value) {
  Statement& statement = draft_->statement;
  statement.value = AsData(value);
  const Operation& root = model_.operations[statement.value];
  if (root.form == Form::kApply && IsChain(root.op.kind) &&
      std::ranges::count(statement.reads, access.array, &ArrayAccess::array) == 1) {
    MarkAccumulator(statement.value, root.op.kind, access);
  }
  statement.write = std::move(access);
}

std::vector<Extractor::Operand> Extractor::Indices(const List<Expr>& indices) {
  std::vector<Operand> operands;
  for (const Expr& index : indices) operands.push_back(Translate(index, Mode::kIndex));
  return operands;
}

Extractor::Operand Extractor::Checked(const Operand& index, const Expr& extent) {
  assumptions_.Add("the data gives before no index that is out of range");
  model_.indexes_with_data = true;
  Suggest(index, kInt32);
  // Had `x + 1` wrapped instead of overflowing, it would be out of range: a fault either way.
  if (index.operation != kNone && index.type.is_int() && index.type.bits() >= 32 &&
      known_.Bounds(extent).max <= kSmallOffset) {
    Operation& sum = model_.operations[index.operation];
    const auto is_small = [&](int operand) {
      const Operation& offset = model_.operations[operand];
      return offset.form == Form::kConstant && offset.constant.integer > -kSmallOffset &&
             offset.constant.integer < kSmallOffset;
    };
    if (sum.form == Form::kApply && sum.op.kind == Kind::kAdd &&
        std::ranges::any_of(sum.operands, is_small))
      sum.traps = 0;
  }
  return Apply({kInRange}, index.type, {index, {kInt64, extent, known_.Bounds(extent)}},
               kBadOperand);
}

Extractor::Operand Extractor::LoadFrom(const Load& load) {
  RequireKnownLanes(load.tensor, load.indices);
  std::vector<Operand> indices = Indices(load.indices);
  std::vector<Expr> known;
  for (const Operand& index : indices) {
    if (index.index.defined()) known.push_back(index.index);
  }
  if (known.size() == indices.size()) return Read(Locate(load.tensor, known));
  const Binding& view = ViewOf(load.tensor);
  const Array& array = model_.arrays[view.array];
  if (!array.shape) {
    throw Undecided(
        fmt::format("an index into {} depends on data; {}", array.name, HintToDeclare(array)));
  }
  const std::vector<Expr> shape = view.shape.value_or(*array.shape);
  if (!std::ranges::equal(shape, *array.shape, SameExpr) || shape.size() != indices.size()) {
    Beyond(fmt::format("an offset into {} that depends on data", array.name));
  }
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (!indices[i].index.defined()) {
      indices[i] = Checked(indices[i], shape[i]);
      continue;
    }
    Require(InRange(indices[i].index, Int(0), shape[i]), RunFault::kOutOfRange,
            [&] { return "out-of-range access to " + array.name; });
    indices[i].type = kInt64;
  }
  gathered_.push_back(view.array);
  return Apply({.kind = Kind::kLoad, .array = view.array}, LaneOf(array.type), indices);
}

Extractor::Operand Extractor::LoadIndirect(const IndirectLoad& load, Mode mode) {
  const auto* table = load.pointer.As<Constant>();
  const Type base = load.pointer.type();
  if (table == nullptr && (base.pointers() > 0 || base.lanes() == 1)) Beyond("a pointer");
  std::vector<std::int64_t> shape = {table != nullptr ? static_cast<std::int64_t>(table->size())
                                                      : base.lanes()};
  if (table != nullptr && load.indices.size() != 1) shape = table->shape.ToVector();
  const std::vector<Operand> indices = Indices(load.indices);
  if (indices.size() != shape.size()) Beyond("these indices on " + PrintBrief(load.pointer));
  Operand offset{kInt64, Int(0)};
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (indices[i].index.defined()) {
      Require(InRange(indices[i].index, Int(0), Int(shape[i])), RunFault::kOutOfRange,
              [&] { return "out-of-range index on " + PrintBrief(load.pointer); });
      offset.index = Plus(Times(offset.index, Int(shape[i])), indices[i].index);
    } else if (table != nullptr && indices.size() == 1) {
      offset = Checked(indices[i], Int(shape[i]));
    } else {
      Beyond(fmt::format("an index on {} that depends on data", PrintBrief(load.pointer)));
    }
  }
  if (table != nullptr) {
    return Apply({.kind = Kind::kIndirectLoad, .table = load.pointer}, table->type, {offset});
  }
  const detail::ScopedValue lane(draft_->lane, offset.index);
  const detail::ScopedValue in_vector(draft_->in_vector, true);
  // The vector is data, even where its lane is an index.
  return Separately([&] { return Translate(load.pointer, std::min(mode, Mode::kLet)); });
}

void Extractor::EmitStore(const Store& store, const Expr& lane, FunctionRef<Operand()> value) {
  Emit([&] {
    draft_->SetLane(lane);
    RequireKnownLanes(store.tensor, store.indices);
    ArrayAccess access;
    const auto compute = [&] {
      const Operand result = value();
      std::vector<Expr> indices;
      for (const Operand& index : Indices(store.indices)) {
        if (!index.index.defined()) Beyond("a vector store whose place depends on data");
        indices.push_back(index.index);
      }
      access = Locate(store.tensor, indices);
      return Stored(result, model_.arrays[access.array]);
    };
    if (predicate_ == kNone) {
      const Operand result = compute();
      return Write(access, result);
    }
    const Operand reached = Read(AccessTo(predicate_, {}));
    const Operand result = Given(reached, true, compute);
    Write(access, result);
    // Where the branch is not taken, nothing uses an array that lives inside it.
    if (predicates_[access.array] == predicate_) return;
    const Operation root = model_.operations[draft_->statement.value];
    const auto operand = [&](int i) {
      return Operand{.type = root.type, .operation = root.operands[i]};
    };
    if (root.accumulator != kNone &&
        model_.operations[root.operands[root.accumulator]].form == Form::kRead) {
      // An update that is skipped adds the identity, which keeps it a reduction.
      if (const std::optional<detail::Value> nothing = IdentityOf(root.op.kind, root.type)) {
        const Operand term = Apply({Kind::kSelect}, root.type,
                                   {reached, operand(1 - root.accumulator), Literal(*nothing)});
        return Write(access, Apply(root.op, root.type, {operand(root.accumulator), term}));
      }
    }
    ArrayAccess old = access;
    old.is_carry = true;
    Write(access, Apply({Kind::kSelect}, result.type, {reached, result, Read(old)}));
  });
}

/// A store to an element that data chooses is a conditional store to each that it may choose.
bool Extractor::WalkScatter(const Store& store) {
  const auto is_data = [&](const Node& node) {
    return node.Is<Load>() || node.Is<Call>() || node.Is<IndirectLoad>() || node.Is<FloatImm>() ||
           (node.Is<VarNode>() && Find(node).array != kNone);
  };
  const Expr* index =
      std::ranges::find_if(store.indices, [&](const Expr& each) { return AnyNode(each, is_data); });
  if (index == store.indices.end()) return false;
  const std::size_t at = index - store.indices.begin();
  const std::optional<std::vector<Expr>> shape = ViewOf(store.tensor).shape;
  if (!shape || shape->size() != store.indices.size()) {
    Beyond(fmt::format("an offset into {} that depends on data", store.tensor->name.view()));
  }
  Emit([&] {
    Require(Make(GT{(*shape)[at], Int(0)}), RunFault::kOutOfRange, [&] {
      return fmt::format("a store to {}, which is empty,", store.tensor->name.view());
    });
  });
  const Scope scope(*this);
  const ModelLoop loop = NewLoop("element", Int(0), (*shape)[at]);
  Enter(loop);
  const Operand element = Counter(loop, index->type());
  predicate_ = AddPredicate([&] {
    return Apply({Kind::kEQ}, kBool,
                 {Checked(Translate(*index, Mode::kIndex), (*shape)[at]), element});
  });
  const Var chosen("?element" + std::to_string(at), index->type());
  Bind(chosen, {.value = element});
  const auto with_chosen = [&](List<Expr> indices) {
    indices[at] = chosen;
    return indices;
  };
  const auto value = Downcast<Expr>(Rewrite(store.value, [&](const Node& node) -> Node {
    const auto* load = node.As<Load>();
    if (node.Is<Reduce>()) Beyond("a Reduce in a store whose place depends on data");
    if (load == nullptr || !load->tensor.SameAs(store.tensor) ||
        load->indices.size() != store.indices.size() || !SameExpr(load->indices[at], *index)) {
      return node;
    }
    return Make(Load{load->tensor, with_chosen(load->indices)});
  }));
  // The later elements must not see the store to an earlier one.
  const auto reads_target = [&](const Node& node) {
    const auto* load = node.As<Load>();
    return load != nullptr && load->tensor->buffer.SameAs(store.tensor->buffer);
  };
  if (std::ranges::any_of(store.indices, [&](const Expr& x) { return AnyNode(x, reads_target); })) {
    Beyond(fmt::format("an index into {0} that is read from {0}", store.tensor->name.view()));
  }
  WalkStore({store.tensor, with_chosen(store.indices), value});
  return true;
}

/// All lanes are read before any is written. Where that matters, they pass through a copy.
void Extractor::WalkVectorStore(const Store& store) {
  const int lanes = store.value.type().lanes();
  bool reads_own = false;
  const bool reads_others = AnyNode(store.value, [&](const Node& node) {
    const auto* load = node.As<Load>();
    if (load == nullptr || !load->tensor->buffer.SameAs(store.tensor->buffer)) {
      return node.Is<IndirectLoad>();
    }
    reads_own = true;
    return !load->tensor.SameAs(store.tensor) ||
           !std::ranges::equal(load->indices, store.indices, SameExpr);
  });
  const auto value = [&] { return Translate(store.value, Mode::kData); };
  {
    const Scope scope(*this);
    const Expr lane = EnterLanes(lanes);
    bool is_spread = store.tensor->type.lanes() > 1;
    Emit([&] {
      draft_->SetLane(lane);
      for (const Operand& index : Indices(store.indices)) {
        if (!index.index.defined()) continue;
        Linear sum = known_.Linearize(index.index);
        const std::int64_t factor = sum.FactorOf(lane);
        is_spread |= factor != 0 && !Mentions(sum.AddTerm(lane, -factor).ToExpr(kInt64),
                                              Downcast<Ref<VarNode>>(lane));
      }
    });
    if (!reads_own || (!reads_others && is_spread)) return EmitStore(store, lane, value);
  }
  const Scope scope(*this);
  const Var copy("?lanes", store.value.type());
  WalkLet({copy, store.value});
  EmitStore(store, EnterLanes(lanes), [&] { return Variable(copy); });
}

void Extractor::WalkStore(const Store& store) {
  if (store.value.type().lanes() > 1) return WalkVectorStore(store);
  if (std::ranges::any_of(store.indices, [](const Expr& x) { return x.type().lanes() > 1; })) {
    throw Undecided(fmt::format("a vector of an unknown type is stored; {}",
                                HintToDeclare(model_.arrays[ViewOf(store.tensor).array])));
  }
  if (WalkScatter(store)) return;
  EmitStore(store, Int(0), [&] { return Translate(AsUpdate(store), Mode::kData); });
}

}  // namespace cinn_ir::proving
