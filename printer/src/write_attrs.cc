#include <cinn_ir/escape.h>

#include <algorithm>
#include <cctype>

#include "literals.h"
#include "writer.h"

namespace cinn_ir::text {
namespace {

/// Whether `text` has only letters, digits and `others`, and starts as a name does.
bool IsSimple(std::string_view text, std::string_view others) {
  return !text.empty() &&
         (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_') &&
         text.back() != ',' && std::all_of(text.begin(), text.end(), [&](char c) {
           return (c > 0 && std::isalnum(c) != 0) || others.contains(c);
         });
}

}  // namespace

void Writer::AttrsProperty(const AttrMap& attrs) {
  if (attrs.empty()) return;
  Put(" @attrs(");
  Entries(attrs, true);
  Put(')');
}

void Writer::Entries(const AttrMap& map, bool outermost) {
  Join(map, [&](const AttrMap::Entry& entry) {
    Put(IsSimple(entry.key, "_.") ? entry.key : Quote(entry.key));
    Put(':');
    AttrText(entry.value, outermost);
  });
}

void Writer::AttrText(const Attr& attr, bool outermost) {
  if (const auto* text = GetIf<std::string>(attr)) {
    const bool simple = text->empty() ? outermost : IsSimple(*text, outermost ? "_.," : "_.");
    Put(simple && GetIf<std::string>(ReadBareAttr(*text)) != nullptr ? *text : Quote(*text));
  } else if (const auto* flag = GetIf<bool>(attr)) {
    Put(*flag ? "true" : "false");
  } else if (const auto* integer = GetIf<std::int64_t>(attr)) {
    PutInteger(*integer);
  } else if (const auto* real = GetIf<double>(attr)) {
    Put(FloatDigits(kFloat64, *real));
  } else if (const auto* type = GetIf<Type>(attr)) {
    Put("type(");
    PutType(*type);
    Put(')');
  } else if (const auto* expr = GetIf<Expr>(attr)) {
    Form("expr", {expr});
  } else if (const auto* list = GetIf<AttrList>(attr)) {
    Put('[');
    Nested([&] { Join(*list, [&](const Attr& item) { AttrText(item, false); }); });
    Put(']');
  } else if (const auto* map = GetIf<AttrMap>(attr)) {
    Put('{');
    Nested([&] { Entries(*map, false); });
    Put('}');
  } else if (const auto* vars = GetIf<VarMap>(attr)) {
    Put("vars{");
    Nested([&] {
      Join(*vars, [&](const VarMap::Entry& entry) {
        UseVar(entry.key);
        Put(':');
        AttrText(entry.value, false);
      });
    });
    Put('}');
  } else {
    Write(*boost::get<Object>(attr->value));
  }
}

void Writer::Write(const AttrNode& node) {
  if (!brief()) Put("attr(");
  AttrText(Downcast<Attr>(Node::Share(detail::HeaderOf(node))), false);
  if (!brief()) Put(')');
}

void Writer::Write(const ObjectNode& node) {
  Put("object<" + Printable(node.type_name) + ">{");
  const std::size_t outside = words_.depth();
  Nested([&] {
    Join(node.fields, [&](const ObjectField& field) {
      Put(field.name + ':');
      if (field.value.Is<AttrNode>()) {
        AttrText(Downcast<Attr>(field.value), false);
      } else if (field.value.defined()) {
        Any(field.value);
      } else {
        Put('[');
        Join(field.defines, [&](const Node& entity) {
          Entity(entity);
          Define(entity);
        });
        Put(']');
      }
    });
  });
  words_.PopTo(outside);
  Put('}');
}

}  // namespace cinn_ir::text
