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

/// A quick test that spares most names in a dump the tables: `i`, `i0`, `var_12`.
bool MayBeReserved(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  if (text.size() < 2 || is_digit(text[1])) return false;
  const std::size_t last = text.rfind('_');
  return last == std::string_view::npos || last + 1 == text.size() || !is_digit(text[last + 1]) ||
         text.starts_with("pod_value_to_");
}

std::uint64_t HashOf(const Name& name) {
  return name.empty() ? detail::HashOfName({}) : name.hash();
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

Words::~Words() {
  for (Word* word : table_) Delete(word);
}

Word& Words::Find(const Name& name) {
  const auto found = table_.find(ByText{name.view(), HashOf(name)});
  return found != table_.end() ? **found : Add(name);
}

Word& Words::Add(Name name) {
  Word& word = *new (detail::PoolAllocate(sizeof(Word))) Word;
  word.name = std::move(name);
  word.text = word.name.view();
  word.hash = HashOf(word.name);
  word.is_identifier = !word.text.empty() && IdentifierLength(word.text) == word.text.size();
  if (MayBeReserved(word.text)) {
    word.type = Type::Builtin(word.text);
    word.is_reserved = word.type.has_value() || IsKeyword(word.text);
  }
  table_.insert(&word);
  if (young_.size() < kMostYoung) young_.push_back(&word);
  return word;
}

void Words::Delete(Word* word) {
  word->~Word();
  detail::PoolFree(word, sizeof(Word));
}

void Words::SweepNow(const Word* keep) {
  for (Word* word : young_) {
    const bool has_meaning = word->var.entity.defined() || word->tensor.entity.defined() ||
                             word->buffer.entity.defined();
    if (has_meaning || word->is_pinned || word->is_reserved || word == keep) continue;
    table_.erase(word);
    Delete(word);
  }
  young_.clear();
  recent_ = {};
  spelled_ = {};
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
