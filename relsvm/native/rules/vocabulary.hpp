// Numbers distinct keys in order of first appearance, which keeps the frequent ones together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace relsvm::rules {

class Vocabulary {
public:
    const std::vector<uint64_t>& keys() const { return keys_; }

    void add(const uint64_t* keys, size_t count, int32_t* numbers);
    // A key that is not here gets the number keys().size().
    void find(const uint64_t* keys, size_t count, int32_t* numbers) const;

    bool has(uint64_t key) const { return slots_[slot_of(key)] != EMPTY; }
    // Whether the key is new.
    bool insert(uint64_t key);
    void clear();

private:
    static constexpr int32_t EMPTY = -1;
    static constexpr int LEAST_BITS = 9;

    size_t home_of(uint64_t key) const;
    size_t slot_of(uint64_t key) const;
    int32_t number_of(uint64_t key);
    void prefetch_after(const uint64_t* keys, size_t at, size_t count) const;

    std::vector<uint64_t> keys_;
    // Open addressing over positions in keys_; never more than half full.
    int bits_ = LEAST_BITS;
    std::vector<int32_t> slots_ = std::vector<int32_t>(size_t{1} << LEAST_BITS, EMPTY);
};

}  // namespace relsvm::rules
