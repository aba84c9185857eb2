// A feature's key: XXH64 of its spelling in UTF-8, seeded with the version of the spellings.
// xxHash's Python package gives the same keys, but ships no header to build against.
#pragma once

#include <cstdint>
#include <string_view>

namespace relsvm::rules {

// Rises whenever a feature's definition or spelling changes.
constexpr uint64_t KEY_VERSION = 1;

uint64_t key_of(std::string_view spelling);

}  // namespace relsvm::rules
