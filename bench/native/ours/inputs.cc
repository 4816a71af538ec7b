#include "ours/inputs.h"

#include <cinn_ir/builder.h>

#include <array>
#include <iterator>
#include <sstream>
#include <utility>
#include <vector>

#include "common/harness.h"

namespace cinn_ir::bench {
namespace {

class Builder {
 public:
  explicit Builder(const Description& description)
      : description_(description), code_(description), variables_(description.variables.size()) {}

  LoweredFunc Func() {
    std::vector<Argument> args;
    args.reserve(description_.tensors.size());
    tensors_.reserve(description_.tensors.size());
    for (const auto& [name, shape] : description_.tensors) {
      tensors_.emplace_back(name, kFloat32, List<Expr>(shape.begin(), shape.size()));
      args.push_back(InOut(tensors_.back()));
    }
    return Function("kernel", std::move(args), Statements());
  }

 private:
  static constexpr std::size_t kMaxRank = 3;

  Body Statements() {
    std::vector<Stmt> stmts(code_.Index());
    for (Stmt& stmt : stmts) stmt = code_.Operator() == Op::kLoop ? NextLoop() : NextStore();
    return {std::move(stmts)};
  }

  Stmt NextLoop() {
    const std::size_t id = code_.Index();
    variables_[id] = Var(description_.variables[id]);
    const std::int32_t extent = code_.Int();
    return Loop(variables_[id], 0, extent, Statements());
  }

  Stmt NextStore() {
    const std::size_t id = code_.Index();
    List<Expr> indices = Indices(id);
    return Assign(tensors_[id], std::move(indices), Value());
  }

  List<Expr> Indices(std::size_t tensor) {
    const std::size_t rank = description_.tensors[tensor].shape.size();
    std::array<Expr, kMaxRank> indices;
    for (std::size_t i = 0; i < rank; ++i) indices.at(i) = Value();
    return {std::make_move_iterator(indices.begin()), rank};
  }

  Expr Value() {
    switch (code_.Operator()) {
      case Op::kInt:
        return code_.Int();
      case Op::kFloat:
        return code_.Float();
      case Op::kVar:
        return variables_[code_.Index()];
      case Op::kLoad: {
        const std::size_t id = code_.Index();
        return tensors_[id].At(Indices(id));
      }
      case Op::kAdd:
        return Operation(Kind::kAdd);
      case Op::kSub:
        return Operation(Kind::kSub);
      case Op::kMul:
        return Operation(Kind::kMul);
      case Op::kDiv:
        return Operation(Kind::kDiv);
      case Op::kMin:
        return Operation(Kind::kMin);
      case Op::kMax:
        return Operation(Kind::kMax);
      default:
        Fail("expected a value in the description");
    }
  }

  Expr Operation(Kind kind) {
    Expr a = Value();
    return Binary(kind, std::move(a), Value());
  }

  const Description& description_;
  Cursor code_;
  std::vector<Var> variables_;
  std::vector<Tensor> tensors_;
};

void Enable(const std::string& word, CompareOptions& options) {
  if (word == "exact") {
    options.names = Names::kExact;
  } else if (word == "alpha") {
    options.names = Names::kAlpha;
  } else if (word == "suffix") {
    options.names = Names::kIgnoreSuffix;
  } else if (word == "suffix_pattern") {
    options.suffix_pattern = "_[0-9]+$";
  } else if (word == "map_free_variables") {
    options.map_free_variables = true;
  } else if (word == "ignore_annotations") {
    options.ignore_annotations = true;
  } else if (word == "ignore_constant_data") {
    options.ignore_constant_data = true;
  } else if (word == "commutative") {
    options.commutative = true;
  } else if (word == "match_sharing") {
    options.match_sharing = true;
  } else {
    Fail("unknown option " + word);
  }
}

}  // namespace

LoweredFunc Build(const Description& description) { return Builder(description).Func(); }

LoweredFunc BuildSetting(const std::string& key) { return Build(ReadDescription(key)); }

CompareOptions OptionsSetting() {
  CompareOptions options;
  std::istringstream words(Setting("options"));
  for (std::string word; std::getline(words, word, '+');) Enable(word, options);
  return options;
}

}  // namespace cinn_ir::bench
