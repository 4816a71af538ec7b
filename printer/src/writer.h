// The printer. Its parts are in write_*.cc, one for each part of the grammar.
#pragma once

#include <cinn_ir/attr_value.h>
#include <cinn_ir/func.h>
#include <cinn_ir/object.h>

#include <cstring>
#include <string>
#include <string_view>

#include "words.h"

namespace cinn_ir::text {

class Writer {
 public:
  enum class Style : std::uint8_t {
    kPlain,    ///< Gives up, with NeedsExterns, on a free name that would lose its type.
    kExterns,  ///< Declares the free names first.
    kBrief,    ///< One line, with names as they are and with deep or long parts left out.
  };
  struct NeedsExterns {};

  explicit Writer(Style style) : style_(style) {}
  std::string Run(const Node& root) &&;

 private:
  /// Where a name stands decides which words would be misread there.
  enum class Place : std::uint8_t { kAnywhere, kAfterKeyword };

  /// Makes room for `bytes`, and returns where they go.
  [[gnu::always_inline]] char* Room(std::size_t bytes) {
    if (out_.size() - size_ < bytes) [[unlikely]] {
      Grow(bytes);
    }
    return out_.data() + size_;
  }
  [[gnu::always_inline]] void Put(std::string_view text) {
    std::memcpy(Room(text.size()), text.data(), text.size());
    size_ += text.size();
  }
  [[gnu::always_inline]] void Put(char c) { Put(std::string_view(&c, 1)); }
  /// For text with `kPadded` readable bytes: a copy of fixed size needs no call and no branch.
  template <std::size_t kPadded>
  void PutPadded(std::string_view text) {
    if (text.size() > kPadded) return Put(text);
    std::memcpy(Room(kPadded), text.data(), kPadded);
    size_ += text.size();
  }
  void Grow(std::size_t more);
  void PutInteger(std::int64_t value);
  void NewLine();
  template <class Items, class F>
  void Join(const Items& items, const F& put) {
    constexpr std::size_t kMostBriefItems = 6;
    std::size_t count = 0;
    for (const auto& item : items) {
      if (count++ > 0) Put(", ");
      if (brief() && count > kMostBriefItems) return Put("...");
      put(item);
    }
  }
  bool brief() const { return style_ == Style::kBrief; }
  /// Runs `write` one level down, or leaves it out of a brief text that is deep or long enough.
  void Nested(FunctionRef<void()> write);

  // write_names.cc
  void PutWord(const Word& word, Place place) {
    // The text is that of a std::string, which has room for 15 characters and a null.
    if (word.is_identifier && (!word.is_reserved || place == Place::kAfterKeyword || brief()))
      return PutPadded<16>(word.text);
    PutQuoted(word);
  }
  void PutQuoted(const Word& word);
  void PutName(const Name& name, Place place) { PutWord(words_.Get(name), place); }
  void PutType(Type type);
  void UseVar(const Node& var) {
    Word& word = words_.Get(var.header()->Payload<VarNode>().name);
    word.var.entity.SameAs(var) ? PutWord(word, Place::kAnywhere) : UseOtherVar(word, var);
  }
  void UseTensor(const Tensor& tensor) {
    Word& word = words_.Get(tensor->name);
    const bool is_usual =
        word.tensor.entity.SameAs(tensor) && !word.indexes_var() && !word.is_reserved;
    is_usual ? PutWord(word, Place::kAnywhere) : UseOtherTensor(word, tensor);
  }
  void UseOtherVar(Word& word, const Node& var);
  void UseOtherTensor(Word& word, const Tensor& tensor);
  void UseBuffer(const Buffer& buffer, std::string_view prefix = "_");
  void Inline(const Node& entity);
  void Entity(const Node& entity);
  void Storage(Type type, const Shape& shape);
  void BufferProperties(const BufferNode& buffer);
  void Info(const VarInfo& info);
  void AxisHead(const Axis& axis, std::optional<Type> implied);
  void Define(const Node& entity, Indexable indexable = Indexable::kYes);
  void Externs(const Node& root);

  // write_expr.cc
  [[gnu::always_inline]] void Value(const Expr& expr, int least_precedence = 0) {
    expr.kind() == Kind::kVar ? UseVar(expr) : OtherValue(expr, least_precedence);
  }
  void OtherValue(const Expr& expr, int least_precedence);
  void NestedValue(const Expr& expr, int least_precedence);
  void Bound(const Expr& expr);
  void Values(char open, const List<Expr>& exprs, char close);
  void Form(std::string_view name, std::initializer_list<const Expr*> arguments,
            std::optional<std::int64_t> lanes = std::nullopt);
  void Infix(Kind kind, const BinaryOp& node, int least_precedence);
  void Prefix(char sign, const Expr& operand);
  void Digits(const Expr& literal);
  void Pointer(const Expr& pointer);
  void Property(std::string_view name, std::string_view argument);
  void NameProperty(std::string_view name, const Name& value);

  // write_attrs.cc
  void AttrsProperty(const AttrMap& attrs);
  void Entries(const AttrMap& map, bool outermost);
  void AttrText(const Attr& attr, bool outermost);

  // write_stmt.cc
  void Any(const Node& node);
  void Statement(const Stmt& stmt);
  void Statements(const List<Stmt>& stmts);
  void Braces(FunctionRef<void()> inside);
  void Braces(const List<Stmt>& stmts);
  template <class Loop>
  void LoopHead(const Loop& loop, std::string_view keyword, Type implied);
  void BlockText(const ScheduleBlock& block, const List<Expr>* values);
  void Axes(const List<Axis>& axes, const List<Expr>* values);
  void Regions(std::string_view keyword, const List<BufferRange>& regions);
  void Parameter(const Argument& arg);
  void ModuleItems(const ModuleNode& module);

  // One for each node but the binary operators.
#define CINN_IR_ROW(kind, Struct, Base) void Write(const Struct& node);
  CINN_IR_OTHER_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW

  Style style_;
  Words words_;
  std::string out_;
  std::size_t size_ = 0;
  int indent_ = 0;
  int nesting_ = 0;
  int module_nesting_ = 0;
  int brief_depth_ = 0;
  bool in_dump_ = false;
};

}  // namespace cinn_ir::text
