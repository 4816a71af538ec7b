// The printer's entry points and its output.
#include "writer.h"

#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/source_text.h>
#include <cinn_ir/stack.h>

#include <algorithm>
#include <charconv>
#include <ostream>

namespace cinn_ir {
namespace text {
namespace {

constexpr std::size_t kBriefLength = 120;

[[noreturn]] void ThrowTooLarge() {
  throw LimitError("the text of this program is larger than the limit of 2 GiB");
}

}  // namespace

std::string Writer::Run(const Node& root) && {
  // A node may be as short as `!`.
  if (!brief() && root.header()->weight > kMaxTextSize) ThrowTooLarge();
  constexpr std::size_t kUsualBytesPerNode = 12;
  constexpr std::size_t kMostAtFirst = 1 << 26;
  if (!brief()) Grow(std::min(root.header()->weight * kUsualBytesPerNode, kMostAtFirst));
  if (style_ == Style::kExterns) Externs(root);
  const auto* block = root.As<Block>();
  const auto* module = root.As<ModuleNode>();
  if (brief()) {
    Any(root);
  } else if (block != nullptr && !block->stmts.empty()) {
    Statement(block->stmts.front());
    for (std::size_t i = 1; i < block->stmts.size(); ++i) {
      NewLine();
      Statement(block->stmts[i]);
    }
  } else if (module != nullptr && module->name.empty() && module->target.empty() &&
             module->buffers.empty() && module->functions.size() + module->submodules.size() > 1) {
    ModuleItems(*module);
  } else if (IsStmt(root.kind())) {
    Statement(Downcast<Stmt>(root));
  } else {
    if (!IsExpr(root.kind()) && !root.Is<FuncNode>() && module == nullptr) Put("node ");
    Any(root);
  }
  if (size_ > kMaxTextSize) ThrowTooLarge();
  out_.resize(size_);
  return std::move(out_);
}

void Writer::Grow(std::size_t more) {
  // Some callers ask for a little more than they write.
  constexpr std::size_t kSlack = 1024;
  if (size_ + more > kMaxTextSize + kSlack) ThrowTooLarge();
  out_.resize(std::min(std::max(2 * size_, size_ + more + kSlack), kMaxTextSize + kSlack));
}

void Writer::PutInteger(std::int64_t value) {
  constexpr std::size_t kLongest = 20;
  char* const out = Room(kLongest);
  size_ += std::to_chars(out, out + kLongest, value).ptr - out;
}

void Writer::NewLine() {
  // Without a cap the text of a deep nest would grow with the square of its depth.
  constexpr int kMostLevels = 64;
  static const auto* const kLine =
      new std::string('\n' + std::string(std::size_t{2} * kMostLevels, ' '));
  PutPadded<32>(std::string_view(*kLine).substr(0, 1 + 2 * std::min(indent_, kMostLevels)));
}

void Writer::Nested(FunctionRef<void()> write) {
  constexpr int kMostBriefDepth = 5;
  if (brief() && (brief_depth_ == kMostBriefDepth || size_ > kBriefLength)) return Put("...");
  const detail::ScopedValue depth(brief_depth_, brief() ? brief_depth_ + 1 : 0);
  WithStack(write);
}

}  // namespace text

std::string Print(const Node& node) {
  using text::Writer;
  if (!node.defined()) detail::ThrowWrongKind(node, Node::kExpected);
  try {
    return Writer(Writer::Style::kPlain).Run(node);
  } catch (const Writer::NeedsExterns&) {
    return Writer(Writer::Style::kExterns).Run(node);
  }
}

std::string PrintBrief(const Node& node) {
  if (!node.defined()) return "nothing";
  return Excerpt(text::Writer(text::Writer::Style::kBrief).Run(node), text::kBriefLength);
}

std::ostream& operator<<(std::ostream& stream, const Node& node) {
  return stream << (node.defined() ? Print(node) : PrintBrief(node));
}

}  // namespace cinn_ir
