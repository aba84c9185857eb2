// Copies the values that a request wants out of a store's block.
//
// A block is a run of parts. A part is `rows` members, then `columns` members, and its values row
// by row; of a triangle, row k has only its first k + 1. A member is the number of a key. A request
// gives each key its place among the wanted rows and among the wanted columns, or -1. The kernel is
// symmetric, so a value serves both ways round. NaN means unknown, in a block and in the result.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "../../../solvers/native/require.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace relsvm {
namespace {

template <class T, class Shape = nb::ndim<1>>
using Array = nb::ndarray<T, Shape, nb::c_contig, nb::device::cpu>;
using Parts = Array<const int64_t, nb::shape<-1, 3>>;
using Members = Array<const int32_t>;
using Places = Array<const int32_t>;

// Rows of the result that a transposed copy fills at once, so that they stay in the cache.
constexpr size_t BAND = 16;

struct Part {
    const int32_t* members;
    size_t rows, columns, first_value;
    bool triangular;

    size_t start_of(size_t row) const {
        return first_value + (triangular ? row * (row + 1) / 2 : row * columns);
    }
};

std::vector<Part> read_parts(const Parts& parts, const Members& members) {
    std::vector<Part> found;
    size_t member = 0, value = 0;
    for (size_t at = 0; at < parts.shape(0); ++at) {
        const auto rows = static_cast<size_t>(parts(at, 0));
        const auto columns = static_cast<size_t>(parts(at, 1));
        const size_t left = members.size() - member;
        require(rows <= left && columns <= left - rows, "a part has too few members");
        require(!parts(at, 2) || rows == columns, "a triangle is not square");
        found.push_back({members.data() + member, rows, columns, value, parts(at, 2) != 0});
        member += rows + columns;
        value = found.back().start_of(rows);
    }
    return found;
}

// A row or a column of a part, and its place in the request.
struct Match {
    uint32_t own, place;
};

struct Matches {
    std::vector<Match> rows, columns;

    // False if the request wants nothing of the part, this way round.
    bool find(const Part& part, const Places& of_rows, const Places& of_columns) {
        return match(part.members, part.rows, of_rows, rows) &&
               match(part.members + part.rows, part.columns, of_columns, columns);
    }

    static bool match(const int32_t* members, size_t size, const Places& places,
                      std::vector<Match>& found) {
        found.resize(size);
        size_t count = 0;
        for (size_t own = 0; own < size; ++own) {
            require(static_cast<size_t>(members[own]) < places.size(), "a member has no key");
            const int32_t place = places.data()[members[own]];
            found[count] = {static_cast<uint32_t>(own), static_cast<uint32_t>(place)};
            count += place >= 0;
        }
        found.resize(count);
        return count > 0;
    }
};

// Returns 1 if it filled a gap. A file's values need not be aligned.
inline size_t fill(double& gap, const uint8_t* values, size_t at) {
    if (gap == gap) return 0;
    std::memcpy(&gap, values + at * sizeof(double), sizeof(double));
    return gap == gap;
}

size_t copy_straight(const Part& part, const Matches& found, const uint8_t* values, double* out,
                     size_t width) {
    size_t filled = 0;
    for (const Match row : found.rows) {
        const size_t start = part.start_of(row.own);
        const size_t end = part.triangular ? row.own + 1 : part.columns;
        double* line = out + row.place * width;
        for (const Match column : found.columns) {
            if (column.own >= end) break;
            filled += fill(line[column.place], values, start + column.own);
        }
    }
    return filled;
}

size_t copy_transposed(const Part& part, const Matches& found, const uint8_t* values, double* out,
                       size_t width) {
    size_t filled = 0;
    for (size_t first = 0; first < found.columns.size(); first += BAND) {
        const size_t last = std::min(found.columns.size(), first + BAND);
        for (const Match row : found.rows) {
            const size_t start = part.start_of(row.own);
            const size_t end = part.triangular ? row.own + 1 : part.columns;
            for (size_t at = first; at < last && found.columns[at].own < end; ++at) {
                const Match column = found.columns[at];
                filled += fill(out[column.place * width + row.place], values, start + column.own);
            }
        }
    }
    return filled;
}

size_t overlap(const Parts& parts, const Members& members, const Places& row_places,
               const Places& column_places) {
    size_t cells = 0;
    Matches found;
    for (const Part& part : read_parts(parts, members)) {
        if (found.find(part, row_places, column_places))
            cells += found.rows.size() * found.columns.size();
        if (found.find(part, column_places, row_places))
            cells += found.rows.size() * found.columns.size();
    }
    return cells;
}

bool all_below(const Places& places, size_t limit) {
    return std::all_of(places.data(), places.data() + places.size(), [&](int32_t place) {
        return place < 0 || static_cast<size_t>(place) < limit;
    });
}

size_t gather(const Parts& parts, const Members& members, const Places& row_places,
              const Places& column_places, const Array<const uint8_t>& values,
              const Array<double, nb::ndim<2>>& out) {
    require(all_below(row_places, out.shape(0)) && all_below(column_places, out.shape(1)),
            "a place is outside the result");
    size_t filled = 0;
    Matches found;
    for (const Part& part : read_parts(parts, members)) {
        require(part.start_of(part.rows) <= values.size() / sizeof(double),
                "a part has too few values");
        if (found.find(part, row_places, column_places))
            filled += copy_straight(part, found, values.data(), out.data(), out.shape(1));
        if (found.find(part, column_places, row_places))
            filled += copy_transposed(part, found, values.data(), out.data(), out.shape(1));
    }
    return filled;
}

}  // namespace
}  // namespace relsvm

// A call covers one block, which takes milliseconds, so it need not poll for Ctrl-C.
NB_MODULE(_gather, module) {
    const nb::call_guard<nb::gil_scoped_release> unlocked;
    module.def("overlap", relsvm::overlap, "parts"_a, "members"_a, "row_places"_a,
               "column_places"_a, unlocked);
    module.def("gather", relsvm::gather, "parts"_a, "members"_a, "row_places"_a, "column_places"_a,
               "values"_a, "out"_a.noconvert(), unlocked);
}
