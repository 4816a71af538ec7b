// Binds a function through Convert. All such functions share one nanobind wrapper, which keeps the
// module quick to compile, and a wrong argument is reported by name.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "convert.h"

namespace cinn_ir::python {

struct Parameter {
  std::string name;
  std::string hint;
  bool is_optional = false;
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
  std::string result;
};

/// The arguments of one call, in the order of the parameters.
class Invocation {
 public:
  /// `self` is null for a function.
  Invocation(const Signature& signature, nb::handle self, const nb::args& args,
             const nb::kwargs& kwargs);

  /// Calls `convert` on an argument, unless it was left out.
  void Take(std::size_t index, FunctionRef<void(nb::handle)> convert) const;

  /// One that was left out is `T{}`.
  template <class T>
  T Get(std::size_t index) const {
    T value{};
    Take(index, [&](nb::handle object) { value = FromPython<T>(object); });
    return value;
  }
  template <class... T, std::size_t... I>
  std::tuple<T...> GetAll(std::index_sequence<I...> /*indices*/) const {
    return {Get<T>(I)...};
  }

 private:
  const Signature& signature_;
  std::vector<nb::handle> given_;
};

/// Adds a function to a module, or a method to a class. A method's first parameter is `self`.
void DefineErased(nb::handle scope, Signature signature, const char* doc,
                  std::function<nb::object(const Invocation&)> body);
/// Adds a read-only attribute to a class.
void DefineProperty(nb::handle bound_class, const std::string& name, const std::string& hint,
                    std::function<nb::object(nb::handle)> get);

/// Any object, as it is.
template <>
struct Convert<nb::handle> {
  static nb::handle From(nb::handle object) { return object; }
  static std::string Hint(Flow /*flow*/) { return "object"; }
};
template <>
struct Convert<nb::object> {
  static nb::object To(const nb::object& object) { return object; }
  static std::string Hint(Flow /*flow*/) { return "typing.Any"; }
};

/// `names` lists the parameters as `"a b c="`, where `=` marks an optional one.
std::vector<Parameter> NameParameters(std::string_view names, std::vector<std::string> hints);

template <class R, class... Args>
void Define(nb::handle scope, const char* name, std::string_view names, const char* doc,
            R (*function)(Args...)) {
  Signature signature{
      name, NameParameters(names, {Convert<std::decay_t<Args>>::Hint(Flow::kGiven)...}), "None"};
  if constexpr (!std::is_void_v<R>) signature.result = Convert<R>::Hint(Flow::kReturned);
  DefineErased(scope, std::move(signature), doc, [function](const Invocation& call) -> nb::object {
    auto values = call.GetAll<std::decay_t<Args>...>(std::index_sequence_for<Args...>());
    if constexpr (std::is_void_v<R>) {
      std::apply(function, std::move(values));
      return nb::none();
    } else {
      return ToPython(std::apply(function, std::move(values)));
    }
  });
}

template <class R, class Self>
void DefineProperty(nb::handle bound_class, const char* name, R (*get)(const Self&)) {
  DefineProperty(bound_class, name, Convert<R>::Hint(Flow::kReturned),
                 [get](nb::handle self) { return ToPython(get(FromPython<Self>(self))); });
}

}  // namespace cinn_ir::python
