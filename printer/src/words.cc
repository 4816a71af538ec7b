#include "words.h"

#include <cinn_ir/enum_names.h>
#include <cinn_ir/escape.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

namespace cinn_ir::text {
namespace {

bool IsKeyword(std::string_view text) {
  static const auto* const kKeywords =
      new boost::unordered_flat_set<std::string_view>{"function",
                                                      "Module",
                                                      "Expr",
                                                      "extern",
                                                      "node",
                                                      "buffer",
                                                      "tensor",
                                                      "if",
                                                      "else",
                                                      "for",
                                                      "poly_for",
                                                      "ScheduleBlock",
                                                      "Schedule",
                                                      "alloc",
                                                      "free",
                                                      "read_buffers",
                                                      "write_buffers",
                                                      "attrs",
                                                      "setup",
                                                      "cleanup",
                                                      "const",
                                                      "unsigned",
                                                      "signed",
                                                      "long",
                                                      "short",
                                                      "true",
                                                      "false",
                                                      "inf",
                                                      "nan",
                                                      "inff",
                                                      "nanf",
                                                      "undefined",
                                                      "and",
                                                      "or",
                                                      "min",
                                                      "max",
                                                      "cinn_min",
                                                      "cinn_max",
                                                      "floordiv",
                                                      "floormod",
                                                      "FracOp",
                                                      "select",
                                                      "Ramp",
                                                      "Broadcast",
                                                      "Sum",
                                                      "Product",
                                                      "Reduce",
                                                      "Primitive",
                                                      "Constant",
                                                      "Tensor",
                                                      "_Buffer_",
                                                      "cast",
                                                      "spatial",
                                                      "reduce",
                                                      "__int_as_float",
                                                      "__longlong_as_double",
                                                      "cinn::common::raw_uint16_to_float16",
                                                      "cinn::common::raw_uint16_to_bfloat16"};
  return kKeywords->contains(text) || EnumFromName<ForKind>(text) ||
         EnumFromName<IntrinsicKind>(text) || text.starts_with("pod_value_to_");
}

/// Letters of any script, but no space, quote or operator that only looks like the ASCII one.
bool IsLetter(char32_t c) {
  constexpr std::pair<char32_t, char32_t> kOthers[] = {
      {0, 0xbf},        {0xd7, 0xd7},     {0xf7, 0xf7},     {0x1680, 0x1680},
      {0x2000, 0x2bff}, {0x3000, 0x303f}, {0xfe00, 0xff65}, {0xfff0, 0xffff}};
  return std::none_of(std::begin(kOthers), std::end(kOthers),
                      [&](const auto& range) { return c >= range.first && c <= range.second; });
}

bool StartsName(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

}  // namespace

std::size_t IdentifierLength(std::string_view text) {
  std::string_view rest = text;
  while (!rest.empty()) {
    const char c = rest[0];
    const bool inside = rest.size() < text.size();
    if (StartsName(c) || (inside && ((c >= '0' && c <= '9') || c == '.'))) {
      rest.remove_prefix(1);
    } else if (inside && rest.starts_with("::") && rest.size() > 2 && StartsName(rest[2])) {
      rest.remove_prefix(3);
    } else if (std::string_view after = rest;
               (c & 0x80) != 0 && IsLetter(TakeCodePoint(after).value_or(0))) {
      rest = after;
    } else {
      break;
    }
  }
  return text.size() - rest.size();
}

Word& Words::Add(std::string_view text) {
  Word& word = words_.emplace_back();
  word.name = text;
  word.text = word.name.view();
  word.is_identifier = !text.empty() && IdentifierLength(text) == text.size();
  word.type = Type::Builtin(text);
  word.is_reserved = word.type.has_value() || IsKeyword(text);
  by_text_.emplace(word.text, &word);
  return word;
}

void Words::Set(Word::Meaning& meaning, Word::Meaning value) {
  trail_.emplace_back(&meaning, std::exchange(meaning, std::move(value)));
}

void Words::Define(Word& word, const Node& entity, Indexable indexable) {
  if (const auto* var = entity.As<VarNode>()) {
    const bool indexed = indexable == Indexable::kYes && !var->type.WithConst(false).is_plain();
    Set(word.var, {entity, indexed ? ++order_ : 0});
  } else if (entity.Is<TensorNode>()) {
    Set(word.tensor, {entity, ++order_});
  } else {
    Set(word.buffer, {entity, ++order_});
    Set(word.tensor, {Tensor(Downcast<Buffer>(entity)), order_});
  }
}

void Words::PopTo(std::size_t depth) {
  for (; trail_.size() > depth; trail_.pop_back())
    *trail_.back().first = std::move(trail_.back().second);
}

void Words::DefineForFunction(Word& word, const Node& entity, bool is_free) {
  const auto set = [&](Word::Meaning& meaning, const Node& value) {
    if (meaning.entity.defined()) return;
    meaning = {value, is_free ? 0U : 1U};
    for_function_.push_back(&meaning);
  };
  if (entity.Is<BufferNode>()) set(word.buffer, entity);
  set(word.tensor, entity.Is<BufferNode>() ? Tensor(Downcast<Buffer>(entity)) : entity);
}

void Words::EndFunction() {
  for (Word::Meaning* meaning : for_function_) *meaning = {};
  for_function_.clear();
}

Buffer UndeclaredBuffer(const Name& name) { return Make(BufferNode{name}); }

Type ImpliedType(const Expr& begin, const Expr& end) {
  if (!begin.defined() && !end.defined()) return kInt32;
  return CommonType((begin.defined() ? begin : end).type(), (end.defined() ? end : begin).type())
      .value_or(kUnknownType);
}

}  // namespace cinn_ir::text
