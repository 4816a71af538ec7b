// Parsing and printing, and pickling by way of them.
#include <cinn_ir/escape.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/source.h>

#include "define.h"
#include "gil.h"

namespace cinn_ir::python {
namespace {

template <class F>
auto Reading(const std::string& text, const F& parse) {
  constexpr std::size_t kLong = 2000;
  return text.size() < kLong ? parse() : WithoutGil(parse);
}

template <auto kParse>
auto Parsed(const std::string& text) {
  return Reading(text, [&] { return kParse(text); });
}

std::string Printed(const Node& node) {
  return WithoutGilIfLarge(node, [&] { return Print(node); });
}

/// A value, the statement that evaluates it and a Block of one have one text, so `kind` chooses.
Node Restore(const std::string& kind, const std::string& text) {
  Node node = Reading(text, [&] { return Parse(text); });
  if (IsExpr(node.kind())) node = Make(Evaluate{Downcast<Expr>(node)});
  if (IsStmt(node.kind())) node = Body(Downcast<Stmt>(node));
  while (KindName(node.kind()) != kind) {
    const auto* block = node.As<Block>();
    if (block != nullptr && block->stmts.size() == 1) {
      node = block->stmts.front();
    } else if (const auto* statement = node.As<Evaluate>()) {
      node = statement->value;
    } else {
      throw Error("this pickle holds no " + Excerpt(kind));
    }
  }
  return node;
}

Type ParseType(const std::string& text) {
  if (const std::optional<Type> builtin = Type::Builtin(text)) return *builtin;
  try {
    const Expr parsed = ParseExpr("cast<" + text + ">(0)");
    const auto* cast = parsed.As<Cast>();
    if (cast != nullptr && cast->value.Is<IntImm>()) return cast->type;
  } catch (const ParseError&) {  // NOLINT(bugprone-empty-catch): it would show our own wrapping.
  }
  throw BuildError(Quote(Excerpt(text), '\'') + " is no type");
}

void BindType() {
  auto type = nb::borrow<nb::class_<Type>>(nb::type<Type>());
  type.def(
      "__init__",
      [](Type* self, const nb::str& text) {
        new (self) Type(ParseType(FromPython<std::string>(text)));
      },
      nb::arg("text"));
  type.def(
      "__eq__", [](const Type& a, const Type& b) { return a == b; }, nb::is_operator(),
      nb::sig("def __eq__(self, other: object, /) -> bool"));
  Define(type, "__hash__", "self", "", +[](Type self) { return self.Hash(); });
  Define(type, "__str__", "self", "", +[](Type self) { return self.ToString(); });
  Define(
      type, "__repr__", "self", "",
      +[](Type self) { return "Type(" + Quote(self.ToString(), '\'') + ")"; });
  Define(
      type, "__reduce__", "self", "", +[](Type self) -> nb::object {
        return nb::make_tuple(nb::type<Type>(), nb::make_tuple(ToPython(self.ToString())));
      });
  DefineProperty(type, "bits", +[](const Type& self) { return self.bits(); });
  DefineProperty(type, "lanes", +[](const Type& self) { return self.lanes(); });
  DefineProperty(
      type, "scalar", +[](const Type& self) {
        return self.is_named() ? Type::Named(self.name()) : Type(self.scalar());
      });
}

}  // namespace

void BindText(nb::module_& module) {
  BindType();
  Define(
      module, "parse", "text name=",
      "Reads the text form, a dump or a glog log. `name` is for the message of a ParseError.",
      +[](const std::string& text, const std::string& name) {
        return Reading(text, [&] { return Parse(text, name.empty() ? "<text>" : name); });
      });
  Define(module, "parse_expr", "text", "Reads one expression.", Parsed<ParseExpr>);
  Define(module, "parse_stmt", "text", "Reads statements.", Parsed<ParseStmt>);
  Define(module, "parse_func", "text", "Reads one function.", Parsed<ParseFunc>);
  Define(module, "_restore", "kind text", "", Restore);

  const nb::handle node = nb::type<Node>();
  Define(node, "__str__", "self", "The text form, which `parse` reads back.", Printed);
  Define(
      node, "__repr__", "self", "", +[](const Node& self) {
        return "<" + std::string(KindName(self.kind())) + " " + PrintBrief(self) + ">";
      });
  Define(
      node, "__reduce__", "self", "", +[](const Node& self) -> nb::object {
        // A function written in C cannot be pickled by name, so this goes through one that can.
        const std::pair text(std::string(KindName(self.kind())), Printed(self));
        return nb::make_tuple(nb::module_::import_("cinn_ir._inputs").attr("restore"),
                              ToPython(text));
      });
  Define(node, "__copy__", "self", "", +[](nb::handle self) { return nb::borrow(self); });
  Define(
      node, "__deepcopy__", "self memo", "",
      +[](nb::handle self, nb::handle /*memo*/) { return nb::borrow(self); });
}

}  // namespace cinn_ir::python
