// The two hash tables of the engine. Both are flat, since look-ups sit in its inner loops.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace relsvm {

constexpr uint32_t NONE = UINT32_MAX;

inline uint64_t mix(uint64_t bits) {
    bits *= 0x9E3779B97F4A7C15ull;
    return bits ^ (bits >> 32);
}

inline size_t power_of_two_from(size_t least) {
    size_t power = 1;
    while (power < least) power *= 2;
    return power;
}

// Numbers byte strings in order of first appearance.
class Interner {
public:
    uint32_t size() const { return static_cast<uint32_t>(starts_.size() - 1); }

    std::string_view operator[](uint32_t id) const {
        return {bytes_.data() + starts_[id], starts_[id + 1] - starts_[id]};
    }

    uint32_t find(std::string_view key) const { return cells_[probe(key, hash(key))].id; }

    uint32_t intern(std::string_view key) {
        const uint32_t code = hash(key);
        Cell& cell = cells_[probe(key, code)];
        if (cell.id != NONE) return cell.id;
        cell = {code, size()};
        bytes_.append(key);
        starts_.push_back(bytes_.size());
        if (2 * size_t{size()} > cells_.size()) grow();
        return size() - 1;
    }

    void clear() {
        cells_.assign(16, Cell{});
        bytes_.clear();
        starts_.resize(1);
    }

private:
    struct Cell {
        uint32_t code = 0, id = NONE;
    };

    static uint32_t hash(std::string_view key) {
        uint64_t state = key.size(), word = 0;
        if (key.size() < 8) {
            for (char byte : key) word = word << 8 | static_cast<unsigned char>(byte);
        } else {
            for (size_t at = 0; at + 8 < key.size(); at += 8) {
                std::memcpy(&word, key.data() + at, 8);
                state = mix(state ^ word);
            }
            std::memcpy(&word, key.data() + key.size() - 8, 8);
        }
        return static_cast<uint32_t>(mix(mix(state ^ word)));
    }

    size_t probe(std::string_view key, uint32_t code) const {
        const size_t mask = cells_.size() - 1;
        size_t at = code & mask;
        while (cells_[at].id != NONE && (cells_[at].code != code || (*this)[cells_[at].id] != key))
            at = (at + 1) & mask;
        return at;
    }

    void grow() {
        std::vector<Cell> old(cells_.size() * 4);
        old.swap(cells_);
        const size_t mask = cells_.size() - 1;
        for (const Cell& cell : old) {
            if (cell.id == NONE) continue;
            size_t at = cell.code & mask;
            while (cells_[at].id != NONE) at = (at + 1) & mask;
            cells_[at] = cell;
        }
    }

    std::vector<Cell> cells_ = std::vector<Cell>(16);
    std::string bytes_;
    std::vector<size_t> starts_ = {0};
};

// Numbers integers in order of first appearance.
template <class Key>
class BasicNumbering {
public:
    BasicNumbering() : BasicNumbering(7) {}
    explicit BasicNumbering(size_t expected) : cells_(power_of_two_from(2 * expected + 2)) {}

    uint32_t size() const { return size_; }

    uint32_t find(Key key) const { return cells_[probe(key)].id; }

    uint32_t intern(Key key) {
        Cell& cell = cells_[probe(key)];
        if (cell.id != NONE) return cell.id;
        cell = {key, size_++};
        if (2 * size_t{size_} > cells_.size()) grow();
        return size_ - 1;
    }

private:
    struct Cell {
        Key key = 0;
        uint32_t id = NONE;
    };

    size_t probe(Key key) const {
        const size_t mask = cells_.size() - 1;
        size_t at = mix(key ^ (key >> 23)) & mask;
        while (cells_[at].id != NONE && cells_[at].key != key) at = (at + 1) & mask;
        return at;
    }

    void grow() {
        std::vector<Cell> old(cells_.size() * 4);
        old.swap(cells_);
        for (const Cell& cell : old)
            if (cell.id != NONE) cells_[probe(cell.key)] = cell;
    }

    std::vector<Cell> cells_;
    uint32_t size_ = 0;
};

using Numbering = BasicNumbering<uint64_t>;

// A view of consecutive elements, until C++20's std::span can be assumed.
template <class T>
struct Span {
    const T *first, *last;
    const T* begin() const { return first; }
    const T* end() const { return last; }
    size_t size() const { return static_cast<size_t>(last - first); }
    const T& operator[](size_t at) const { return first[at]; }
};

template <class T>
Span<T> span(const std::vector<T>& items, size_t from, size_t to) {
    return {items.data() + from, items.data() + to};
}

// Scratch memory only ever grows, and is not cleared.
template <class T>
T* at_least(std::vector<T>& scratch, size_t size) {
    if (scratch.size() < size) {
        scratch = std::vector<T>();  // frees the old memory first
        scratch.resize(size + size / 8);
    }
    return scratch.data();
}

}  // namespace relsvm
