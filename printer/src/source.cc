// A parse keeps only where each statement stands. The places of the fields inside one are found by
// reading that statement again, so a large file pays for them only where a report points.
#include <cinn_ir/source.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "reader.h"

namespace cinn_ir {
namespace {

using text::Anchor;
using text::Note;

bool Contains(Span outer, Span inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

/// The places of one construct's fields, as a tree.
class NoteTree {
 public:
  NoteTree(const SourceText& text, const Anchor& anchor)
      : reader_(text, anchor.span, Sharing::kTree, {nullptr, &notes_}), anchor_(anchor) {
    reader_.ReadNotes(anchor.node->kind);
    // Of two notes on the same text, the later one is the outer.
    std::reverse(notes_.begin(), notes_.end());
    std::stable_sort(notes_.begin(), notes_.end(), [](const Note& a, const Note& b) {
      return std::pair(a.span.begin, b.span.end) < std::pair(b.span.begin, a.span.end);
    });
    after_.resize(notes_.size());
    for (std::size_t i = notes_.size(); i-- > 0;) {
      after_[i] = i + 1;
      while (after_[i] < notes_.size() && Contains(notes_[i].span, notes_[after_[i]].span))
        after_[i] = after_[after_[i]];
    }
  }

  bool IsOf(const Anchor& anchor) const {
    return anchor.node == anchor_.node && anchor.span == anchor_.span;
  }

  /// A step with no text of its own, such as to a default or into a wrapper, is passed over.
  Span Find(const Path& path, std::size_t step) const {
    Span span = anchor_.span;
    std::size_t first = 0;
    std::size_t last = notes_.size();
    for (; step < path.size() && !path[step].is_missing(); ++step) {
      std::string field = path[step].name;
      std::size_t index = 0;
      if (path[step].kind == PathStep::Kind::kKey) {
        field.insert(field.begin(), text::kKeyMark);
      } else if (path[step].kind == PathStep::Kind::kIndex) {
        field = text::kItemField;
        index = path[step].index;
      } else if (step + 1 < path.size() && field != "attrs") {
        if (path[step + 1].kind == PathStep::Kind::kMissingIndex) break;
        if (path[step + 1].kind == PathStep::Kind::kIndex) index = path[++step].index;
      }
      std::size_t child = first;
      while (child < last && (notes_[child].field != field || index-- > 0)) child = after_[child];
      if (child >= last) continue;
      span = notes_[child].span;
      first = child + 1;
      last = after_[child];
    }
    return span;
  }

 private:
  std::vector<Note> notes_;
  text::Reader reader_;
  Anchor anchor_;
  std::vector<std::size_t> after_;  // For each note, the first one that is not inside it.
};

}  // namespace

struct Source::Data {
  Data(const SourceText& source, std::optional<Span> part, Sharing sharing,
       const Exchange* exchange = nullptr)
      : text(source),
        whole(part.value_or(Span{0, static_cast<std::uint32_t>(source.text().size())})) {
    // Growing a large vector would hold two copies of it. Room that is not used costs nothing.
    constexpr std::size_t kBytesPerStatement = 64;
    anchors.reserve(std::min<std::size_t>((whole.end - whole.begin) / kBytesPerStatement, 1 << 23));
    root = text::ReadProgram(text, part, sharing, {&anchors, nullptr, exchange});
  }

  /// An anchor of `node` inside `within`.
  const Anchor* Find(const detail::Header* node, Span within) const {
    const auto key = [](const Anchor& anchor) {
      return std::pair(std::bit_cast<std::uintptr_t>(anchor.node), anchor.span.begin);
    };
    const auto before = [&](const Anchor& a, const Anchor& b) { return key(a) < key(b); };
    // A few searches cost less than a sort, and most reports need only a few.
    constexpr std::size_t kMostSearches = 32;
    if (searched < kMostSearches * anchors.size()) {
      // Backwards, because what encloses most of `within` ends last.
      auto at = std::partition_point(anchors.begin(), anchors.end(), [&](const Anchor& anchor) {
        return anchor.span.end <= within.end;
      });
      const auto known = far_ones.find({node, within.begin, within.end});
      if (known != far_ones.end()) return known->second;
      const std::size_t start = searched;
      const Anchor* found = nullptr;
      while (found == nullptr && at != anchors.begin() && (--at)->span.end > within.begin) {
        ++searched;
        if (at->node == node && Contains(within, at->span)) found = &*at;
      }
      constexpr std::size_t kFar = 1024;
      if (searched - start > kFar) far_ones[{node, within.begin, within.end}] = found;
      return found;
    }
    if (std::exchange(is_in_text_order, false)) std::sort(anchors.begin(), anchors.end(), before);
    const auto found =
        std::lower_bound(anchors.begin(), anchors.end(), Anchor{node, within}, before);
    return found != anchors.end() && found->node == node && Contains(within, found->span) ? &*found
                                                                                          : nullptr;
  }

  /// The innermost anchor along `path`, and the steps that lead to it.
  std::pair<Anchor, std::size_t> Innermost(const Path& path,
                                           std::vector<Span>* passed = nullptr) const {
    const std::lock_guard lock(mutex);
    std::pair<Anchor, std::size_t> best = {{nullptr, whole}, 0};
    // A root value was read as a statement, which no longer exists.
    if (IsExpr(root.kind())) return {{root.header(), whole}, 0};
    for (const Waypoint& point : Follow(root, path)) {
      if (IsExpr(point.node.kind())) break;
      const bool declared_here =
          point.steps >= 2 && path[point.steps - 1].kind == PathStep::Kind::kIndex;
      if (point.node.Is<Block>() && !declared_here) continue;
      if (IsEntity(point.node.kind()) && !declared_here && point.steps > 0) break;
      const Anchor* anchor = Find(point.node.header(), best.first.span);
      if (anchor == nullptr) continue;
      best = {*anchor, point.steps};
      if (passed != nullptr) passed->push_back(anchor->span);
    }
    return best;
  }

  SourceText text;
  Span whole;
  Node root;
  mutable std::size_t searched = 0;
  mutable bool is_in_text_order = true;  // By their ends; later by their nodes.
  mutable std::vector<Anchor> anchors;
  /// What the long searches gave, before the sort: a report asks several times about each place.
  mutable std::map<std::tuple<const detail::Header*, std::uint32_t, std::uint32_t>, const Anchor*>
      far_ones;
  mutable std::mutex mutex;
  mutable std::unique_ptr<NoteTree> last_read;
};

Source::Source(const SourceText& text, Sharing sharing)
    : data_(std::make_shared<Data>(text, std::nullopt, sharing)) {}

Source::Source(const SourceText& text, Span part, Sharing sharing)
    : data_(std::make_shared<Data>(text, part, sharing)) {}

Source::Source(const SourceText& text, Sharing sharing, const Exchange& exchange)
    : data_(std::make_shared<Data>(text, std::nullopt, sharing, &exchange)) {}

const SourceText& Source::text() const { return data_->text; }

const Node& Source::root() const { return data_->root; }

Span Source::Locate(const Path& path) const {
  const auto [anchor, steps] = data_->Innermost(path);
  if (anchor.node == nullptr || steps == path.size()) return anchor.span;
  const std::lock_guard lock(data_->mutex);
  std::unique_ptr<NoteTree>& tree = data_->last_read;
  if (tree == nullptr || !tree->IsOf(anchor)) tree = std::make_unique<NoteTree>(text(), anchor);
  return tree->Find(path, steps);
}

std::vector<Span> Source::Enclosing(const Path& path) const {
  std::vector<Span> spans;
  data_->Innermost(path, &spans);
  return spans;
}

bool Source::IsImplied(const Path& path) const {
  const Anchor anchor = data_->Innermost(path).first;
  if (anchor.node == nullptr) return false;
  const Node node = Node::Share(anchor.node);
  if (!node.Is<BufferNode>() && !node.Is<DeclareTensor>()) return false;
  // Its anchor is then its first use, which is one word.
  return text().Text(anchor.span).find_first_of(" \t") == std::string_view::npos;
}

}  // namespace cinn_ir
