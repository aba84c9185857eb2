// Triangle::weighted. Every value is read along the row that stores it: a row spreads its multiples
// to the later columns' sums, and a column's own row collects the later rows' weights.
//
// Each sum takes its terms in the order of rank, whichever other columns are asked for. Outputs lie
// side by side, one in each lane of a vector, so that one value serves them all.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "lanes.hpp"
#include "triangle.hpp"

namespace smo {
namespace {

// Stored rows in one pass over a list of places.
constexpr size_t TOGETHER = 4;

// `own` has the lanes of each of the rows, and `others` those of each of the places.
struct Pass {
    const double* const* rows;
    double *own, *others;
    const uint32_t* places;
    size_t first, last;
};

template <class Real, size_t Rows, bool Spreads>
SMO_INLINE void make_pass(const Pass& given) {
    constexpr size_t WIDTH = sizeof(Real) / sizeof(double);
    const Pass pass = given;  // which no store can then be thought to change
    const double* rows[Rows];
    Real own[Rows], other;
    for (size_t row = 0; row < Rows; ++row) {
        rows[row] = pass.rows[row];
        std::memcpy(&own[row], pass.own + row * WIDTH, sizeof other);
    }
    for (size_t at = pass.first; at < pass.last; ++at) {
        std::memcpy(&other, pass.others + at * WIDTH, sizeof other);
        for (size_t row = 0; row < Rows; ++row) {
            if (Spreads) other += own[row] * rows[row][pass.places[at]];
            else own[row] += other * rows[row][pass.places[at]];
        }
        if (Spreads) std::memcpy(pass.others + at * WIDTH, &other, sizeof other);
    }
    for (size_t row = 0; !Spreads && row < Rows; ++row)
        std::memcpy(pass.own + row * WIDTH, &own[row], sizeof other);
}

template <class Real>
SMO_INLINE void make_pass(const Pass& pass, bool together, bool spreads) {
    if (spreads) together ? make_pass<Real, TOGETHER, true>(pass) : make_pass<Real, 1, true>(pass);
    else together ? make_pass<Real, TOGETHER, false>(pass) : make_pass<Real, 1, false>(pass);
}

struct Path {
    size_t width;
    void (*run)(const Pass&, bool together, bool spreads);
};

template <class Real>
void baseline(const Pass& pass, bool together, bool spreads) {
    make_pass<Real>(pass, together, spreads);
}

#if defined(SMO_AVX2)
SMO_AVX2 void with_avx2(const Pass& pass, bool together, bool spreads) {
    make_pass<WideVector>(pass, together, spreads);
}
#endif

Path path_for(size_t outputs) {
    if (outputs == 1) return {1, baseline<double>};
#if defined(SMO_AVX2)
    if (outputs > 2 && has_avx2()) return {sizeof(WideVector) / sizeof(double), with_avx2};
#endif
    return {sizeof(NarrowVector) / sizeof(double), baseline<NarrowVector>};
}

}  // namespace

// Some examples of the scope by rank, and those without a row last.
struct Triangle::Ranked {
    Ranked(const Triangle& triangle, const Examples& examples) : positions(examples.size()) {
        std::vector<uint32_t> own;
        for (uint32_t example : examples) own.push_back(triangle.ranks_[triangle.slot_of(example)]);
        std::iota(positions.begin(), positions.end(), 0);
        std::stable_sort(positions.begin(), positions.end(),
                         [&](uint32_t a, uint32_t b) { return own[a] < own[b]; });
        for (uint32_t position : positions) {
            slots.push_back(triangle.slots_[examples[position]]);
            ranks.push_back(own[position]);
        }
        places.resize(size());
    }

    size_t size() const { return ranks.size(); }
    size_t first_from(uint32_t rank) const {
        return std::lower_bound(ranks.begin(), ranks.end(), rank) - ranks.begin();
    }
    void place_in(const Band& band) {
        for (size_t at = first_from(band.first); at < size(); ++at)
            places[at] = band.place[slots[at]];
    }

    std::vector<uint32_t> positions, slots, ranks, places;
};

void Triangle::weighted(const Examples& rows, const double* weights, size_t outputs,
                        const Examples& columns, double* sums) const {
    for (uint32_t example : rows) rank_of(example);
    Ranked down(*this, rows), across(*this, columns);
    for (size_t done = 0; done < outputs;) {
        const Path path = path_for(outputs - done);
        const size_t width = path.width, lanes = std::min(width, outputs - done);
        std::vector<double> factors(down.size() * width), spread(across.size() * width);
        std::vector<double> collected = spread;
        for (size_t lane = 0; lane < lanes; ++lane)
            for (size_t at = 0; at < down.size(); ++at)
                factors[at * width + lane] =
                    weights[(done + lane) * rows.size() + down.positions[at]];

        // Takes the next few stored rows from `owner` on, and returns how many.
        const auto advance = [&](const Band& band, size_t owner, size_t end, bool spreads) {
            const Ranked &owners = spreads ? down : across, &others = spreads ? across : down;
            double* own = (spreads ? factors : collected).data() + owner * width;
            double* theirs = (spreads ? spread : factors).data();
            const size_t count = end - owner < TOGETHER ? 1 : TOGETHER;
            const auto start = [&](size_t at) {
                return others.first_from(owners.ranks[owner + at] + !spreads);
            };
            const size_t shared = start(count - 1);
            const double* stored[TOGETHER];
            for (size_t at = 0; at < count; ++at) {
                stored[at] = row(band, owners.ranks[owner + at]);
                path.run({stored + at, own + at * width, theirs, others.places.data(), start(at),
                          shared},
                         false, spreads);
            }
            path.run({stored, own, theirs, others.places.data(), shared, others.size()}, count > 1,
                     spreads);
            return count;
        };
        for (const Band& band : bands_) {
            size_t row = down.first_from(band.first), column = across.first_from(band.first);
            const size_t last_row = down.first_from(band.last),
                         last_column = across.first_from(band.last);
            if (row < last_row) across.place_in(band);
            if (column < last_column) down.place_in(band);
            // In step, so that a row that does both comes from memory once.
            while (row < last_row || column < last_column) {
                if (column == last_column ||
                    (row < last_row && down.ranks[row] <= across.ranks[column]))
                    row += advance(band, row, last_row, true);
                else column += advance(band, column, last_column, false);
            }
        }

        for (size_t lane = 0; lane < lanes; ++lane, ++done)
            for (size_t at = 0; at < across.size(); ++at)
                sums[done * across.size() + across.positions[at]] =
                    spread[at * width + lane] + collected[at * width + lane];
    }
}

}  // namespace smo
