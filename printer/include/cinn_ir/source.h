#pragma once

#include <cinn_ir/function_ref.h>
#include <cinn_ir/node.h>
#include <cinn_ir/path.h>
#include <cinn_ir/source_text.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace cinn_ir {

enum class Sharing : std::uint8_t {
  kTree,     ///< Each expression in the text is a node of its own.
  kCompact,  ///< Repeated expressions may be one node. Only `match_sharing` can tell.
};

/// A parsed program that remembers where its parts stand in the text. Copies share it.
class Source {
 public:
  /// Throws ParseError.
  explicit Source(const SourceText& text, Sharing sharing = Sharing::kTree);
  /// Gives back its argument or an equal statement, which then takes its place. It must not give
  /// one statement twice.
  using Exchange = FunctionRef<Stmt(const Stmt&)>;
  /// Offers small statements to `exchange` as they are read, so that two texts can share them.
  Source(const SourceText& text, Sharing sharing, const Exchange& exchange);
  /// Parses one part of a text, such as a dump in a log.
  Source(const SourceText& text, Span part, Sharing sharing = Sharing::kTree);

  const SourceText& text() const;
  const Node& root() const;

  /// The text of what `path` leads to, or else of the nearest thing around it that has any.
  Span Locate(const Path& path) const;
  /// The function and the statements around what `path` leads to, outermost first.
  std::vector<Span> Enclosing(const Path& path) const;
  /// Whether `path` leads to a declaration that a dump only implies.
  bool IsImplied(const Path& path) const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace cinn_ir
