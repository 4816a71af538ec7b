// What the reader's parts share: its errors, and its trade of statements.
#include "reader.h"

#include <cinn_ir/log_reader.h>
#include <cinn_ir/traverse.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>

namespace cinn_ir::text {
namespace {

/// Whether a message that ends with `part` would be as long as glog allows, given that a prefix
/// and some words precede the IR.
bool EndsAtGlogLimit(std::string_view text, Span part) {
  constexpr std::size_t kLongestLead = 300;
  const std::size_t line_start =
      part.begin == 0 ? 0 : text.find_last_of("\r\n", part.begin - 1) + 1;
  const std::string_view message = text.substr(line_start, part.end - line_start);
  const std::size_t size =
      message.size() -
      (!message.contains('\n') ? 0 : std::count(message.begin(), message.end(), '\r'));
  return size + kLongestLead >= kGlogMessageLimit && size <= kGlogMessageLimit + 2;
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

}  // namespace cinn_ir::text
