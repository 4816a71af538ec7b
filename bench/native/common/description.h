// Programs in a form that belongs to no library. driver/programs.py writes it, and defines it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace cinn_ir::bench {

enum class Op : std::int32_t {
  kLoop,
  kStore,
  kInt,
  kFloat,
  kVar,
  kLoad,
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMin,
  kMax,
};

struct TensorDescription {
  std::string name;
  std::vector<std::int32_t> shape;
};

struct Description {
  std::vector<TensorDescription> tensors;
  std::vector<std::string> variables;
  std::vector<std::int32_t> code;
};

/// Reads a Description's code from start to end.
class Cursor {
 public:
  explicit Cursor(const Description& description) : next_(description.code.data()) {}

  std::int32_t Int() { return *next_++; }
  std::size_t Index() { return static_cast<std::size_t>(Int()); }
  Op Operator() { return static_cast<Op>(Int()); }
  float Float() { return static_cast<float>(Int()) / 4; }

 private:
  const std::int32_t* next_;
};

/// The programs in the file that the setting `key` names.
std::vector<Description> ReadDescriptions(const std::string& key);
/// The first of them.
Description ReadDescription(const std::string& key);

}  // namespace cinn_ir::bench
