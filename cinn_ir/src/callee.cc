#include <cinn_ir/callee.h>

#include <unordered_map>

#include "typing.h"

namespace cinn_ir {
namespace {

enum class Result : std::uint8_t { kLikeArguments, kBool, kRandom };

struct Builtin {
  std::optional<std::size_t> arity;
  Result result;
};

const Builtin* FindBuiltin(const Name& name) {
  static const auto* const kBuiltins = [] {
    auto* table = new std::unordered_map<std::string_view, Builtin>;
    const auto add = [&](Builtin builtin, std::initializer_list<std::string_view> names) {
      for (const std::string_view key : names) table->emplace(key, builtin);
    };
    add({1, Result::kLikeArguments},
        {"abs",  "fabs",  "exp",  "exp2",  "expm1",       "log",   "log2", "log10",   "log1p",
         "sqrt", "rsqrt", "cbrt", "sin",   "cos",         "tan",   "asin", "acos",    "atan",
         "sinh", "cosh",  "tanh", "asinh", "acosh",       "atanh", "erf",  "sigmoid", "floor",
         "ceil", "round", "rint", "trunc", "bitwise_not", "popc",  "clz"});
    add({2, Result::kLikeArguments}, {"pow", "atan2", "fmod", "remainder", "bitwise_and",
                                      "bitwise_or", "bitwise_xor", "left_shift", "right_shift"});
    add({3, Result::kLikeArguments}, {"fma"});
    add({1, Result::kBool}, {"isnan", "isinf", "isfinite"});
    add({std::nullopt, Result::kRandom}, {"rand", "random"});
    return table;
  }();
  const auto found = kBuiltins->find(name.view());
  return found == kBuiltins->end() ? nullptr : &found->second;
}

}  // namespace

bool IsBuiltinCallee(const Name& name) { return FindBuiltin(name) != nullptr; }

std::optional<std::size_t> BuiltinArity(const Name& name) {
  const Builtin* builtin = FindBuiltin(name);
  return builtin == nullptr ? std::nullopt : builtin->arity;
}

Call DefaultCall(Name name, List<Expr> args) {
  for (const Expr& arg : args) Downcast<Expr>(arg);
  Call call{.name = std::move(name), .read_args = std::move(args)};
  const Builtin* builtin = FindBuiltin(call.name);
  if (builtin == nullptr) return call;
  call.effect = builtin->result == Result::kRandom ? Effect::kRandom : Effect::kPure;
  const Type common = detail::CommonTypeOf(call.read_args);
  if (builtin->result == Result::kLikeArguments) call.type = common;
  if (builtin->result == Result::kBool) call.type = kBool.WithLanes(common.lanes());
  return call;
}

}  // namespace cinn_ir
