// The engine's stated limits; docs/reference/limits.md gives the reasons.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace relsvm {

constexpr size_t MAX_DEPTH = 10'000;
constexpr size_t MAX_NODES = 1'000'000;
constexpr size_t MAX_PLACEHOLDERS = 1'000;
// Matching node pairs of one example with itself. It bounds the Δ values held at once.
constexpr uint64_t MAX_MATCHES = 100'000'000;
// Records of one kind (terms, monomials, beam entries) that a search may hold at once.
constexpr size_t MAX_SEARCH_ITEMS = 4'000'000;
// Nesting of a search, which recurses.
constexpr size_t MAX_SEARCH_DEPTH = 1'000;
// Elementary steps that the exact method may spend on one kernel value.
constexpr uint64_t MAX_SEARCH_STEPS = 200'000'000;

// Whoever knows which examples were at work fills them in on the way up.
struct LimitError : std::runtime_error {
    int64_t row = -1, column = -1;
    using std::runtime_error::runtime_error;
};

inline void require_within(uint64_t amount, uint64_t limit, const char* what) {
    if (amount > limit) throw LimitError("more than " + std::to_string(limit) + " " + what);
}

}  // namespace relsvm
