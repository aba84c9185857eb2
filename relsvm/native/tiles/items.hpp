// Vectors, a row each, and a kernel that is a function of their dot products.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace relsvm::tiles {

// A view of arrays that outlive it, in one of four forms.
struct Items {
    enum Form { REALS, BYTES, SPARSE, SETS };

    Form form;
    size_t size, width;
    // Of REALS, all values; of BYTES, each row's unit; of SPARSE, each entry's; of SETS, each
    // set's.
    const double* values;
    const int8_t* codes = nullptr;
    // A sparse row is one run of `columns`, or so many `sets`. A column has the same set in any
    // row, and the column `width` meets nothing.
    const int64_t* starts = nullptr;
    const int32_t* columns = nullptr;
    size_t sets = 0;

    // A row's sets, in runs whose members a 16-bit number can count.
    template <class Visit>
    void each_run(size_t row, Visit visit) const {
        for (size_t set = 0, own = row * sets; set < sets; ++set, ++own)
            for (int64_t at = starts[own]; at < starts[own + 1]; at += UINT16_MAX)
                visit(set, values[own], columns + at,
                      static_cast<size_t>(std::min<int64_t>(starts[own + 1] - at, UINT16_MAX)));
    }

    // A set's members have the value 1.
    template <class Visit>
    void each_entry(size_t row, Visit visit) const {
        const size_t runs = std::max<size_t>(sets, 1);
        for (int64_t at = starts[row * runs]; at < starts[(row + 1) * runs]; ++at)
            visit(columns[at], sets ? 1 : values[at]);
    }

    // With the bits that a tile gives for the row with itself.
    double square(size_t row) const {
        double sum = 0;
        if (form == SPARSE) each_entry(row, [&](int32_t, double value) { sum += value * value; });
        each_run(row,
                 [&](size_t, double value, auto, size_t count) { sum += count * (value * value); });
        if (form == REALS)
            for (size_t at = row * width; at < (row + 1) * width; ++at)
                sum += values[at] * values[at];
        if (form != BYTES) return sum;
        int32_t whole = 0;
        for (size_t at = row * width; at < (row + 1) * width; ++at) whole += codes[at] * codes[at];
        return whole * (values[row] * values[row]);
    }
};

// So that no sum of BYTES' products passes 32 bits.
constexpr size_t WIDEST_BYTES = (1 << 17) - 1;

// Items with what a kernel needs of each: half its square for an RBF, and its scale, if any.
struct Side {
    Items items;
    const double* halves;
    const double* scales;
};

struct Function {
    enum Kind { LINEAR, POLY, RBF, SIGMOID };

    Kind kind;
    double gamma, coef0;
    uint64_t degree;
};

struct Term {
    Side rows, columns;
    Function function;
    double weight;
};

// Numbers of items.
struct Chosen {
    const int64_t* numbers;
    size_t count;

    size_t operator[](size_t at) const { return static_cast<size_t>(numbers[at]); }
    Chosen run(size_t start, size_t most) const {
        return {numbers + start, std::min(most, count - start)};
    }
};

}  // namespace relsvm::tiles
