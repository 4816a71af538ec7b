#include "define.h"

#include <cinn_ir/escape.h>

#include <algorithm>

namespace cinn_ir::python {
namespace {

[[noreturn]] void Refuse(const Signature& signature, const std::string& problem) {
  throw nb::type_error((signature.name + "() " + problem).c_str());
}

std::string Stub(const Signature& signature) {
  std::string text = "def " + signature.name + "(";
  for (const Parameter& parameter : signature.parameters) {
    if (text.back() != '(') text += ", ";
    text += parameter.name;
    if (parameter.name != "self") text += ": " + parameter.hint;
    if (parameter.is_optional) text += " = ...";
  }
  return text + ") -> " + signature.result;
}

}  // namespace

Invocation::Invocation(const Signature& signature, nb::handle self, const nb::args& args,
                       const nb::kwargs& kwargs)
    : signature_(signature) {
  const std::vector<Parameter>& parameters = signature.parameters;
  given_.reserve(parameters.size());
  if (self.is_valid()) given_.push_back(self);
  for (const nb::handle value : args) given_.push_back(value);
  if (given_.size() > parameters.size()) Refuse(signature, "got too many arguments");
  given_.resize(parameters.size());
  for (const auto [key, value] : kwargs) {
    const auto name = FromPython<std::string>(key);
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    if (found == parameters.end()) Refuse(signature, "has no parameter " + Excerpt(name));
    nb::handle& slot = given_[found - parameters.begin()];
    if (slot.is_valid()) Refuse(signature, "got two values for " + name);
    slot = value;
  }
  for (std::size_t i = 0; i < given_.size(); ++i) {
    if (!given_[i].is_valid() && !parameters[i].is_optional)
      Refuse(signature, "needs the argument " + parameters[i].name);
  }
}

void Invocation::Take(std::size_t index, FunctionRef<void(nb::handle)> convert) const {
  try {
    if (given_[index].is_valid()) convert(given_[index]);
  } catch (const nb::builtin_exception& error) {
    const std::string message = signature_.parameters[index].name + ": " + error.what();
    throw nb::builtin_exception(error.type(), message.c_str());
  }
}

std::vector<Parameter> NameParameters(std::string_view names, std::vector<std::string> hints) {
  std::vector<Parameter> parameters;
  for (std::string& hint : hints) {
    const std::string_view word = names.substr(0, names.find(' '));
    names.remove_prefix(std::min(word.size() + 1, names.size()));
    parameters.push_back(
        {std::string(word.substr(0, word.find('='))), std::move(hint), word.ends_with('=')});
  }
  return parameters;
}

void DefineErased(nb::handle scope, Signature signature, const char* doc,
                  std::function<nb::object(const Invocation&)> body) {
  const std::string name = signature.name;
  const std::string stub = Stub(signature);
  auto run = [signature = std::move(signature), body = std::move(body)](
                 nb::handle self, const nb::args& args, const nb::kwargs& kwargs) {
    return body(Invocation(signature, self, args, kwargs));
  };
  if (scope.is_type()) {
    nb::cpp_function_def(std::move(run), nb::scope(scope), nb::name(name.c_str()), nb::is_method(),
                         nb::sig(stub.c_str()), doc);
  } else {
    nb::borrow<nb::module_>(scope).def(
        name.c_str(),
        [run](const nb::args& args, const nb::kwargs& kwargs) { return run({}, args, kwargs); },
        nb::sig(stub.c_str()), doc);
  }
}

void DefineProperty(nb::handle bound_class, const std::string& name, const std::string& hint,
                    std::function<nb::object(nb::handle)> get) {
  const std::string stub = "def " + name + "(self, /) -> " + hint;
  const nb::object getter =
      nb::cpp_function([get = std::move(get)](nb::handle self) { return get(self); },
                       nb::is_method(), nb::sig(stub.c_str()));
  const nb::handle property(reinterpret_cast<PyObject*>(&PyProperty_Type));
  nb::setattr(bound_class, name.c_str(), property(getter, nb::none(), nb::none(), ""));
}

}  // namespace cinn_ir::python
