#include "convert.h"

#include <cinn_ir/attr_value.h>
#include <cinn_ir/detail/scoped_value.h>
#include <cinn_ir/error.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/numbers.h>

#include <limits>

namespace cinn_ir::python {
namespace {

nb::object Checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

bool IsInteger(nb::handle object) { return PyIndex_Check(object.ptr()) != 0; }

/// NumPy's narrow floats are no subclass of float.
bool IsReal(nb::handle object) {
  return PyFloat_Check(object.ptr()) ||
         nb::isinstance(object, nb::module_::import_("numbers").attr("Real"));
}

template <class T>
T Integer(nb::handle object, T (*read)(PyObject*)) {
  if (!IsInteger(object)) ThrowWrongType(object, "int");
  const T value = read(Checked(PyNumber_Index(object.ptr())).ptr());
  if (value == static_cast<T>(-1) && PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

Expr IntegerLiteral(nb::handle object, Type like) {
  const nb::object number = Checked(PyNumber_Index(object.ptr()));
  if (like.is_float()) return Expr::Float(like, FromPython<double>(number));
  if (number > nb::int_(std::numeric_limits<std::int64_t>::max()))
    return Expr::UInt(like.is_integer() ? like : kUInt64, FromPython<std::uint64_t>(number));
  const auto value = FromPython<std::int64_t>(number);
  return Expr::Int(like.is_integer() ? like : FitsSigned(kInt32, value) ? kInt32 : kInt64, value);
}

/// Counts one list or map of an attribute. Python's own walks over nested lists do not all check
/// their stack, and a list may hold itself.
auto EnterAttr() {
  constexpr int kDeepest = 100;
  thread_local int depth = 0;
  if (depth == kDeepest) throw LimitError("in Python, attributes nest at most 100 deep");
  return detail::ScopedValue(depth, depth + 1);
}

template <class Key>
Map<Key> MapFromPython(nb::handle object) {
  std::vector<MapEntry<Key>> entries;
  for (const nb::handle entry : EntriesOf(object))
    entries.push_back({FromPython<Key>(entry[0]), FromPython<Attr>(entry[1])});
  return Map<Key>(std::move(entries));
}

template <class Key>
nb::object MapToPython(const Map<Key>& map) {
  nb::dict dict;
  for (const MapEntry<Key>& entry : map) dict[ToPython(entry.key)] = ToPython(entry.value);
  return dict;
}

struct AttrToPython {
  template <class T>
  nb::object operator()(const T& value) const {
    return ToPython(value);
  }
  nb::object operator()(const AttrList& list) const {
    const auto level = EnterAttr();
    return ToPython(list);
  }
  template <class Key>
  nb::object operator()(const Map<Key>& map) const {
    const auto level = EnterAttr();
    return MapToPython(map);
  }
};

}  // namespace

void ThrowWrongType(nb::handle object, std::string_view expected) {
  const auto given = FromPython<std::string>(object.type().attr("__name__"));
  throw nb::type_error(("expected " + std::string(expected) + ", got " + Excerpt(given)).c_str());
}

void ThrowWrongWord(std::string_view word, const std::string& hint) {
  const std::string words = hint.substr(hint.find('['));
  throw nb::value_error((Quote(Excerpt(word), '\'') + " is not one of " + words).c_str());
}

std::string LiteralHint(const std::string_view* words, std::size_t count) {
  std::string hint = "typing.Literal[";
  for (std::size_t i = 0; i < count; ++i) hint += (i == 0 ? "" : ", ") + Quote(words[i], '\'');
  return hint + "]";
}

nb::tuple ItemsOf(nb::handle object) {
  const bool iterable = Py_TYPE(object.ptr())->tp_iter != nullptr && NodeIn(object) == nullptr;
  if (!iterable || PyUnicode_Check(object.ptr())) ThrowWrongType(object, "a sequence");
  return nb::borrow<nb::tuple>(Checked(PySequence_Tuple(object.ptr())));
}

nb::list EntriesOf(nb::handle object) {
  if (!PyDict_Check(object.ptr())) ThrowWrongType(object, "dict");
  return nb::borrow<nb::list>(Checked(PyDict_Items(object.ptr())));
}

void* ValueIn(nb::handle object, nb::handle bound_class) {
  auto* const type = reinterpret_cast<PyTypeObject*>(bound_class.ptr());
  const bool holds = PyObject_TypeCheck(object.ptr(), type) != 0 && nb::inst_ready(object);
  return holds ? nb::inst_ptr<void>(object) : nullptr;
}

nb::handle& ClassOf(Kind kind) {
  static nb::handle classes[std::size(kKindNames)];
  return classes[static_cast<int>(kind)];
}

const Node* NodeIn(nb::handle object) {
  static const nb::handle kNodeClass = nb::type<Node>();
  return static_cast<const Node*>(ValueIn(object, kNodeClass));
}

nb::object NodeToPython(const Node& node) {
  if (!node.defined()) return nb::none();
  nb::object object = nb::inst_alloc(ClassOf(node.kind()));
  new (nb::inst_ptr<Node>(object)) Node(node);
  nb::inst_mark_ready(object);
  return object;
}

Expr AsExpr(nb::handle object, Type like) {
  if (const Node* node = NodeIn(object))
    return IsExpr(node->kind()) ? Downcast<Expr>(*node) : Expr();
  like = like.WithConst(false);
  if (!like.is_plain()) like = {};
  if (PyBool_Check(object.ptr())) return FromPython<bool>(object);
  if (IsInteger(object)) return IntegerLiteral(object, like);
  if (!IsReal(object)) return {};
  return Expr::Float(like.is_float() ? like : kFloat32, FromPython<double>(object));
}

bool Convert<bool>::From(nb::handle object) {
  if (!PyBool_Check(object.ptr())) ThrowWrongType(object, "bool");
  return object.is(Py_True);
}
nb::object Convert<bool>::To(const bool& value) { return nb::bool_(value); }
std::string Convert<bool>::Hint(Flow /*flow*/) { return "bool"; }

std::int32_t Convert<std::int32_t>::From(nb::handle object) {
  const auto value = FromPython<std::int64_t>(object);
  if (!FitsSigned(kInt32, value)) throw std::overflow_error("int too big to convert");
  return static_cast<std::int32_t>(value);
}
nb::object Convert<std::int32_t>::To(const std::int32_t& value) { return nb::int_(value); }
std::string Convert<std::int32_t>::Hint(Flow /*flow*/) { return "int"; }

std::int64_t Convert<std::int64_t>::From(nb::handle object) {
  return Integer(object, PyLong_AsLongLong);
}
nb::object Convert<std::int64_t>::To(const std::int64_t& value) { return nb::int_(value); }
std::string Convert<std::int64_t>::Hint(Flow /*flow*/) { return "int"; }

std::uint64_t Convert<std::uint64_t>::From(nb::handle object) {
  return Integer(object, PyLong_AsUnsignedLongLong);
}
nb::object Convert<std::uint64_t>::To(const std::uint64_t& value) { return nb::int_(value); }
std::string Convert<std::uint64_t>::Hint(Flow /*flow*/) { return "int"; }

double Convert<double>::From(nb::handle object) {
  if (!IsReal(object)) ThrowWrongType(object, "float");
  const double value = PyFloat_AsDouble(object.ptr());
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}
nb::object Convert<double>::To(const double& value) { return nb::float_(value); }
std::string Convert<double>::Hint(Flow /*flow*/) { return "float"; }

// Names and strings in IR are any bytes. Those that are not UTF-8 travel as they do in file names.
std::string Convert<std::string>::From(nb::handle object) {
  if (!PyUnicode_Check(object.ptr())) ThrowWrongType(object, "str");
  Py_ssize_t size = 0;
  if (const char* text = PyUnicode_AsUTF8AndSize(object.ptr(), &size))
    return {text, static_cast<std::size_t>(size)};
  PyErr_Clear();
  const nb::object bytes =
      Checked(PyUnicode_AsEncodedString(object.ptr(), "utf-8", "surrogateescape"));
  return FromPython<ConstantData>(bytes).bytes;
}
nb::object Convert<std::string>::To(const std::string& value) {
  const auto size = static_cast<Py_ssize_t>(value.size());
  return Checked(PyUnicode_DecodeUTF8(value.data(), size, "surrogateescape"));
}
std::string Convert<std::string>::Hint(Flow /*flow*/) { return "str"; }

Name Convert<Name>::From(nb::handle object) { return FromPython<std::string>(object); }
nb::object Convert<Name>::To(const Name& value) { return ToPython(value.str()); }
std::string Convert<Name>::Hint(Flow /*flow*/) { return "str"; }

// A string must be a built-in type, so that a misspelt one does not become a named type.
Type Convert<Type>::From(nb::handle object) {
  if (!PyUnicode_Check(object.ptr())) return ConvertBound<Type>::From(object);
  const auto name = FromPython<std::string>(object);
  if (const std::optional<Type> type = Type::Builtin(name)) return *type;
  throw BuildError(Quote(Excerpt(name), '\'') + " is no built-in type; Type() takes any other");
}
nb::object Convert<Type>::To(const Type& value) { return ConvertBound<Type>::To(value); }
std::string Convert<Type>::Hint(Flow flow) { return flow == Flow::kGiven ? "Type | str" : "Type"; }

ConstantData Convert<ConstantData>::From(nb::handle object) {
  if (!PyBytes_Check(object.ptr())) ThrowWrongType(object, "bytes");
  const auto bytes = nb::borrow<nb::bytes>(object);
  return {std::string(bytes.c_str(), bytes.size())};
}
nb::object Convert<ConstantData>::To(const ConstantData& value) {
  return nb::bytes(value.bytes.data(), value.bytes.size());
}
std::string Convert<ConstantData>::Hint(Flow /*flow*/) { return "bytes"; }

Expr Convert<Expr>::From(nb::handle object) {
  Expr expr = AsExpr(object);
  if (!expr.defined()) ThrowWrongType(object, "Expr or a number");
  return expr;
}
nb::object Convert<Expr>::To(const Expr& value) { return NodeToPython(value); }
std::string Convert<Expr>::Hint(Flow flow) {
  return flow == Flow::kGiven ? "Expr | float" : "Expr";
}

Body Convert<Body>::From(nb::handle object) {
  if (NodeIn(object) != nullptr) return FromPython<Stmt>(object);
  return FromPython<std::vector<Stmt>>(object);
}
nb::object Convert<Body>::To(const Body& value) { return NodeToPython(value); }
std::string Convert<Body>::Hint(Flow flow) {
  return flow == Flow::kGiven ? "Stmt | " + Convert<List<Stmt>>::Hint(flow) : "Block";
}

Attr Convert<Attr>::From(nb::handle object) {
  if (const Node* node = NodeIn(object)) {
    if (node->Is<ObjectNode>()) return Downcast<Object>(*node);
    return node->Is<AttrNode>() ? Downcast<Attr>(*node) : Attr(FromPython<Expr>(object));
  }
  if (PyBool_Check(object.ptr())) return FromPython<bool>(object);
  if (PyUnicode_Check(object.ptr())) return FromPython<std::string>(object);
  if (PyList_Check(object.ptr()) || PyTuple_Check(object.ptr())) {
    const auto level = EnterAttr();
    return FromPython<AttrList>(object);
  }
  if (PyDict_Check(object.ptr())) {
    const auto level = EnterAttr();
    const nb::list entries = EntriesOf(object);
    if (entries.empty() || NodeIn(entries[0][0]) == nullptr) return FromPython<AttrMap>(object);
    return MapFromPython<Var>(object);
  }
  if (ValueIn(object, nb::type<Type>()) != nullptr) return FromPython<Type>(object);
  if (IsInteger(object)) return FromPython<std::int64_t>(object);
  if (!IsReal(object)) ThrowWrongType(object, "an attribute value");
  return FromPython<double>(object);
}
nb::object Convert<Attr>::To(const Attr& value) {
  return boost::apply_visitor(AttrToPython(), value->value);
}
std::string Convert<Attr>::Hint(Flow /*flow*/) { return "typing.Any"; }

AttrMap Convert<AttrMap>::From(nb::handle object) { return MapFromPython<std::string>(object); }
nb::object Convert<AttrMap>::To(const AttrMap& value) { return MapToPython(value); }
std::string Convert<AttrMap>::Hint(Flow /*flow*/) { return "dict[str, typing.Any]"; }

}  // namespace cinn_ir::python
