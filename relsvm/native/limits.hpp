// The engine's stated limits; docs/limits.md explains each one.
#pragma once

#include <cstddef>
#include <cstdint>

namespace relsvm {

constexpr size_t MAX_DEPTH = 10'000;
constexpr size_t MAX_NODES = 1'000'000;
constexpr size_t MAX_PLACEHOLDERS = 1'000;
// Matching node pairs of one example with itself. It bounds the Δ values held at once.
constexpr uint64_t MAX_MATCHES = 100'000'000;
// Δ values that depend on several placeholders, held at once.
constexpr size_t MAX_GATES = 4'000'000;
// Elementary steps that the exact method may spend on one kernel value.
constexpr uint64_t MAX_SEARCH_STEPS = 200'000'000;

}  // namespace relsvm
