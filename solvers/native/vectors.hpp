// What the two layouts of the cache share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "require.hpp"

namespace smo {

using Examples = std::vector<uint32_t>;

// Columns that one pass of a transposition copies, so that their lines stay in the processor's
// cache from row to row.
constexpr size_t RUN = 256;

}  // namespace smo
