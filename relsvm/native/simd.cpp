#include "simd.hpp"

#include <cstring>
#include <utility>

#include "instruction_sets.hpp"

namespace relsvm {
namespace {

// `Real` and `Bits` hold a double and a 64-bit integer in each lane. They are passed only by
// reference, since by value their calling convention would depend on the instruction set.
template <class Real, class Bits>
struct Routines {
    static constexpr size_t WIDTH = sizeof(Real) / sizeof(double);

    template <class To, class From>
    RELSVM_INLINE static void load(To& to, const From* from) {
        std::memcpy(&to, from, sizeof to);
    }
    RELSVM_INLINE static void store(double* to, const Real& from) {
        std::memcpy(to, &from, sizeof from);
    }

    RELSVM_INLINE static void fill(double* out, double value, size_t count) {
        const Real values = Real{} + value;
        for (size_t at = 0; at < count; at += WIDTH) store(out + at, values);
    }

    RELSVM_INLINE static void scale(double* out, const double* values, double factor,
                                    size_t count) {
        for (size_t at = 0; at < count; at += WIDTH) {
            Real value;
            load(value, values + at);
            store(out + at, value * factor);
        }
    }

    RELSVM_INLINE static void add_scaled(double* out, const double* values, double factor,
                                         size_t count) {
        for (size_t at = 0; at < count; at += WIDTH) {
            Real sum, value;
            load(sum, out + at);
            load(value, values + at);
            store(out + at, sum + value * factor);
        }
    }

    RELSVM_INLINE static void products(double* parts, const double* left, const double* right,
                                       size_t count) {
        Real sums[PARTS / WIDTH] = {};
        for (size_t start = 0; start < count; start += PARTS)
            for (size_t part = 0; part < PARTS / WIDTH; ++part) {
                Real first, second;
                load(first, left + start + part * WIDTH);
                load(second, right + start + part * WIDTH);
                sums[part] += first * second;
            }
        std::memcpy(parts, sums, sizeof sums);
    }

    RELSVM_INLINE static void flag_positive(uint64_t* out, const double* values, uint64_t flag,
                                            size_t count) {
        for (size_t at = 0; at < count; at += WIDTH) {
            Bits flags;
            Real value;
            load(flags, out + at);
            load(value, values + at);
            flags |= value > 0 ? Bits{} + flag : Bits{};
            std::memcpy(out + at, &flags, sizeof flags);
        }
    }

    RELSVM_INLINE static void totals(const Grid& grid, size_t count, double* out) {
        fill(out, 0, count);
        for (size_t row = 0; row < grid.rows; ++row)
            for (size_t column = 0; column < grid.columns; ++column)
                add_scaled(out, grid.cells + row * grid.row_step + column * grid.column_step, 1,
                           count);
    }

    struct SideBySide {
        Grid grid;
        void transpose() {}
        RELSVM_INLINE void read(Real& weight, size_t row, size_t column, size_t lane) const {
            load(weight, grid.cells + row * grid.row_step + column * grid.column_step + lane);
        }
    };

    struct Masked {
        Grid grid;
        const uint64_t *rows, *columns;
        void transpose() { std::swap(rows, columns); }
        RELSVM_INLINE void read(Real& weight, size_t row, size_t column, size_t lane) const {
            Bits used_rows, used_columns, bits;
            load(used_rows, rows + lane);
            load(used_columns, columns + lane);
            weight = Real{} + grid.at(row, column);
            load(bits, &weight);
            bits &= ((used_rows >> row & 1) - 1) & ((used_columns >> column & 1) - 1);
            load(weight, &bits);
        }
    };

    RELSVM_INLINE static void raise(Real& best, const Real& other) {
        best = best > other ? best : other;
    }

    template <size_t Set, size_t... Row>
    RELSVM_INLINE static void extend(Real* best, const Real* weights, std::index_sequence<Row...>) {
        ((Set >> Row & 1 ? raise(best[Set], best[Set ^ (size_t{1} << Row)] + weights[Row])
                         : void()),
         ...);
    }

    // best[set] is the heaviest matching of that set of rows into the columns seen so far. It is
    // unrolled at compile time, which leaves no branch to mispredict.
    template <size_t Rows, class Weights, size_t... Set>
    RELSVM_INLINE static void by_subsets(const Weights& source, size_t count, double* out,
                                         std::index_sequence<Set...>) {
        constexpr size_t all = sizeof...(Set) - 1;
        for (size_t lane = 0; lane < count; lane += WIDTH) {
            Real best[all + 1], weights[Rows];
            ((best[Set] = Real{}), ...);
            for (size_t column = 0; column < source.grid.columns; ++column) {
                for (size_t row = 0; row < Rows; ++row)
                    source.read(weights[row], row, column, lane);
                (extend<all - Set>(best, weights, std::make_index_sequence<Rows>{}), ...);
            }
            store(out + lane, best[all]);
        }
    }

    template <size_t Rows, class Weights>
    RELSVM_INLINE static void with_rows(const Weights& source, size_t count, double* out) {
        if constexpr (Rows == 0) fill(out, 0, count);
        else if (source.grid.rows < Rows) with_rows<Rows - 1>(source, count, out);
        else by_subsets<Rows>(source, count, out, std::make_index_sequence<size_t{1} << Rows>{});
    }

    template <class Weights>
    RELSVM_INLINE static void assign(Weights source, size_t count, double* out) {
        if (source.grid.rows > source.grid.columns) {
            std::swap(source.grid.rows, source.grid.columns);
            std::swap(source.grid.row_step, source.grid.column_step);
            source.transpose();
        }
        with_rows<MAX_LANE_ASSIGNMENT>(source, count, out);
    }

    RELSVM_INLINE static void assignments(const Grid& grid, size_t count, double* out) {
        assign(SideBySide{grid}, count, out);
    }

    RELSVM_INLINE static void assignments_without(const Grid& grid, const uint64_t* rows,
                                                  const uint64_t* columns, size_t count,
                                                  double* out) {
        assign(Masked{grid, rows, columns}, count, out);
    }
};

template <auto routine>
struct Baseline;
template <class... Arguments, void (*routine)(Arguments...)>
struct Baseline<routine> {
    static void call(Arguments... arguments) { routine(arguments...); }
};

template <template <auto> class Compiled, class Set>
VectorPath path(std::string_view name) {
    return {name,
            Compiled<Set::fill>::call,
            Compiled<Set::scale>::call,
            Compiled<Set::add_scaled>::call,
            Compiled<Set::products>::call,
            Compiled<Set::flag_positive>::call,
            Compiled<Set::totals>::call,
            Compiled<Set::assignments>::call,
            Compiled<Set::assignments_without>::call};
}

#if defined(__GNUC__)
using TwoLanes =
    Routines<double __attribute__((vector_size(16))), uint64_t __attribute__((vector_size(16)))>;
#endif

#if defined(__GNUC__) && defined(__x86_64__)
using FourLanes =
    Routines<double __attribute__((vector_size(32))), uint64_t __attribute__((vector_size(32)))>;
#endif

std::vector<VectorPath> find_paths() {
    std::vector<VectorPath> paths;
#if defined(__GNUC__) && defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) paths.push_back(path<WithAvx2, FourLanes>("avx2"));
    paths.push_back(path<Baseline, TwoLanes>("sse2"));
#elif defined(__GNUC__) && defined(__aarch64__)
    paths.push_back(path<Baseline, TwoLanes>("neon"));
#endif
    paths.push_back(path<Baseline, Routines<double, uint64_t>>("scalar"));
    return paths;
}

}  // namespace

const std::vector<VectorPath>& vector_paths() {
    static const std::vector<VectorPath> paths = find_paths();
    return paths;
}

}  // namespace relsvm
