#include "vocabulary.hpp"

#include <random>

#include "../../../solvers/native/prefetch.hpp"
#include "../limits.hpp"

namespace relsvm::rules {
namespace {

// Keys may come from a file, which must not be able to aim them at one slot. No number depends
// on this.
const uint64_t SALT = uint64_t{std::random_device()()} << 16;

}  // namespace

size_t Vocabulary::home_of(uint64_t key) const {
    key = (key ^ SALT) * 0xBF58476D1CE4E5B9;
    return (key ^ key >> 32) * 0x9E3779B97F4A7C15 >> (64 - bits_);
}

size_t Vocabulary::slot_of(uint64_t key) const {
    size_t slot = home_of(key);
    while (slots_[slot] != EMPTY && keys_[slots_[slot]] != key)
        slot = (slot + 1) & (slots_.size() - 1);
    return slot;
}

int32_t Vocabulary::number_of(uint64_t key) {
    int32_t& slot = slots_[slot_of(key)];
    if (slot != EMPTY) return slot;
    require_within(keys_.size() + 1, INT32_MAX - 1, "distinct features");
    const int32_t number = slot = static_cast<int32_t>(keys_.size());
    keys_.push_back(key);
    if (2 * keys_.size() > slots_.size()) {
        slots_.assign(size_t{1} << ++bits_, EMPTY);
        for (int32_t known = 0; known <= number; ++known) slots_[slot_of(keys_[known])] = known;
    }
    return number;
}

void Vocabulary::prefetch_after(const uint64_t* keys, size_t at, size_t count) const {
    if (at + 16 >= count) return;
    prefetch(&slots_[home_of(keys[at + 16])]);
    const int32_t number = slots_[home_of(keys[at + 8])];
    if (number != EMPTY) prefetch(&keys_[number]);
}

void Vocabulary::add(const uint64_t* keys, size_t count, int32_t* numbers) {
    for (size_t at = 0; at < count; ++at) {
        prefetch_after(keys, at, count);
        numbers[at] = number_of(keys[at]);
    }
}

void Vocabulary::find(const uint64_t* keys, size_t count, int32_t* numbers) const {
    for (size_t at = 0; at < count; ++at) {
        prefetch_after(keys, at, count);
        const int32_t number = slots_[slot_of(keys[at])];
        numbers[at] = number == EMPTY ? static_cast<int32_t>(keys_.size()) : number;
    }
}

bool Vocabulary::insert(uint64_t key) {
    const size_t before = keys_.size();
    return static_cast<size_t>(number_of(key)) == before;
}

void Vocabulary::clear() {
    keys_.clear();
    slots_.assign(size_t{1} << (bits_ = LEAST_BITS), EMPTY);
}

}  // namespace relsvm::rules
