// Reads a whole text, which is IR or else a log with dumps in it.
#include <cinn_ir/log_reader.h>
#include <cinn_ir/parser.h>
#include <fmt/core.h>

#include "reader.h"

namespace cinn_ir {
namespace text {
namespace {

template <class T>
void Append(std::vector<T>& to, const std::vector<T>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

Node Assemble(Items items) {
  if (items.other.defined()) return items.other;
  if (items.functions.size() + items.modules.size() > 1) {
    return Make(ModuleNode{.functions = std::move(items.functions),
                           .submodules = std::move(items.modules)});
  }
  if (!items.functions.empty()) return items.functions.front();
  if (!items.modules.empty()) return items.modules.front();
  Body block = TakeBody(items.stmts);
  if (block->stmts.size() != 1) return block;
  const auto* value = block->stmts.front().As<Evaluate>();
  return value != nullptr ? Node(value->value) : Node(block->stmts.front());
}

Items ReadLog(const SourceText& source, Sharing sharing, Reader::Output output) {
  const std::vector<LoggedDump> dumps = FindDumps(source.text());
  if (dumps.empty()) source.Fail({}, "this is a glog log with no IR dump in it");
  Items all;
  for (const LoggedDump& dump : dumps) {
    Items items = Reader(source, dump.span, sharing, output).ReadItems();
    Append(all.functions, items.functions);
    Append(all.modules, items.modules);
    if (!items.stmts.empty()) all.stmts.push_back(TakeBody(items.stmts));
    if (!all.stmts.empty() && !(all.functions.empty() && all.modules.empty())) {
      source.Fail(
          dump.span,
          "this log has both functions and bare statements; `cinn-ir passes` reads such logs");
    }
  }
  return all;
}

}  // namespace

Node ReadProgram(const SourceText& source, std::optional<Span> part, Sharing sharing,
                 Reader::Output output) {
  const Span whole = {0, static_cast<std::uint32_t>(source.text().size())};
  try {
    return Assemble(Reader(source, part.value_or(whole), sharing, output).ReadItems());
  } catch (const ParseError&) {
    // No glog prefix is valid IR, so a text that parses is never searched for one.
    if (part || !IsLog(source.text())) throw;
  }
  if (output.anchors != nullptr) output.anchors->clear();
  return Assemble(ReadLog(source, sharing, output));
}

}  // namespace text

namespace {

template <class H>
H Expecting(const Node& node) {
  if (H::Holds(node.kind())) return Downcast<H>(node);
  throw ParseError(fmt::format("<text>:1:1: expected {}, but the text holds a {}", H::kExpected,
                               KindName(node.kind())),
                   {1, 1});
}

}  // namespace

Node Parse(std::string_view text, std::string_view name) {
  return text::ReadProgram(SourceText::Copy(name, text), std::nullopt, Sharing::kTree, {});
}

Expr ParseExpr(std::string_view text) { return Expecting<Expr>(Parse(text)); }

Stmt ParseStmt(std::string_view text) {
  const Node node = Parse(text);
  return IsExpr(node.kind()) ? Make(Evaluate{Downcast<Expr>(node)}) : Expecting<Stmt>(node);
}

LoweredFunc ParseFunc(std::string_view text) { return Expecting<LoweredFunc>(Parse(text)); }

}  // namespace cinn_ir
