// `@name(...)` properties, and attribute values.
#include <cinn_ir/escape.h>
#include <cinn_ir/stack.h>
#include <fmt/format.h>

#include <algorithm>

#include "literals.h"
#include "reader.h"

namespace cinn_ir::text {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

/// The length of the key that starts `text` and is followed by its colon; 0 if there is none.
std::size_t BareKeyLength(std::string_view text) {
  const std::size_t stop = text.find_first_of(" \t\r\n:,()[]{}\"");
  if (stop == std::string_view::npos) return 0;
  const std::size_t length = std::max(stop, IdentifierLength(text));
  const std::size_t colon = text.find_first_not_of(" \t", length);
  return colon != std::string_view::npos && text[colon] == ':' ? length : 0;
}

/// Whether the text after a comma starts the next entry, and does not go on with a value.
bool StartsEntry(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.starts_with('"') || text.starts_with("//") || BareKeyLength(text) > 0;
}

}  // namespace

void Reader::ReadProperties(FunctionRef<std::string_view(std::string_view)> read) {
  std::vector<std::string_view> seen;
  while (At('@') && continues()) {
    const std::uint32_t begin = here();
    lexer_.Next();
    Word& word = ReadWord("a property");
    word.is_pinned = true;
    const std::string_view name = word.text;
    const Span head = Since(begin);
    const std::string_view field = read(name);
    if (field.empty()) Fail(head, fmt::format("there is no property @{} here", Excerpt(name)));
    const std::string_view key = field == kNoField ? name : field;
    if (std::ranges::contains(seen, key)) Fail(head, fmt::format("this sets the {} twice", key));
    seen.push_back(key);
    Mark(field, begin);
  }
}

Name Reader::ReadNameArgument() {
  return InParentheses([&] {
    if (!At(kString)) return ReadWord("a name or a string").name;
    Name name = lexer_.Unquote();
    lexer_.Next();
    return name;
  });
}

std::size_t Reader::ReadChoice(std::span<const std::string_view> names) {
  return InParentheses([&] {
    const auto found = std::find(names.begin(), names.end(), lexer_.spelling());
    if (found == names.end()) Unexpected(fmt::format("one of {}", fmt::join(names, ", ")));
    lexer_.Next();
    return static_cast<std::size_t>(found - names.begin());
  });
}

AttrMap Reader::ReadAttrs() { return ReadMap<std::string>('(', ')'); }

AttrMap Reader::ReadAttrsProperty() {
  AttrMap attrs;
  ReadProperties([&](std::string_view name) -> std::string_view {
    if (name != "attrs") return {};
    attrs = ReadAttrs();
    return name;
  });
  return attrs;
}

template <class Key>
Map<Key> Reader::ReadMap(char open, char close) {
  const std::uint32_t begin = here();
  std::vector<MapEntry<Key>> entries;
  Delimited(open, close, [&] {
    const std::uint32_t entry = here();
    Key key;
    if constexpr (std::is_same_v<Key, Var>) {
      key = Downcast<Var>(ReadExpr({}));
    } else {
      key = ReadKey();
    }
    if (!At(':')) Unexpected("':'");
    lexer_.Next();
    Attr value = WithStack([&] { return ReadAttr(open == '('); });
    if (output_.notes != nullptr)
      Mark(words_.Get(std::string_view(kKeyMark + KeyStep(key, 0).name)).text, entry);
    entries.push_back({std::move(key), std::move(value)});
  });
  try {
    return Map<Key>(std::move(entries));
  } catch (const BuildError& error) {
    Fail(Since(begin), error.what());
  }
}

std::string Reader::ReadKey() {
  if (At(kString)) {
    std::string key = lexer_.Unquote();
    lexer_.Next();
    return key;
  }
  const std::string_view key = lexer_.From(here()).substr(0, BareKeyLength(lexer_.From(here())));
  if (key.empty()) Unexpected("a key and ':'");
  return std::string(TakeText(here(), key.size()));
}

/// In the outermost map, as CINN writes it, a bare value may be empty or hold commas.
Attr Reader::ReadAttr(bool outermost) {
  if (At(kString)) {
    Attr value = lexer_.Unquote();
    lexer_.Next();
    return value;
  }
  if (At('[')) {
    AttrList items;
    Delimited('[', ']', [&] {
      const std::uint32_t begin = here();
      items.push_back(WithStack([&] { return ReadAttr(false); }));
      Mark(kItemField, begin);
    });
    return items;
  }
  if (At('{')) return ReadMap<std::string>('{', '}');
  const std::string_view text = lexer_.From(here());
  if (text.starts_with("vars{") && Accept(kName)) return ReadMap<Var>('{', '}');
  if (text.starts_with("type(") && Accept(kName))
    return InParentheses([&] { return ReadType({}); });
  if (text.starts_with("expr(") && Accept(kName))
    return InParentheses([&] { return ReadExpr({}); });
  if (text.starts_with("object<")) Fail(token().span, "a user's object cannot be read from text");
  return ReadBareValue(outermost);
}

Attr Reader::ReadBareValue(bool outermost) {
  // From the colon on, since what looks like a comment may be part of the value.
  const std::uint32_t begin = outermost ? token().previous_end : here();
  std::string_view text = lexer_.From(begin);
  std::size_t end = 0;
  for (int depth = 0; end < text.size() && text[end] != '\n' && text[end] != '\r'; ++end) {
    const char c = text[end];
    if (c == '(' || c == '[' || c == '{') ++depth;
    if ((c == ')' || c == ']' || c == '}') && --depth < 0) break;
    if (c == ',' && depth == 0 && (!outermost || StartsEntry(text.substr(end + 1)))) break;
    if (c == ' ' && text.substr(end + 1).starts_with("//")) break;
  }
  text = text.substr(0, text.substr(0, end).find_last_not_of(kBlanks) + 1);
  if (text.empty() && !outermost) Unexpected("a value");
  const std::size_t indent = std::min(text.find_first_not_of(kBlanks), text.size());
  return ReadBareAttr(TakeText(begin + indent, text.size() - indent));
}

std::string_view Reader::TakeText(std::uint32_t begin, std::size_t length) {
  const std::string_view text = lexer_.From(begin).substr(0, length);
  for (std::string_view rest = text; !rest.empty();) {
    const auto at = static_cast<std::uint32_t>(begin + text.size() - rest.size());
    if (TakeCodePoint(rest).value_or(0) == 0)
      Fail({at, at + 1}, "this byte is not UTF-8 text; save the file as UTF-8");
  }
  lexer_.SkipTo(begin + length);
  return text;
}

}  // namespace cinn_ir::text
