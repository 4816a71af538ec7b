#include "cause.h"

#include <cinn_ir/printer.h>
#include <fmt/core.h>

#include <algorithm>

namespace cinn_ir::detail {
namespace {

std::string Versus(std::string_view lhs, std::string_view rhs) {
  return fmt::format("{} vs {}", lhs, rhs);
}

std::string FieldInWords(std::string_view field) {
  constexpr std::pair<std::string_view, std::string_view> kWords[] = {
      {"stmts", "statement"},
      {"setup", "set-up statement"},
      {"cleanup", "clean-up statement"},
      {"args", "parameter"},
      {"temp_buffers", "temporary"},
      {"buffers", "buffer"},
      {"functions", "function"},
      {"submodules", "module"},
      {"axes", "axis"},
      {"values", "axis value"},
      {"indices", "index"},
      {"reads", "read region"},
      {"writes", "write region"},
      {"ranges", "range"},
      {"attrs", "attribute"},
      {"read_args", "argument"},
      {"write_args", "written argument"},
      {"operands", "operand"},
      {"extents", "extent"},
      {"op", "operator"}};
  for (const auto& [name, words] : kWords) {
    if (name == field) return std::string(words);
  }
  std::string words = Printable(field);
  std::replace(words.begin(), words.end(), '_', ' ');
  return words;
}

std::string ExplainNodes(const Node& lhs, const Node& rhs) {
  const std::string texts = Versus(Show(lhs), Show(rhs));
  if (IsBinary(lhs.kind()) && IsBinary(rhs.kind()) && lhs.kind() != rhs.kind()) {
    return fmt::format("the operator differs ({}): {}",
                       Versus(KindName(lhs.kind()), KindName(rhs.kind())), texts);
  }
  if (!IsExpr(lhs.kind()) || !IsExpr(rhs.kind()))
    return fmt::format("the {} differ: {}",
                       IsStmt(lhs.kind()) && IsStmt(rhs.kind()) ? "statements" : "nodes", texts);
  const Type a = lhs.header()->type;
  const Type b = rhs.header()->type;
  if (a == b || a.is_unknown() || b.is_unknown()) return "the values differ: " + texts;
  return fmt::format("the values differ: {}, of types {}", texts,
                     Versus(a.ToString(), b.ToString()));
}

std::string ExplainValue(const Cause& cause, const Node& lhs, const Node& rhs,
                         std::string_view field) {
  const std::string values = Versus(cause.lhs, cause.rhs);
  if (lhs.kind() >= Kind::kIntImm && lhs.kind() <= Kind::kStringImm) {
    const std::string texts = Versus(Show(lhs), Show(rhs));
    if (field == "type")
      return fmt::format("the literals have different types, {}: {}", values, texts);
    const bool zeros = lhs.Is<FloatImm>() && rhs.Is<FloatImm>() &&
                       lhs.As<FloatImm>()->value == rhs.As<FloatImm>()->value;
    return fmt::format("the literals differ{}: {}", zeros ? " in the sign of zero" : "", texts);
  }
  if (lhs.Is<AttrNode>()) return "the attribute values differ: " + values;
  if (field == "instance")
    return fmt::format("{} is not equal to the other, by its own rule or else by identity",
                       Called(lhs));
  if (field == "scope") {
    const auto scope = [](const std::string& name) { return name == "none" ? "global" : name; };
    return fmt::format("the scope of {} differs: {}", Called(lhs),
                       Versus(scope(cause.lhs), scope(cause.rhs)));
  }
  if (field == "name") {
    const std::string called = Called(lhs);
    return fmt::format("the {} names differ: {}",
                       lhs.Is<Call>() ? "callee" : called.substr(0, called.find(' ')), values);
  }
  return fmt::format("the {} of {} differs: {}", FieldInWords(field), Called(lhs), values);
}

std::string ExplainPairing(const Cause& cause, const Node& lhs, const Node& rhs) {
  const auto name = [](const Node& node) {
    return node.Is<Call>() ? Show(node.As<Call>()->name) : Show(NameOf(node));
  };
  const auto meaning = [&](const Node& node, std::string_view side, const std::string& partner) {
    if (partner.empty()) return fmt::format("{} on the {} has no counterpart", name(node), side);
    return fmt::format("{} on the {} pairs with {}", name(node), side, partner);
  };
  return fmt::format("{} do not correspond: {}, and {}",
                     fmt::format("{} and {}", name(lhs), name(rhs)),
                     meaning(lhs, "left", cause.lhs), meaning(rhs, "right", cause.rhs));
}

}  // namespace

std::string Show(double value) { return fmt::format("{}", value); }

std::string Show(const Node& node) {
  std::string text = Excerpt(PrintBrief(node), 100);
  constexpr std::string_view kBody = " { ... }";
  if (text.ends_with(kBody)) text.resize(text.size() - kBody.size());
  return text;
}

std::string Called(const Node& node) {
  if (const auto* var = node.As<VarNode>()) return "variable " + Show(var->name);
  if (const auto* tensor = node.As<TensorNode>()) return "tensor " + Show(tensor->name);
  if (const auto* buffer = node.As<BufferNode>()) return "buffer " + Show(buffer->name);
  if (const auto* loop = node.As<For>()) return "loop " + Show(loop->var->name);
  if (const auto* loop = node.As<PolyFor>()) return "loop " + Show(loop->var->name);
  if (const auto* block = node.As<ScheduleBlock>()) return "block " + Show(block->name);
  if (const auto* realize = node.As<ScheduleBlockRealize>()) return Called(realize->block);
  if (const auto* func = node.As<FuncNode>()) return "function " + Show(func->name);
  if (const auto* module = node.As<ModuleNode>()) return "module " + Show(module->name);
  if (const auto* object = node.As<ObjectNode>()) return "object " + Excerpt(object->type_name);
  if (const auto* call = node.As<Call>()) return "the call to " + Show(call->name);
  if (const auto* load = node.As<Load>()) return "the load from " + Show(load->tensor->name);
  if (const auto* store = node.As<Store>()) return "the store to " + Show(store->tensor->name);
  return node.Is<AttrNode>() ? "an attribute" : fmt::format("this {}", KindName(node.kind()));
}

Cause DataCause(const Constant& a, const Constant& b) {
  const std::string& x = a.data.bytes;
  const std::string& y = b.data.bytes;
  if (a.type != b.type || x.size() != y.size()) return {Cause::Kind::kValue, "some", "other"};
  const std::size_t at =
      (std::mismatch(x.begin(), x.end(), y.begin()).first - x.begin()) / (x.size() / a.size());
  return {Cause::Kind::kValue, Show(a.At(at)),
          fmt::format("{}, first at element {}", Show(b.At(at)), at)};
}

std::string Explain(const Cause& cause, const Node& lhs, const Node& rhs, std::string_view field) {
  switch (cause.kind) {
    case Cause::Kind::kNode:
      return ExplainNodes(lhs, rhs);
    case Cause::Kind::kValue:
      return ExplainValue(cause, lhs, rhs, field);
    case Cause::Kind::kMissing: {
      const bool on_left = cause.rhs.empty();
      const std::string what = lhs.Is<AttrNode>() ? "item"
                               : field == "shape" ? "dimension"
                                                  : FieldInWords(field);
      const bool has_owner = !lhs.Is<Block>() && !lhs.Is<ModuleNode>() && !lhs.Is<AttrNode>() &&
                             field != "stmts" && field != "functions";
      return fmt::format("only the {} has this {}{}: {}", on_left ? "left" : "right", what,
                         has_owner ? " of " + Called(on_left ? lhs : rhs) : "",
                         on_left ? cause.lhs : cause.rhs);
    }
    case Cause::Kind::kPairing:
      return ExplainPairing(cause, lhs, rhs);
    case Cause::Kind::kSharing:
      return fmt::format("{} is shared differently on the two sides", Show(lhs));
    case Cause::Kind::kRule:
      return fmt::format("the rule for {} rejects {}", KindName(lhs.kind()),
                         Versus(Show(lhs), Show(rhs)));
  }
  return {};
}

}  // namespace cinn_ir::detail
