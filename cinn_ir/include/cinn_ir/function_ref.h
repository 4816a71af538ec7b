#pragma once

#include <type_traits>
#include <utility>

namespace cinn_ir {

template <class Signature>
class FunctionRef;

/// A callback parameter. It neither owns nor copies the callable.
template <class R, class... Args>
class FunctionRef<R(Args...)> {
 public:
  template <class F>
    requires(std::is_invocable_r_v<R, const F&, Args...> && std::is_class_v<F>)
  FunctionRef(const F& callable)
      : callable_(&callable), call_([](const void* self, Args... args) -> R {
          return (*static_cast<const F*>(self))(std::forward<Args>(args)...);
        }) {}

  R operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  R (*call_)(const void*, Args...);
};

}  // namespace cinn_ir
