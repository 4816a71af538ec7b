// The reader's errors, and the reading of a whole text.
#include "reader.h"

#include <cinn_ir/log_reader.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/traverse.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>

namespace cinn_ir {
namespace text {
namespace {

/// Whether a message that ends with `part` would be as long as glog allows, given that a prefix
/// and some words precede the IR.
bool EndsAtGlogLimit(std::string_view text, Span part) {
  constexpr std::size_t kLongestLead = 300;
  const std::size_t line_start =
      part.begin == 0 ? 0 : text.find_last_of("\r\n", part.begin - 1) + 1;
  const std::string_view message = text.substr(line_start, part.end - line_start);
  const std::size_t size =
      message.size() - (message.find('\n') == std::string_view::npos
                            ? 0
                            : std::count(message.begin(), message.end(), '\r'));
  return size + kLongestLead >= kGlogMessageLimit && size <= kGlogMessageLimit + 2;
}

template <class T>
void Append(std::vector<T>& to, const std::vector<T>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

/// Points the anchors of `from`, and of the statements in it, at their counterparts in `to`.
void MoveAnchors(const Node& from, const Node& to, std::span<Anchor> anchors) {
  for (Anchor& anchor : anchors) {
    if (anchor.node == from.header()) anchor.node = to.header();
  }
  if (from.Is<Store>()) return;
  boost::container::small_vector<const Node*, 8> children;
  const auto holds_statements = [](const Node& child) {
    return IsStmt(child.kind()) || child.Is<ScheduleBlock>();
  };
  ForEachChild(to, [&](const Node& child, Role /*role*/) {
    if (holds_statements(child)) children.push_back(&child);
  });
  std::size_t next = 0;
  ForEachChild(from, [&](const Node& child, Role /*role*/) {
    if (holds_statements(child)) MoveAnchors(child, *children.at(next++), anchors);
  });
}

Node Assemble(Items items) {
  if (items.other.defined()) return items.other;
  if (items.functions.size() + items.modules.size() > 1) {
    return Make(ModuleNode{.functions = std::move(items.functions),
                           .submodules = std::move(items.modules)});
  }
  if (!items.functions.empty()) return items.functions.front();
  if (!items.modules.empty()) return items.modules.front();
  Body block(std::move(items.stmts));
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
    if (!items.stmts.empty()) all.stmts.push_back(Body(std::move(items.stmts)));
    if (!all.stmts.empty() && !(all.functions.empty() && all.modules.empty())) {
      source.Fail(
          dump.span,
          "this log has both functions and bare statements; `cinn-ir passes` reads such logs");
    }
  }
  return all;
}

}  // namespace

Reader::Reader(const SourceText& source, Span part, Sharing sharing, Output output)
    : source_(source), part_(part), output_(output), lexer_(source, part, words_) {
  constexpr std::size_t kMostRecent = 1 << 12;
  if (sharing == Sharing::kCompact)
    recent_.resize(std::min(std::bit_floor(std::size_t{part.end - part.begin} / 64), kMostRecent));
}

void Reader::Trade(Stmt& stmt, std::size_t first, std::size_t last) const {
  if (output_.exchange == nullptr || stmt.header()->heavy()) return;
  Stmt equal = (*output_.exchange)(stmt);
  if (equal.SameAs(stmt)) return;
  MoveAnchors(stmt, equal, std::span(*output_.anchors).subspan(first, last - first));
  stmt = std::move(equal);
}

Word& Reader::ReadWord(std::string_view what, std::string_view field) {
  if (!At(kName)) Unexpected(what);
  Word& word = *token().word;
  Mark(field, token().span);
  lexer_.Next();
  return word;
}

void Reader::Unexpected(std::string_view expected) const {
  const Span gap = {token().previous_end, token().previous_end};
  if (At(kEnd)) Fail(gap, fmt::format("expected {}, but the text ends here", expected));
  if (!continues() && here() != statement_begin_ && !At(kInvalid)) {
    Fail(gap, fmt::format("expected {}, but the line ends here", expected));
  }
  Fail(token().span, fmt::format("expected {}, but found {}", expected, lexer_.Describe()));
}

void Reader::Fail(Span span, std::string_view message) const {
  const std::string_view rest = lexer_.From(std::min(span.end, part_.end));
  const bool on_last_line =
      rest.find_first_not_of(" \t\r\n", rest.find_first_of("\r\n")) == std::string_view::npos;
  if (on_last_line && EndsAtGlogLimit(source_.text(), part_)) {
    source_.Fail(span,
                 fmt::format("{}; the dump is cut off, because glog cuts a message at 30,000 bytes",
                             message));
  }
  source_.Fail(
      span, At(kEnd) && span.begin == span.end && span.begin > part_.begin && here() != first_item_
                ? fmt::format("{}; is it cut off?", message)
                : std::string(message));
}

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
