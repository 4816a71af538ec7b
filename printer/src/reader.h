// The parser. Its parts are in read_*.cc, one for each part of the grammar.
#pragma once

#include <cinn_ir/enum_names.h>
#include <cinn_ir/pool_vector.h>
#include <cinn_ir/source.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lexer.h"
#include "words.h"

namespace cinn_ir::text {

/// Where a statement, a function or a declared buffer stands.
struct Anchor {
  const detail::Header* node;
  Span span;
};

/// Where one field stands, under the name that a path gives it. A list's items repeat the name.
struct Note {
  std::string_view field;
  Span span;
};

/// For text that is not to be noted.
inline constexpr std::string_view kNoField = "-";
/// For an item of a list that is itself an item or a value.
inline constexpr std::string_view kItemField = "[]";
/// Precedes a map's key, to keep it apart from the names of fields.
inline constexpr char kKeyMark = ':';

/// Moves the items out.
template <class T>
List<T> TakeList(PoolVector<T>& items) {
  return {std::make_move_iterator(items.data()), items.size()};
}
inline Body TakeBody(PoolVector<Stmt>& stmts) { return Make(Block{TakeList(stmts)}); }

/// What a text holds at its top level.
struct Items {
  std::vector<LoweredFunc> functions;
  std::vector<Module> modules;
  PoolVector<Stmt> stmts;
  Node other;
};

class Reader {
 public:
  struct Output {
    std::vector<Anchor>* anchors = nullptr;
    /// If given, only the first construct is read, and not its body.
    std::vector<Note>* notes = nullptr;
    const Source::Exchange* exchange = nullptr;
  };

  Reader(const SourceText& source, Span part, Sharing sharing, Output output);

  Items ReadItems();
  /// Reads one construct for the sake of its notes. They point into this reader.
  void ReadNotes(Kind kind);

 private:
  struct Operand {
    Expr expr;
    Span span;
    Span outer;  ///< With its parentheses.
  };
  struct PendingOp {
    std::optional<Kind> kind;  ///< Nothing for an open parenthesis.
    int precedence;
    std::uint32_t begin;
    Type type = {};  ///< Of a cast.
  };
  struct AxisText {
    Word* word;
    std::optional<Type> type;
    AxisKind kind = AxisKind::kUnstated;
    VarInfo info = {};
  };
  /// What a dump leaves undeclared, gathered while its function or its statements are read.
  struct Implied {
    bool declares = false;  ///< Whether undeclared tensors become temporaries.
    bool links_inits = false;
    std::vector<Buffer> buffers = {};
    PoolVector<Stmt> views = {};
    /// For each X with an `X__reduce_init`, the tensor that its reduction accumulates in.
    boost::unordered_flat_map<Word*, Word*> accumulators = {};
    bool misread = false;
    /// The temporaries by their first store. That order, unlike the one of first mention, is the
    /// same if operands swap or regions differ.
    std::vector<Buffer> written = {};
    boost::unordered_flat_set<const detail::Header*> unwritten = {};
  };
  struct PendingTrade {
    std::size_t index;
    std::size_t first_anchor;
    std::size_t last_anchor;
  };
  struct Recent {
    std::uint64_t hash = 0;
    Expr expr;
  };
  /// Thrown when the notes are complete.
  struct HeaderEnd {};

  // Tokens.
  const Token& token() const { return lexer_.token(); }
  std::uint32_t here() const { return token().span.begin; }
  Span Since(std::uint32_t begin) const { return {begin, std::max(begin, token().previous_end)}; }
  /// Whether the token belongs to the statement so far.
  bool continues() const { return brackets_ > 0 || !token().starts_line; }
  bool At(std::uint8_t kind) const { return token().kind == kind; }
  static bool IsWord(const Token& token, std::string_view word) {
    return token.kind == kName && !token.quoted && token.word->text == word;
  }
  bool AtWord(std::string_view word) const { return IsWord(token(), word); }
  bool Accept(std::uint8_t kind) {
    if (!At(kind)) return false;
    lexer_.Next();
    return true;
  }
  bool AcceptHere(std::uint8_t kind) { return continues() && Accept(kind); }
  bool AcceptWord(std::string_view word) { return AtWord(word) && Accept(kName); }
  void Expect(char kind) {
    if (!Accept(kind)) Unexpected(std::string{'\'', kind, '\''});
  }
  void Open(char bracket) {
    Expect(bracket);
    ++brackets_;
  }
  void Close(char bracket) {
    Expect(bracket);
    --brackets_;
  }
  /// Reads `open item, item, ... close`.
  template <class F>
  void Delimited(char open, char close, const F& item) {
    Open(open);
    if (!At(close)) {
      do {
        item();
      } while (Accept(','));
      if (!At(close)) Unexpected(std::string("',' or '") + close + '\'');
    }
    Close(close);
  }
  template <class F>
  auto InParentheses(const F& read) {
    Open('(');
    auto result = read();
    Close(')');
    return result;
  }
  Word& ReadWord(std::string_view what, std::string_view field = {});
  [[noreturn]] void Unexpected(std::string_view expected) const;
  [[noreturn]] void Fail(Span span, std::string_view message) const;

  // Places.
  void Mark(std::string_view field, Span span) const {
    if (output_.notes != nullptr) [[unlikely]] {
      if (!field.empty() && field != kNoField) output_.notes->push_back({field, span});
    }
  }
  void Mark(std::string_view field, std::uint32_t begin) const { Mark(field, Since(begin)); }
  template <class H>
  H Anchored(H node, std::uint32_t begin) const {
    if (output_.anchors != nullptr) output_.anchors->push_back({node.header(), Since(begin)});
    return node;
  }

  std::size_t anchor_count() const {
    return output_.anchors != nullptr ? output_.anchors->size() : 0;
  }
  /// Offers a light statement to the exchange. Its anchors are those from `first` up to `last`.
  void Trade(Stmt& stmt, std::size_t first, std::size_t last) const;
  void ForgetReadText() {
    constexpr std::uint32_t kStretch = 1 << 21;
    if (here() > forgotten_ + kStretch) source_.Forget({std::exchange(forgotten_, here()), here()});
  }

  // read_expr.cc
  Expr ReadExpr(std::string_view field);
  Optional<Expr> ReadBound(std::string_view field);
  List<Expr> ReadExprs(char open, char close, std::string_view field);
  bool AtLoneOperand() const;
  bool AtGroup();
  void ReadOperand();
  void ReadIndexing();
  Expr ReadOperators(std::string_view field);
  void ApplyOperators(std::size_t floor, int precedence);
  std::optional<Kind> OperatorAhead() const;
  Expr ReadPrimary();
  Expr ReadNamed();
  bool AtLiteral();
  Expr ReadLiteral(std::optional<Type> type);
  std::int64_t ReadInteger(std::string_view field);
  Expr Shared(Expr expr);

  // read_forms.cc
  Expr ReadForm();
  Expr ReadCall();
  Expr ReadFixed(std::string_view name);
  Expr ReadReduce();
  Expr ReadIntrinsic();
  Expr ReadPrimitive();
  Expr ReadConstant();
  Expr ReadFloatBits(Type type);
  Expr ReadTensorOperand();
  Expr ReadBufferOperand();

  // read_types.cc
  Type ReadType(std::string_view field = "type");
  std::size_t TemplateLength(std::uint32_t offset) const;
  bool AtFunctionalCast();
  bool AtNumberAfterParenthesis();
  bool AtCStyleCast();
  bool AtLet();

  // read_names.cc
  Var MakeVar(Word& word, Type type);
  Expr Resolve(Word& word);
  Tensor ResolveTensor(Word& word, Span use);
  Buffer ResolveBuffer(Word& word, Span use);
  void NoteStore(Word& word, const Tensor& tensor, const Expr& value);
  void NoteAccumulator(Word& word, const Expr& value);
  bool AtInlineEntity();
  Node ReadEntity();
  Tensor ReadTensorUse();
  Buffer ReadBufferUse();
  Buffer ReadBufferDeclaration(Word& word);
  Tensor ReadTensorDeclaration(Word& word);
  Shape ReadShape();
  VarInfo ReadVarInfo(VarInfo info = {});
  void ReadRange(VarInfo& info);
  AxisText ReadAxis();

  // read_attrs.cc
  /// Reads each `@name`. `read` takes its arguments and returns the field that they set, or
  /// nothing if it knows no such name.
  void ReadProperties(FunctionRef<std::string_view(std::string_view)> read);
  Name ReadNameArgument();
  template <class Enum>
  Enum ReadEnumArgument() {
    return static_cast<Enum>(ReadChoice(EnumNames<Enum>::kNames));
  }
  std::size_t ReadChoice(std::span<const std::string_view> names);
  AttrMap ReadAttrs();
  AttrMap ReadAttrsProperty();
  Attr ReadAttr(bool outermost);
  Attr ReadBareValue(bool outermost);
  template <class Key>
  Map<Key> ReadMap(char open, char close);
  std::string ReadKey();
  std::string_view TakeText(std::uint32_t begin, std::size_t length);

  // read_stmt.cc
  Stmt ReadStmt();
  const Stmt& AppendStmt(PoolVector<Stmt>& stmts);
  Stmt ReadCompound();
  int Deeper(Span head) const;
  Stmt ReadSimple();
  Stmt ReadAssignmentOrValue();
  std::uint64_t ReadStatements(PoolVector<Stmt>& stmts, bool is_function_body);
  std::uint64_t ReadBraced(PoolVector<Stmt>& stmts);
  void ReadUntilBrace(PoolVector<Stmt>& stmts, std::uint32_t open);
  void ExpectClosingBrace(std::uint32_t open);
  Body ReadBody();
  Stmt ReadLet();
  Stmt ReadDeclaration();
  Stmt ReadIf();
  Stmt ReadAlloc();
  bool AtLoop();
  void ReadLoopKind(For& loop);
  Stmt ReadLoop();

  // read_block.cc
  void ReadAnnotations(ScheduleBlock& block);
  Stmt ReadScheduleBlock(Ref<ScheduleBlock>* alone = nullptr);
  void ReadAxisLine(PoolVector<Axis>& axes, PoolVector<Expr>* values, std::size_t outside);
  List<BufferRange> ReadRegions(std::string_view field);

  // read_top.cc
  void ReadSequence(Items& items);
  void ReadExterns();
  void ReadItem(Items& items);
  Node ReadLoneNode();
  bool AtFunction();
  bool AtModule();
  bool AtWrapper();
  LoweredFunc ReadFunction();
  void ReadFunctionBody(FuncNode& func);
  List<Argument> ReadArguments();
  Argument ReadArgument();
  Module ReadModule();
  std::vector<Def<Buffer>> ReadBuffers();
  bool AtSection(std::string_view name);
  void ReadImplied(bool declares, FunctionRef<void()> read);

  const SourceText& source_;
  Span part_;
  Output output_;
  Words words_;
  Lexer lexer_;
  int brackets_ = 0;
  int angle_depth_ = -1;  // The value of `brackets_` at which `>` closes a list.
  int nesting_ = 0;
  int module_nesting_ = 0;
  std::uint32_t statement_begin_ = 0;
  std::uint32_t first_item_ = 0;  // Only there may an expression stand alone.
  std::optional<Type> declared_;  // The type of the Let whose value is being read.
  Implied implied_;
  std::vector<Operand> operands_;
  std::vector<PendingOp> operators_;
  std::vector<Expr> list_items_;
  std::vector<PendingTrade> pending_;
  std::uint32_t forgotten_ = part_.begin;
  std::vector<Recent> recent_;  // Expressions to share, by hash; empty for Sharing::kTree.
};

/// Reads a whole text. If `part` is given, it reads only that.
Node ReadProgram(const SourceText& source, std::optional<Span> part, Sharing sharing,
                 Reader::Output output);

}  // namespace cinn_ir::text
