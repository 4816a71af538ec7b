#include <cinn_ir/ir_equal.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/report.h>

#include <algorithm>
#include <functional>
#include <sstream>

#include "roots.h"

namespace cinn_ir {
namespace {

bool IsImplied(const Program& program, const Difference::Side& side) {
  const Path path = side.path.ToPath();
  if (!path.empty() && path.back().is_missing()) return true;
  return program.source && program.source->IsImplied(program.FromRoot(path));
}

}  // namespace

Program::Program(const Source& text, Path path)
    : node(Follow(text.root(), path).back().node), source(text), prefix(std::move(path)) {}

// Unwrapped as the parser would leave it, so that paths into the node fit its text.
Program::Program(const Node& ir, const std::string& name) : node(detail::Unwrapped(ir)) {
  // A small DAG can have an enormous text, and a report must stay quick.
  constexpr std::uint32_t kHeaviestPrinted = 1 << 18;
  if (node.header()->weight > kHeaviestPrinted) return;
  try {
    source.emplace(SourceText(name, Print(node)));
  } catch (const Error&) {
    source.reset();  // It holds a user's object, or is nested too deep. Paths will have to do.
  }
}

Path Program::FromRoot(const Path& path) const {
  Path whole = prefix;
  whole.insert(whole.end(), path.begin(), path.end());
  return whole;
}

Section CompareSides(Program lhs, Program rhs, const CompareOptions& options,
                     decltype(&IrDiff) find) {
  Section section{.title = {}, .diff = find(lhs.node, rhs.node, options)};
  if (section.diff.empty()) return section;
  std::vector<Difference>& differences = section.diff.differences;
  const auto is_written = [&](const Difference& difference) {
    // Only these nodes hold, or are, implied declarations.
    const Node& node = difference.lhs.node;
    const bool may_be_implied =
        node.Is<FuncNode>() || node.Is<Block>() || node.Is<BufferNode>() || node.Is<TensorNode>();
    return !may_be_implied || !IsImplied(lhs, difference.lhs) || !IsImplied(rhs, difference.rhs);
  };
  if (std::any_of(differences.begin(), differences.end(), is_written))
    std::erase_if(differences, std::not_fn(is_written));
  section.status = Section::Status::kChanged;
  section.lhs = std::move(lhs);
  section.rhs = std::move(rhs);
  return section;
}

std::size_t Report::Count(Section::Status status) const {
  return std::count_if(sections.begin(), sections.end(),
                       [&](const Section& section) { return section.status == status; });
}

std::string DiffText(Program lhs, Program rhs, const CompareOptions& options) {
  std::ostringstream out;
  WriteText({.sections = {CompareSides(std::move(lhs), std::move(rhs), options)}}, out);
  return std::move(out).str();
}

void AssertIrEqual(const Node& a, const Node& b, const CompareOptions& options) {
  if (IrEqual(a, b, options)) return;
  throw MismatchError("the programs differ\n" + DiffText({a, "left"}, {b, "right"}, options));
}

}  // namespace cinn_ir
