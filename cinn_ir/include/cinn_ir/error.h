#pragma once

#include <stdexcept>

namespace cinn_ir {

/// The base of everything that the library throws on bad input.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A node that cannot be built: a missing child, a literal out of range, mixed types.
class BuildError : public Error {
 public:
  using Error::Error;
};

/// An input or an output past a documented limit.
class LimitError : public Error {
 public:
  using Error::Error;
};

}  // namespace cinn_ir
