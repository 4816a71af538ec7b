// A path names fields as the structs do, with two short cuts: an attribute's value takes no step,
// and a field of a user's object goes by its own name.
#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/path.h>
#include <cinn_ir/traverse.h>
#include <fmt/core.h>

#include <algorithm>

namespace cinn_ir {
namespace {

using detail::kHasRole;
using detail::kIsA;
using StepKind = PathStep::Kind;

/// Lists the parts of a field that are one step away, as `visit(step, part)`, until that returns
/// true. `only`, if given, lets a list skip straight to one item.
template <class T, class F>
bool AnyPart(const T& field, [[maybe_unused]] const PathStep* only,
             [[maybe_unused]] const F& visit) {
  bool found = false;
  if constexpr (std::is_same_v<T, ObjectNode>) {
    for (const ObjectField& part : field.fields) {
      const PathStep step = PathStep::Field(part.name);
      found = found || (part.value.defined() ? visit(step, part.value) : visit(step, part.defines));
    }
  } else if constexpr (detail::SequenceField<T>) {
    const std::size_t end =
        only == nullptr ? field.size() : std::min(only->index + 1, field.size());
    for (std::size_t i = only == nullptr ? 0 : only->index; i < end && !found; ++i) {
      found = visit(PathStep::Index(i), field[i]);
    }
  } else if constexpr (kIsA<T, Map>) {
    for (std::size_t i = 0; i < field.size() && !found; ++i) {
      const auto& entry = field.entries()[i];
      const PathStep step = KeyStep(entry.key, i);
      if constexpr (Handle<decltype(entry.key)>) found = only == nullptr && visit(step, entry.key);
      found = found || visit(step, entry.value);
    }
  } else if constexpr (HasFields<T>) {
    ForEachField(field, [&](std::string_view name, const auto& part) {
      found = found || visit(PathStep::Field(name), part);
    });
  } else {
    static_assert(detail::PlainField<T>, "no path rule for this field");
  }
  return found;
}

/// Takes the wrappers that cost no step off `field`, then calls `on_node` or `on_parts`.
template <class T, class OnNode, class OnParts>
bool Unwrap(const T& field, const OnNode& on_node, const OnParts& on_parts) {
  if constexpr (kHasRole<T, AnnotationTag>) {
    return on_parts(static_cast<const typename T::Plain&>(field));
  } else if constexpr (Handle<T>) {
    return field.defined() && on_node(field);
  } else if constexpr (kIsA<T, std::optional>) {
    return field.has_value() && on_parts(*field);
  } else if constexpr (std::is_same_v<T, AttrNode>) {
    return boost::apply_visitor([&](const auto& held) { return Unwrap(held, on_node, on_parts); },
                                field.value);
  } else {
    return on_parts(field);
  }
}

struct ChildSearch {
  template <class T>
  bool Find(const T& field) {
    return Unwrap(
        field, [&](const Node& /*child*/) { return ordinal-- == 0; },
        [&](const auto& whole) {
          return AnyPart(whole, nullptr, [&](const PathStep& step, const auto& part) {
            path.push_back(step);
            if (this->Find(part)) return true;
            path.pop_back();
            return false;
          });
        });
  }

  std::size_t ordinal;
  Path& path;
};

struct Descent {
  template <class T>
  bool Down(const T& field) {
    return Unwrap(
        field, [&](const Node& child) { return (next = child).defined(); },
        [&](const auto& whole) {
          if (taken == path.size()) return false;
          const PathStep& wanted = path[taken++];
          return AnyPart(whole, &wanted, [&](const PathStep& step, const auto& part) {
            return step == wanted && this->Down(part);
          });
        });
  }

  const Path& path;
  std::size_t taken = 0;
  Node next = {};
};

std::string ToString(const PathStep& step) {
  switch (step.kind) {
    case StepKind::kField:
      return '.' + Printable(step.name);
    case StepKind::kIndex:
      return fmt::format("[{}]", step.index);
    case StepKind::kMissingIndex:
      return fmt::format("[missing {}]", step.index);
    case StepKind::kKey:
      return fmt::format("[{}]", Quote(step.name));
    case StepKind::kMissingKey:
      return fmt::format("[missing {}]", Quote(step.name));
  }
  return {};
}

}  // namespace

PathStep KeyStep(const std::string& key, std::size_t position) {
  return {StepKind::kKey, key, position};
}

PathStep KeyStep(const Var& key, std::size_t position) {
  return KeyStep(key->name.str(), position);
}

std::string ToString(const Path& path) {
  constexpr std::ptrdiff_t kLongRun = 8;
  std::string text;
  for (auto step = path.begin(); step != path.end();) {
    const std::ptrdiff_t run =
        std::find_if(step, path.end(), [&](const PathStep& next) { return next != *step; }) - step;
    text += ToString(*step);
    if (run >= kLongRun) text += fmt::format("{{{}}}", run);
    step += run >= kLongRun ? run : 1;
  }
  return text.starts_with('.') ? text.substr(1) : text;
}

std::vector<Waypoint> Follow(const Node& root, const Path& path) {
  std::vector<Waypoint> nodes = {{Downcast<Node>(root), 0}};
  Descent descent{path};
  while (detail::Dispatch(nodes.back().node.header(),
                          [&](const auto& fields) { return descent.Down(fields); })) {
    nodes.push_back({std::move(descent.next), descent.taken});
  }
  return nodes;
}

void AppendChildPath(const Node& parent, std::size_t ordinal, Path& path) {
  ChildSearch search{ordinal, path};
  detail::Dispatch(Downcast<Node>(parent).header(),
                   [&](const auto& fields) { return search.Find(fields); });
}

}  // namespace cinn_ir
