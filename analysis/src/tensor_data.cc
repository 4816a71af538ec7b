#include <cinn_ir/interpreter.h>
#include <cinn_ir/scalar.h>

namespace cinn_ir {

using detail::LaneType;
using detail::Value;

TensorData TensorData::Of(Type type, std::vector<std::int64_t> shape,
                          const std::vector<double>& values) {
  TensorData data{type, std::move(shape), {}};
  for (const double value : values)
    data.bits.push_back(Convert(Value{kFloat64, 0, value}, LaneType(type)).Bits());
  return data;
}

std::vector<double> TensorData::ToDoubles() const {
  std::vector<double> values;
  values.reserve(bits.size());
  for (const std::uint64_t one : bits)
    values.push_back(Convert(Value::FromBits(LaneType(type), one), kFloat64).real);
  return values;
}

std::string TensorData::ToString() const {
  if (bits.empty()) return "[]";
  std::vector<std::int64_t> extents = shape;
  if (type.lanes() > 1) extents.push_back(type.lanes());
  const auto lists_starting_at = [&](std::size_t offset) {
    std::size_t count = 0;
    for (auto extent = extents.rbegin();
         extent != extents.rend() && *extent > 0 && offset % *extent == 0; ++extent) {
      offset /= *extent;
      ++count;
    }
    return count;
  };
  std::string text;
  for (std::size_t i = 0; i < bits.size(); ++i) {
    text.append(i == 0 ? "" : ", ").append(lists_starting_at(i), '[');
    text.append(Value::FromBits(LaneType(type), bits[i]).ToString())
        .append(lists_starting_at(i + 1), ']');
  }
  return text;
}

}  // namespace cinn_ir
