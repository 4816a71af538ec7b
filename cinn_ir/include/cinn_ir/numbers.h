// The values that each scalar type can hold.
#pragma once

#include <cinn_ir/type.h>

#include <cstdint>

namespace cinn_ir {

bool FitsSigned(Type type, std::int64_t value);
bool FitsUnsigned(Type type, std::uint64_t value);

/// The nearest value of float type `type`, ties to even. Every NaN becomes one quiet NaN.
double RoundToFloat(Type type, double value);

/// Converts between a value of float type `type` and its IEEE encoding.
std::uint64_t EncodeFloat(Type type, double value);
double DecodeFloat(Type type, std::uint64_t bits);

}  // namespace cinn_ir
