// Types, and telling them from values: `a*(x)` multiplies, but `float4*(x)` casts.
#include <algorithm>
#include <cctype>

#include "reader.h"

namespace cinn_ir::text {
namespace {

bool IsSizeWord(std::string_view word) {
  return word == "unsigned" || word == "signed" || word == "long" || word == "short";
}

/// Such as `cinn_buffer_t`, `ns::T` or CUDA's `half4`.
bool LooksLikeType(std::string_view name) {
  if (name.ends_with("_t") || name.contains("::")) return true;
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  constexpr std::string_view kVectors[] = {"float", "double", "half",    "bfloat", "int",
                                           "uint",  "char",   "uchar",   "short",  "ushort",
                                           "long",  "ulong",  "longlong"};
  return name == "char" || name == "half" ||
         (stem != name &&
          std::find(std::begin(kVectors), std::end(kVectors), stem) != std::end(kVectors));
}

}  // namespace

/// The length of the `<...>` at `offset`; 0 if there is none.
std::size_t Reader::TemplateLength(std::uint32_t offset) const {
  constexpr std::size_t kLongest = 256;
  const std::string_view text = lexer_.From(offset).substr(0, kLongest);
  if (!text.starts_with('<')) return 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '<') ++depth;
    if (c == '>' && --depth == 0) return i + 1;
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && !std::string_view("<>_:, ").contains(c))
      break;
  }
  return 0;
}

Type Reader::ReadType(std::string_view field) {
  const std::uint32_t begin = here();
  const bool is_const = AcceptWord("const");
  if (!At(kName)) Unexpected("a type");
  const Token first = token();
  const std::size_t arguments = first.quoted ? 0 : TemplateLength(first.span.end);
  const std::string_view suffix = lexer_.From(first.span.end).substr(0, arguments);
  lexer_.SkipTo(first.span.end + arguments);
  Type type;
  if (first.word->type && !first.quoted) {
    type = *first.word->type;
    if (arguments > 0) {
      // CINN writes a vector as float32<4>.
      lexer_.SkipTo(first.span.end + 1);
      type = type.WithLanes(ReadInteger({}));
      Expect('>');
    }
  } else {
    std::string name(first.word->text);
    std::remove_copy(suffix.begin(), suffix.end(), std::back_inserter(name), ' ');
    for (bool more = !first.quoted && IsSizeWord(name); more && At(kName) && continues();) {
      more = IsSizeWord(lexer_.spelling());
      if (!more && !AtWord("int") && !AtWord("char") && !AtWord("double")) break;
      name.append(" ").append(ReadWord("a type").text);
    }
    type = Type::Named(name);
  }
  while (AcceptHere('*')) type = type.Pointer();
  Mark(field, begin);
  return type.WithConst(is_const);
}

bool Reader::AtFunctionalCast() {
  const Token start = token();
  if (AtWord("const")) return lexer_.Peek().kind == kName;
  if (start.quoted) return false;
  const Word& word = *start.word;
  const std::size_t arguments = word.is_reserved && !word.type ? 0 : TemplateLength(start.span.end);
  lexer_.SkipTo(start.span.end + arguments);
  int stars = 0;
  while (At('*') && (token().attached() || word.type)) {
    ++stars;
    lexer_.Next();
  }
  bool is_cast = At('(') && continues();
  if (is_cast && !word.type) {
    const bool is_value = word.var.entity.defined() || word.is_reserved;
    const bool hinted = LooksLikeType(word.text) || IsWord(lexer_.Peek(), "get_addr") ||
                        (declared_ && declared_->name() == word.text);
    is_cast = arguments > 0
                  ? stars > 0 || (!is_value && hinted)
                  : stars > 1 || (stars == 1 && !is_value && token().attached() && hinted);
  }
  lexer_.Rewind(start);
  return is_cast;
}

/// `(T)1.0f` can only be a cast, whatever T is.
bool Reader::AtNumberAfterParenthesis() {
  const Token next = lexer_.Peek();
  return next.kind == kNumber && next.attached();
}

bool Reader::AtCStyleCast() {
  const Token start = token();
  lexer_.Next();
  const bool is_const = AcceptWord("const");
  bool is_cast = false;
  if (At(kName)) {
    const bool builtin = !token().quoted && token().word->type.has_value();
    lexer_.SkipTo(token().span.end + TemplateLength(token().span.end));
    bool pointer = false;
    while (Accept('*')) pointer = true;
    is_cast = At(')') && (is_const || builtin || pointer || AtNumberAfterParenthesis());
  }
  lexer_.Rewind(start);
  return is_cast;
}

bool Reader::AtLet() {
  if (!At(kName)) return false;
  const Token start = token();
  const bool is_const = AcceptWord("const");
  bool is_let = false;
  if (At(kName)) {
    const bool is_type = is_const || (!token().quoted && token().word->type.has_value());
    lexer_.SkipTo(token().span.end + TemplateLength(token().span.end));
    const bool starred = At('*');
    const bool star_attached = starred && token().attached();
    while (AcceptHere('*')) {
    }
    if (At(kName) && continues()) {
      const Token after = lexer_.Peek();
      const bool assigned = after.kind == '=' || after.kind == '@';
      // Without a value, `T* p` declares, while `a * b`, `a*b` and `a and b` compute.
      const bool computes = starred ? !star_attached || token().attached()
                                    : token().attached() || AtWord("and") || AtWord("or");
      is_let = is_type || assigned || !computes;
    }
  }
  lexer_.Rewind(start);
  return is_let;
}

}  // namespace cinn_ir::text
