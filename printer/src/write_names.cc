// Names, types and declarations. A use is its bare name wherever that reads back as the same
// entity, and else its whole declaration in parentheses.
#include <cinn_ir/enum_names.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/substitute.h>

#include <algorithm>
#include <cctype>

#include "writer.h"

namespace cinn_ir::text {
namespace {

/// Whether `text` is empty or one `<...>` that the parser reads back unchanged.
bool IsTemplateSuffix(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    depth += c == '<' ? 1 : c == '>' ? -1 : 0;
    const bool allowed =
        std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("<>_:,").contains(c);
    if (!allowed || (depth == 0) != (i + 1 == text.size()) || depth < 0) return false;
  }
  return text.size() <= kLongest && (text.empty() || text[0] == '<');
}

/// `(buffer and x)` would read as a conjunction.
bool IsOperatorWord(const Name& name) { return name.view() == "and" || name.view() == "or"; }

bool IsUndeclared(const Buffer& buffer) { return buffer.SameAs(UndeclaredBuffer(buffer->name)); }

}  // namespace

void Writer::PutQuoted(const Word& word) { Put(Quote(word.text, '`')); }

void Writer::PutType(Type type) {
  if (!type.is_named()) return Put(type.ToString());
  if (type.is_const()) Put("const ");
  const std::string_view name = type.name();
  const std::size_t stem = IdentifierLength(name);
  const bool bare = stem > 0 && !words_.Get(name.substr(0, stem)).is_reserved &&
                    IsTemplateSuffix(name.substr(stem));
  Put(bare ? std::string(name) : Quote(name, '`'));
  Put(std::string(type.pointers(), '*'));
}

void Writer::Define(const Node& entity, Indexable indexable) {
  words_.Define(words_.Get(NameOf(entity)), entity, indexable);
}

void Writer::Inline(const Node& entity) {
  if (style_ == Style::kPlain) throw NeedsExterns{};
  Put('(');
  Nested([&] { Entity(entity); });
  Put(')');
}

void Writer::UseOtherVar(Word& word, const Node& var) {
  const VarNode& fields = *var.As<VarNode>();
  const auto reads_as_free = [&] {
    return fields.type == kUnknownType && !word.var.entity.defined() &&
           !word.tensor.entity.defined() && !words_.BufferWord(word).buffer.entity.defined();
  };
  if (brief() || reads_as_free()) return PutWord(word, Place::kAnywhere);
  Inline(var);
}

void Writer::UseOtherTensor(Word& word, const Tensor& tensor) {
  const auto reads_as_free = [&] {
    if (in_dump_ || word.tensor.entity.defined() || word.text.ends_with(kInitSuffix)) return false;
    return tensor.is_own_view() && IsUndeclared(tensor->buffer);
  };
  if (brief() || (!word.indexes_var() && (word.tensor.entity.SameAs(tensor) || reads_as_free()))) {
    const bool is_loop_head =
        word.is_reserved && (word.text == "vectorize" || word.text == "thread_bind");
    return PutWord(word, is_loop_head ? Place::kAnywhere : Place::kAfterKeyword);
  }
  Inline(tensor.is_own_view() ? Node(tensor->buffer) : Node(tensor));
}

void Writer::UseBuffer(const Buffer& buffer, std::string_view prefix) {
  Word& own = words_.Get(buffer->name);
  Word& word = words_.Get(std::string_view(std::string(prefix).append(own.text)));
  const bool reads_as_free = !in_dump_ && !own.buffer.entity.defined() &&
                             !own.tensor.entity.defined() && IsUndeclared(buffer);
  if (brief() ||
      (&words_.BufferWord(word) == &own && (own.buffer.entity.SameAs(buffer) || reads_as_free))) {
    return PutWord(word, Place::kAfterKeyword);
  }
  Inline(buffer);
}

void Writer::Storage(Type type, const Shape& shape) {
  if (type == kUnknownType && !shape) return;
  Put(": ");
  PutType(type);
  if (shape) Values('[', *shape, ']');
}

void Writer::BufferProperties(const BufferNode& buffer) {
  if (buffer.scope.view() == "shared" || buffer.scope.view() == "local") {
    Put(" @");
    Put(buffer.scope.view());
  } else {
    NameProperty("scope", buffer.scope);
  }
  if (!buffer.strides.empty()) {
    Put(" @strides");
    Values('(', buffer.strides, ')');
  }
  if (buffer.offset.defined()) Form(" @offset", {&buffer.offset});
  if (buffer.offset_factor != 0) Property("offset_factor", std::to_string(buffer.offset_factor));
  if (buffer.alignment != 0) Property("alignment", std::to_string(buffer.alignment));
  if (buffer.memory_type != MemoryType::kAuto)
    Property("memory_type", EnumName(buffer.memory_type));
  NameProperty("target", buffer.target);
}

void Writer::Write(const BufferNode& node) {
  Put("buffer ");
  PutName(node.name, IsOperatorWord(node.name) ? Place::kAnywhere : Place::kAfterKeyword);
  Storage(node.type, node.shape);
  BufferProperties(node);
}

void Writer::Write(const TensorNode& node) {
  Put("tensor ");
  PutName(node.name, IsOperatorWord(node.name) ? Place::kAnywhere : Place::kAfterKeyword);
  Storage(node.type, node.shape);
  Put(" on ");
  UseBuffer(node.buffer, node.buffer->name.view().starts_with('_') ? "_" : "");
}

void Writer::Write(const VarNode& node) { UseVar(Node::Share(detail::HeaderOf(node))); }

void Writer::Entity(const Node& entity) {
  const auto* var = entity.As<VarNode>();
  if (var == nullptr) return Any(entity);
  PutName(var->name, Place::kAnywhere);
  Put(": ");
  PutType(var->type);
}

void Writer::Info(const VarInfo& info) {
  if (info.begin.defined() || info.end.defined()) Form(" @range", {&info.begin, &info.end});
  NameProperty("tag", info.tag);
}

/// The type is left out if it is `implied`.
void Writer::AxisHead(const Axis& axis, std::optional<Type> implied) {
  const bool typed = axis.var.type() != implied;
  PutName(axis.var->name, Place::kAnywhere);
  if (typed || axis.kind != AxisKind::kUnstated) Put(':');
  if (typed) {
    Put(' ');
    PutType(axis.var.type());
  }
  if (axis.kind == AxisKind::kUnstated) return Info(axis.info);
  Put(' ');
  Put(EnumName(axis.kind));
  if (axis.info.begin.defined() || axis.info.end.defined())
    Form("", {&axis.info.begin, &axis.info.end});
  NameProperty("tag", axis.info.tag);
}

void Writer::Externs(const Node& root) {
  std::vector<Node> names = FreeNames(root);
  // Variables, buffers, tensors: each can use those before it.
  std::stable_sort(names.begin(), names.end(),
                   [](const Node& a, const Node& b) { return a.kind() < b.kind(); });
  for (const Node& entity : names) {
    const Word& word = words_.Get(NameOf(entity));
    if (entity.SameAs(root) && !entity.Is<VarNode>()) continue;
    if ((entity.Is<VarNode>() ? word.var : word.tensor).entity.defined()) continue;
    Put("extern ");
    Entity(entity);
    Define(entity);
    NewLine();
  }
}

}  // namespace cinn_ir::text
