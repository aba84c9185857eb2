#include "key.hpp"

#include <cstring>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "keys are defined on little-endian words"
#endif

namespace relsvm::rules {
namespace {

constexpr uint64_t P1 = 0x9E3779B185EBCA87, P2 = 0xC2B2AE3D27D4EB4F, P3 = 0x165667B19E3779F9,
                   P4 = 0x85EBCA77C2B2AE63, P5 = 0x27D4EB2F165667C5;

uint64_t rotated(uint64_t bits, int by) { return bits << by | bits >> (64 - by); }
uint64_t mixed(uint64_t state, uint64_t word) { return rotated(state + word * P2, 31) * P1; }

template <class Word>
uint64_t take(std::string_view& bytes) {
    Word word;
    std::memcpy(&word, bytes.data(), sizeof word);
    bytes.remove_prefix(sizeof word);
    return word;
}

}  // namespace

uint64_t key_of(std::string_view bytes) {
    const uint64_t size = bytes.size();
    uint64_t hash = KEY_VERSION + P5;
    if (size >= 32) {
        uint64_t lanes[] = {KEY_VERSION + P1 + P2, KEY_VERSION + P2, KEY_VERSION, KEY_VERSION - P1};
        while (bytes.size() >= 32)
            for (uint64_t& lane : lanes) lane = mixed(lane, take<uint64_t>(bytes));
        hash = rotated(lanes[0], 1) + rotated(lanes[1], 7) + rotated(lanes[2], 12) +
               rotated(lanes[3], 18);
        for (const uint64_t lane : lanes) hash = (hash ^ mixed(0, lane)) * P1 + P4;
    }
    hash += size;
    while (bytes.size() >= 8) hash = rotated(hash ^ mixed(0, take<uint64_t>(bytes)), 27) * P1 + P4;
    if (bytes.size() >= 4) hash = rotated(hash ^ take<uint32_t>(bytes) * P1, 23) * P2 + P3;
    while (!bytes.empty()) hash = rotated(hash ^ take<uint8_t>(bytes) * P5, 11) * P1;
    hash = (hash ^ hash >> 33) * P2;
    hash = (hash ^ hash >> 29) * P3;
    return hash ^ hash >> 32;
}

}  // namespace relsvm::rules
