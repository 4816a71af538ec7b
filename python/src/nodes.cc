// A class for each kind of node and each struct inside one. Its attributes, its constructor and
// their type hints all come from CINN_IR_FIELDS.
#include <cinn_ir/attr_value.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/object.h>
#include <cinn_ir/substitute.h>
#include <cinn_ir/traverse.h>
#include <cinn_ir/visitor.h>

#include <algorithm>

#include "define.h"
#include "gil.h"

namespace cinn_ir::python {

template <>
struct Convert<AttrValue> {
  static AttrValue From(nb::handle object) { return FromPython<Attr>(object)->value; }
  static nb::object To(const AttrValue& value) {
    return ToPython(Attr(Make(AttrNode{value}).Detach()));
  }
  static std::string Hint(Flow flow) { return Convert<Attr>::Hint(flow); }
};

namespace {

// nanobind wants a C++ type for each class. These add nothing to the handle.
struct AnyBinary : Expr {};
template <Kind kKind, class Base>
struct OfKind : Base {};

struct Field {
  Parameter parameter;
  std::string hint;
  std::ptrdiff_t offset;
  nb::object (*get)(const void* field);
  void (*set)(void* field, nb::handle object);
};
using Fields = std::vector<Field>;

template <class F>
Field Describe(std::string_view name, const F& blank, std::ptrdiff_t offset) {
  bool has_default = !std::is_same_v<F, Label> && !std::is_same_v<F, Callee>;
  if constexpr (Handle<F>) has_default = blank.defined() || std::is_same_v<F, Optional<Expr>>;
  return {{std::string(name), Convert<F>::Hint(Flow::kGiven), has_default},
          Convert<F>::Hint(Flow::kReturned),
          offset,
          [](const void* field) { return ToPython(*static_cast<const F*>(field)); },
          [](void* field, nb::handle object) { *static_cast<F*>(field) = FromPython<F>(object); }};
}

/// The values of the fields that a constructor is not given.
template <class T>
T Blank() {
  if constexpr (std::is_same_v<T, VarNode>) return {{}, kInt32};
  return {};
}

/// In the order of the struct, as in C++. Only those after the last needed one may be left out.
Fields InOrder(Fields fields) {
  std::ranges::sort(fields, {}, &Field::offset);
  for (std::size_t i = fields.size(); i-- > 1;)
    fields[i - 1].parameter.is_optional &= fields[i].parameter.is_optional;
  return fields;
}

template <class T>
Fields FieldsOf() {
  const T blank = Blank<T>();
  Fields fields;
  ForEachField(blank, [&](std::string_view name, const auto& field) {
    const auto offset =
        reinterpret_cast<const char*>(&field) - reinterpret_cast<const char*>(&blank);
    fields.push_back(Describe(name, field, offset));
  });
  return InOrder(std::move(fields));
}

void AddAttributes(nb::handle type, const Fields& fields) {
  nb::list names;
  for (const Field& field : fields) {
    names.append(ToPython(field.parameter.name));
    DefineProperty(type, field.parameter.name, field.hint, [type, field](nb::handle self) {
      const void* value = ValueIn(self, type);
      if (value == nullptr) ThrowWrongType(self, "a node of this class");
      if (const Node* node = NodeIn(self)) value = node->header() + 1;
      return field.get(static_cast<const char*>(value) + field.offset);
    });
  }
  type.attr("__match_args__") = nb::tuple(names);
}

/// Makes a blank struct, lets `fill` set its fields, and puts the result at `place`.
using Construct = void (*)(void* place, FunctionRef<void(void*)> fill);

void AddConstructor(nb::handle type, const Fields& fields, Construct construct) {
  Signature signature{"__init__", {{"self", "", false}}, "None"};
  for (const Field& field : fields) signature.parameters.push_back(field.parameter);
  DefineErased(type, std::move(signature), "", [type, fields, construct](const Invocation& call) {
    const auto self = call.Get<nb::handle>(0);
    if (!self.type().is(type) || nb::inst_ready(self)) ThrowWrongType(self, "a new instance");
    construct(nb::inst_ptr<void>(self), [&](void* blank) {
      for (std::size_t i = 0; i < fields.size(); ++i) {
        call.Take(i + 1, [&](nb::handle object) {
          fields[i].set(static_cast<char*>(blank) + fields[i].offset, object);
        });
      }
    });
    nb::inst_mark_ready(self);
    return nb::none();
  });
}

nb::dict FieldValues(nb::handle self) {
  nb::dict values;
  for (const nb::handle name : self.attr("__match_args__")) values[name] = self.attr(name);
  return values;
}

void AddReplace(nb::handle type) {
  nb::cpp_function_def(
      [](nb::handle self, const nb::kwargs& changes) {
        nb::dict values = FieldValues(self);
        values.update(changes);
        return self.type()(**values);
      },
      nb::scope(type), nb::name("replace"), nb::is_method(),
      nb::sig("def replace(self, **changes: typing.Any) -> typing_extensions.Self"),
      "A copy with these fields changed.");
}

/// Makes a struct behave as a frozen dataclass does.
void AddValueMethods(nb::handle type) {
  static constexpr auto kValues = [](nb::handle self) {
    return nb::tuple(FieldValues(self).values());
  };
  AddReplace(type);
  Define(
      type, "__eq__", "self other", "", +[](nb::handle self, nb::handle other) {
        return self.type().is(other.type()) && kValues(self).equal(kValues(other));
      });
  Define(
      type, "__hash__", "self", "",
      +[](nb::handle self) -> std::int64_t { return nb::hash(kValues(self)); });
  Define(
      type, "__reduce__", "self", "",
      +[](nb::handle self) -> nb::object { return nb::make_tuple(self.type(), kValues(self)); });
  Define(
      type, "__repr__", "self", "", +[](nb::handle self) {
        return FromPython<std::string>(self.type().attr("__name__") + nb::repr(kValues(self)));
      });
}

template <class T>
void BindStruct(nb::module_& module, const char* name) {
  const nb::class_<T> type(module, name, nb::is_final());
  const Fields fields = FieldsOf<T>();
  AddAttributes(type, fields);
  AddConstructor(type, fields, [](void* place, FunctionRef<void(void*)> fill) {
    T value = Blank<T>();
    fill(&value);
    new (place) T(std::move(value));
  });
  AddValueMethods(type);
}

template <class T>
void DeclareNode(nb::module_& module, const char* name) {
  constexpr Kind kKind = NodeTraits<T>::kKind;
  using Base = std::conditional_t<IsBinary(kKind), AnyBinary, typename NodeTraits<T>::Base>;
  ClassOf(kKind) = nb::class_<OfKind<kKind, Base>, Base>(module, name);
}

template <class T>
void FillNode() {
  constexpr Kind kKind = NodeTraits<T>::kKind;
  // An object holds a C++ value, which Python can neither make nor read.
  if constexpr (kKind != Kind::kObject) {
    using Struct = std::conditional_t<IsBinary(kKind), BinaryOp, T>;
    const Fields fields = FieldsOf<Struct>();
    if (!IsBinary(kKind)) AddAttributes(ClassOf(kKind), fields);
    AddConstructor(ClassOf(kKind), fields, [](void* place, FunctionRef<void(void*)> fill) {
      Struct value = Blank<Struct>();
      fill(&value);
      if constexpr (std::is_same_v<Struct, BinaryOp>) {
        new (place) Node(MakeBinary(NodeTraits<T>::kKind, std::move(value.a), std::move(value.b)));
      } else {
        new (place) Node(Make(std::move(value)));
      }
    });
  }
}

void AddNodeMethods(nb::class_<Node>& node) {
  node.def(
      "__eq__",
      [](const Node& a, const Node& b) {
        return WithoutGilIfLarge(a, [&] { return IrEqual(a, b); });
      },
      nb::is_operator(), nb::sig("def __eq__(self, other: object, /) -> bool"));
  node.def("__hash__", [](const Node& self) { return static_cast<Py_hash_t>(IrHash(self)); });
  node.def("same_as", &Node::SameAs, nb::arg("other"), "Whether both are one node in memory.");
  AddReplace(node);
  Define(
      node, "children", "self", "The nodes directly inside this one.", +[](const Node& self) {
        std::vector<Node> children;
        ForEachChild(self, [&](const Node& child, Role /*role*/) { children.push_back(child); });
        return children;
      });
  Define(
      node, "walk", "self", "Each distinct node, children first.", +[](const Node& self) {
        std::vector<Node> nodes;
        WithoutGilIfLarge(
            self, [&] { ForEachNode(self, [&](const Node& one) { nodes.push_back(one); }); });
        return nodes;
      });
  Define(
      node, "free_names", "self", "The variables, tensors and buffers used and not defined.",
      +[](const Node& self) { return WithoutGilIfLarge(self, [&] { return FreeNames(self); }); });
}

}  // namespace

void BindNodes(nb::module_& module) {
  const nb::class_<Type> type(module, "Type", nb::is_final(),
                              "The type of a value, as the text form spells it.");
  nb::class_<Node> node(module, "Node", "Immutable IR. `==` and `hash` are structural.");
  nb::class_<Expr, Node> expr(module, "Expr", "A value.");
  const nb::class_<Stmt, Node> stmt(module, "Stmt", "A statement.");
  const nb::class_<AnyBinary, Expr> binary(module, "BinaryOp", "An operator with two operands.");
#define CINN_IR_ROW(kind, Struct, Base) DeclareNode<Struct>(module, #kind);
  CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW

  BindStruct<VarInfo>(module, "VarInfo");
  BindStruct<Axis>(module, "Axis");
  BindStruct<Range>(module, "Range");
  BindStruct<BufferRange>(module, "BufferRange");
  BindStruct<Argument>(module, "Argument");

  AddNodeMethods(node);
  DefineProperty(expr, "type", +[](const Expr& self) { return self.type(); });
  AddAttributes(binary, FieldsOf<BinaryOp>());
#define CINN_IR_ROW(kind, Struct, Base) FillNode<Struct>();
  CINN_IR_NODES(CINN_IR_ROW)
#undef CINN_IR_ROW
}

}  // namespace cinn_ir::python
