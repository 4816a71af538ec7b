#include <cinn_ir/detail/mix.h>
#include <cinn_ir/error.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/type.h>
#include <fmt/core.h>

#include <charconv>
#include <deque>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

namespace cinn_ir {
namespace {

struct ScalarInfo {
  std::string_view name;
  std::string_view cpp_name;
  int bits;
};

constexpr ScalarInfo kScalars[] = {
    {"unknown", "unk", 0},      {"void", "void", 0},          {"handle", "handle", 0},
    {"bool", "uint1", 1},       {"int8", "int8_t", 8},        {"int16", "int16_t", 16},
    {"int32", "int32_t", 32},   {"int64", "int64_t", 64},     {"uint8", "uint8_t", 8},
    {"uint16", "uint16_t", 16}, {"uint32", "uint32_t", 32},   {"uint64", "uint64_t", 64},
    {"float16", "float16", 16}, {"bfloat16", "bfloat16", 16}, {"float32", "float", 32},
    {"float64", "double", 64},
};

class TypeNames {
 public:
  static TypeNames& Get() {
    static auto* const kNames = new TypeNames;
    return *kNames;
  }

  std::uint32_t IndexOf(std::string_view name) {
    const std::unique_lock lock(mutex_);
    if (const auto found = indices_.find(name); found != indices_.end()) return found->second;
    if (names_.size() == Type::kMaxLanes) throw LimitError("more than 2^24 named types");
    const auto index = static_cast<std::uint32_t>(names_.size());
    indices_.emplace(names_.emplace_back(name), index);
    return index;
  }

  std::string_view At(std::uint32_t index) {
    const std::shared_lock lock(mutex_);
    return names_[index];
  }

 private:
  std::shared_mutex mutex_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, std::uint32_t> indices_;
};

}  // namespace

Type Type::Named(std::string_view name) {
  if (name.empty()) throw BuildError("a named type needs a name");
  return FromBits(static_cast<std::uint32_t>(Scalar::kNamed) | TypeNames::Get().IndexOf(name)
                                                                   << kUpperShift);
}

std::optional<Type> Type::Builtin(std::string_view name) {
  if (name == "int") return kInt32;
  for (std::size_t i = 0; i < std::size(kScalars); ++i) {
    const Type type(static_cast<Scalar>(i));
    if (name == kScalars[i].name || name == kScalars[i].cpp_name) return type;
    if (!name.starts_with(kScalars[i].name) || name[kScalars[i].name.size()] != 'x') continue;
    const char* const end = name.data() + name.size();
    int lanes = 0;
    const auto read = std::from_chars(name.data() + kScalars[i].name.size() + 1, end, lanes);
    if (read.ptr == end && lanes >= 1 && lanes <= kMaxLanes) return type.WithLanes(lanes);
  }
  return std::nullopt;
}

int Type::bits() const {
  return is_named() || pointers() > 0 ? 0 : kScalars[static_cast<int>(scalar())].bits;
}

std::string_view Type::name() const {
  return is_named() ? TypeNames::Get().At(bits_ >> kUpperShift) : std::string_view();
}

Type Type::WithLanes(std::int64_t lanes) const {
  if (lanes < 1 || lanes > kMaxLanes) {
    throw BuildError(fmt::format("a vector has 1 to {} lanes, not {}", kMaxLanes, lanes));
  }
  if (is_named()) {
    if (lanes == 1) return *this;
    throw BuildError(fmt::format("the named type {} cannot have lanes", ToString()));
  }
  return FromBits((bits_ & ((1U << kUpperShift) - 1)) | static_cast<std::uint32_t>(lanes - 1)
                                                            << kUpperShift);
}

Type Type::Pointer() const {
  if (pointers() == kMaxPointers) {
    throw BuildError(fmt::format("a type has at most {} levels of pointer", kMaxPointers));
  }
  return FromBits(bits_ + (1U << kPointerShift));
}

Type Type::Element() const {
  if (pointers() > 0) return FromBits(bits_ - (1U << kPointerShift)).WithConst(false);
  return lanes() > 1 ? Type(scalar()) : kUnknownType;
}

std::string Type::ToString() const {
  std::string text = is_const() ? "const " : "";
  text += is_named() ? Printable(name()) : kScalars[static_cast<int>(scalar())].name;
  if (lanes() > 1) text += 'x' + std::to_string(lanes());
  return text.append(pointers(), '*');
}

std::uint64_t Type::NamedHash() const {
  return detail::Mix(detail::HashBytes(name()), bits_ & ((1U << kUpperShift) - 1));
}

std::optional<Type> CommonType(Type a, Type b) {
  a = a.WithConst(false);
  b = b.WithConst(false);
  if (a == b) return a;
  if (a.is_unknown() || b.is_unknown()) return kUnknownType;
  if (a.is_integer() && b.is_integer() && a.lanes() == b.lanes() && a.bits() != b.bits()) {
    return a.bits() > b.bits() ? a : b;
  }
  return std::nullopt;
}

}  // namespace cinn_ir
