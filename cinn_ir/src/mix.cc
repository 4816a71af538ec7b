#include <cinn_ir/detail/mix.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace cinn_ir::detail {

std::uint64_t HashBytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace cinn_ir::detail
