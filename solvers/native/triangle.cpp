#include "triangle.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "prefetch.hpp"

namespace smo {
namespace {

// A band's order of columns takes the memory of half a row, so many thin bands are merged.
constexpr size_t FREE_BANDS = 32, ROWS_A_BAND = 64;

void require_distinct(Examples examples) {
    std::sort(examples.begin(), examples.end());
    require(std::adjacent_find(examples.begin(), examples.end()) == examples.end(),
            "an example is given twice");
}

}  // namespace

Triangle::Triangle(size_t size, double* values, size_t room)
    : values_(values), room_(room), slots_(size, NONE) {}

uint32_t Triangle::slot_of(uint32_t example) const {
    require(example < slots_.size() && slots_[example] != NONE, "an example is out of scope");
    return slots_[example];
}

uint32_t Triangle::rank_of(uint32_t example) const {
    const uint32_t rank = ranks_[slot_of(example)];
    require(rank != NONE, "an example has no row");
    return rank;
}

const Triangle::Band& Triangle::band_of(uint32_t rank) const {
    return *std::partition_point(bands_.begin(), bands_.end(),
                                 [&](const Band& band) { return band.last <= rank; });
}

void Triangle::rescope(const Examples& kept, const Examples& added) {
    std::vector<uint32_t> old_slots;
    for (uint32_t example : kept) old_slots.push_back(slot_of(example));
    std::stable_sort(old_slots.begin(), old_slots.end(),
                     [&](uint32_t a, uint32_t b) { return ranks_[a] < ranks_[b]; });
    Examples scope;
    size_t rows = 0;
    for (uint32_t slot : old_slots) {
        scope.push_back(scope_[slot]);
        rows += ranks_[slot] != NONE;
    }
    for (uint32_t example : added) {
        require(example < slots_.size(), "an example is past the matrix");
        scope.push_back(example);
    }
    require_distinct(scope);
    require(packed(rows, scope.size()) <= room_, "the rows do not fit");

    // In place: narrowing moves each row towards the front, and widening towards the back.
    std::vector<double> buffer(kept.size());
    for (size_t rank = 0; rank < rows; ++rank) {
        const uint32_t old_rank = ranks_[old_slots[rank]];
        const Band& band = band_of(old_rank);
        const double* old_row = row(band, old_rank);
        for (size_t at = rank; at < kept.size(); ++at)
            buffer[at] = old_row[band.place[old_slots[at]]];
        std::copy(buffer.begin() + rank, buffer.end(), values_ + packed(rank, kept.size()));
    }
    for (size_t rank = added.empty() ? 0 : rows; rank-- > 0;)
        std::memmove(values_ + packed(rank, scope.size()), values_ + packed(rank, kept.size()),
                     (kept.size() - rank) * sizeof(double));

    for (uint32_t example : scope_) slots_[example] = NONE;
    scope_ = std::move(scope);
    for (uint32_t slot = 0; slot < scope_.size(); ++slot) slots_[scope_[slot]] = slot;
    ranks_.assign(scope_.size(), NONE);
    ranked_.clear();
    bands_.clear();
    std::vector<uint32_t> first_slots(rows);
    std::iota(first_slots.begin(), first_slots.end(), 0);
    add_band(first_slots);
}

void Triangle::add_rows(const Examples& examples) {
    require_distinct(examples);
    require(ranked_.size() + examples.size() <= scope_.size() &&
                packed(ranked_.size() + examples.size(), scope_.size()) <= room_,
            "the rows do not fit");
    if (bands_.size() > FREE_BANDS + ranked_.size() / ROWS_A_BAND) rescope(Examples(scope_), {});
    std::vector<uint32_t> slots;
    for (uint32_t example : examples) {
        slots.push_back(slot_of(example));
        require(ranks_[slots.back()] == NONE, "an example has a row already");
    }
    add_band(slots);
}

void Triangle::add_band(const std::vector<uint32_t>& slots) {
    if (slots.empty()) return;
    const auto first = static_cast<uint32_t>(ranked_.size());
    std::vector<uint32_t> place(scope_.size(), NONE);
    uint32_t next = 0;
    for (uint32_t slot : slots) {
        ranks_[slot] = first + next;
        ranked_.push_back(slot);
        place[slot] = next++;
    }
    for (size_t slot = 0; slot < scope_.size(); ++slot)
        if (ranks_[slot] == NONE) place[slot] = next++;
    bands_.push_back({first, static_cast<uint32_t>(ranked_.size()), std::move(place)});
}

void Triangle::write(const Examples& owners, const Examples& others, const double* values,
                     ptrdiff_t owner_stride, ptrdiff_t other_stride) {
    std::vector<uint32_t> slots;
    for (uint32_t example : others) slots.push_back(slot_of(example));
    for (size_t start = 0; start < slots.size(); start += RUN)
        for (size_t owner = 0; owner < owners.size(); ++owner) {
            const uint32_t rank = rank_of(owners[owner]);
            const Band& band = band_of(rank);
            double* out = row(band, rank);
            const double* given = values + static_cast<ptrdiff_t>(owner) * owner_stride;
            for (size_t at = start, end = std::min(slots.size(), start + RUN); at < end; ++at)
                if (ranks_[slots[at]] >= rank)
                    out[band.place[slots[at]]] = given[static_cast<ptrdiff_t>(at) * other_stride];
        }
}

void Triangle::read(const Examples& rows, const Examples& columns, double* out) const {
    RowReader reader(*this);
    reader.focus(columns);
    for (size_t at = 0; at < rows.size(); ++at) {
        double* own = out + at * columns.size();
        reader.read(&rows[at], &own, 1);
    }
}

void RowReader::focus(const Examples& columns) {
    std::vector<uint32_t> all(columns.size());
    std::iota(all.begin(), all.end(), 0);
    focus(columns, all);
}

void RowReader::focus(const Examples& columns, const std::vector<uint32_t>& wanted) {
    const Triangle& triangle = triangle_;
    // A counting sort by rank.
    const size_t rowless = triangle.ranked_.size();
    const auto key = [&](uint32_t target) {
        return std::min<size_t>(triangle.ranks_[triangle.slot_of(columns[target])], rowless);
    };
    std::vector<uint32_t> starts(rowless + 2);
    for (uint32_t target : wanted) ++starts[key(target) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    band_ends_.clear();
    for (const auto& band : triangle.bands_) band_ends_.push_back(starts[band.last]);
    targets_.resize(wanted.size());
    for (uint32_t target : wanted) targets_[starts[key(target)]++] = target;

    slots_.clear();
    ranks_.clear();
    rows_.clear();
    for (uint32_t target : targets_) {
        slots_.push_back(triangle.slots_[columns[target]]);
        ranks_.push_back(triangle.ranks_[slots_.back()]);
    }
    for (size_t band = 0; band < band_ends_.size(); ++band)
        while (rows_.size() < band_ends_[band])
            rows_.push_back(triangle.row(triangle.bands_[band], ranks_[rows_.size()]));
}

size_t RowReader::position_of(uint32_t example) const {
    return std::lower_bound(ranks_.begin(), ranks_.end(), triangle_.rank_of(example)) -
           ranks_.begin();
}

void RowReader::read(const uint32_t* examples, double* const* outs, size_t count) const {
    size_t shared = targets_.size();
    for (size_t row = 0; row < count; ++row) shared = std::min(shared, position_of(examples[row]));
    read_down(examples, outs, count, 0, shared);
    const uint32_t *targets = targets_.data(), *slots = slots_.data();
    for (size_t row = 0; row < count; ++row) {
        const size_t earlier = position_of(examples[row]);
        read_down(examples + row, outs + row, 1, shared, earlier);
        const uint32_t rank = triangle_.rank_of(examples[row]);
        const Triangle::Band& band = triangle_.band_of(rank);
        const double* own = triangle_.row(band, rank);
        const uint32_t* places = band.place.data();
        double* out = outs[row];
        for (size_t at = earlier, end = targets_.size(); at < end; ++at)
            out[targets[at]] = own[places[slots[at]]];
    }
}

void RowReader::read_down(const uint32_t* examples, double* const* outs, size_t count, size_t at,
                          size_t last) const {
    constexpr size_t AHEAD = 8;
    const uint32_t* targets = targets_.data();
    const double* const* rows = rows_.data();
    for (size_t band = 0; at < last; ++band) {
        const size_t end = std::min(last, band_ends_[band]);
        uint32_t places[TOGETHER];
        for (size_t row = 0; row < count; ++row)
            places[row] = triangle_.bands_[band].place[triangle_.slots_[examples[row]]];
        if (count == 1)
            for (; at < end; ++at) outs[0][targets[at]] = rows[at][places[0]];
        for (; at < end; ++at) {
            const double* later = rows[std::min(at + AHEAD, end - 1)];
            for (size_t row = 0; row < count; ++row) {
                prefetch(later + places[row]);
                outs[row][targets[at]] = rows[at][places[row]];
            }
        }
    }
}

}  // namespace smo
