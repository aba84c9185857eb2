// Python's view of the pair kernel over partial trees.
#include <nanobind/stl/tuple.h>

#include "binding.hpp"
#include "blame.hpp"
#include "pairs.hpp"

namespace relsvm::partial {
namespace {

using namespace nb::literals;

constexpr size_t COLUMNS_A_TASK = 256;

struct PairMatrix {
    PairMatrix(const PairForest& rows, const PairForest& columns)
        : rows(rows), columns(columns), keys(rows.forest.keys_in(columns.forest)) {}

    double value(PairRow& scratch, int64_t row, int64_t column, ThreadState& thread,
                 std::vector<Link>* winner = nullptr) const {
        const Bracket found =
            naming_examples(row, column, [&] { return scratch.value(column, thread, winner); });
        if (found.gap() > ROUNDING * found.best) {
            std::lock_guard lock(mutex);
            cutoffs.emplace_back(row, column, found.gap());
        }
        return found.best;
    }

    auto take_cutoffs() {
        std::lock_guard lock(mutex);
        return std::exchange(cutoffs, {});
    }

    const PairForest &rows, &columns;
    std::vector<uint32_t> keys;
    // The row, column and gap of each search that stopped at its limit.
    mutable std::vector<std::tuple<int64_t, int64_t, double>> cutoffs;
    mutable std::mutex mutex;
};

void make_forest(PairForest* self, const std::vector<std::string_view>& trees, double decay,
                 double mu, double terminal_factor, std::optional<size_t> max_subsequence,
                 bool normalize, std::string_view aggregate, bool product, bool best_on_limit) {
    require(max_subsequence != 0u, "max_subsequence is 0");
    Spec spec;
    spec.kind = Kind::ptk;
    spec.decay = decay;
    spec.mu = mu;
    spec.terminal_factor = terminal_factor;
    spec.max_subsequence = max_subsequence.value_or(UNCAPPED);
    spec.normalize = normalize;
    spec.slots = 2;
    spec.marks = aggregate == "none" ? Marks::drop : Marks::keep;
    spec.aggregate = aggregate == "max"   ? Aggregate::max
                     : aggregate == "sum" ? Aggregate::sum
                                          : Aggregate::mean;
    spec.product = product;
    spec.best_on_limit = best_on_limit;
    spec.method = Method::naive;  // which shares no subtrees
    run_tasks<NoScratch>(1, 1, [&](size_t, ThreadState& thread, auto&) {
        new (self) PairForest(spec, trees, thread);
    });
}

uint64_t block(const PairMatrix& matrix, const Numbers& row_numbers, const Numbers& column_numbers,
               bool upper, const Array<double, 2>& out, size_t threads) {
    const Span<int64_t> rows = numbers_below(matrix.rows.forest.size(), row_numbers),
                        columns = numbers_below(matrix.columns.forest.size(), column_numbers);
    const size_t width = columns.size(), runs = (width + COLUMNS_A_TASK - 1) / COLUMNS_A_TASK;
    require(out.shape(0) == rows.size() && out.shape(1) == width, "the block has the wrong shape");
    require(!upper || rows.size() == width, "only a square block has a triangle");

    const auto task = [&](size_t number, ThreadState& thread, PairRow& scratch) {
        const size_t row = number / runs, first = number % runs * COLUMNS_A_TASK;
        const size_t last = std::min(first + COLUMNS_A_TASK, width);
        scratch.set_row(matrix.rows, rows[row], matrix.keys.data(), matrix.columns);
        for (size_t at = std::max(first, upper ? row : 0); at < last; ++at)
            out.data()[row * width + at] = matrix.value(scratch, rows[row], columns[at], thread);
    };
    const uint64_t deltas = run_tasks<PairRow>(threads, rows.size() * runs, task);
    if (upper) mirror(out.data(), width);
    return deltas;
}

uint64_t diagonal(const PairMatrix& matrix, const Numbers& numbers, const Array<double, 1>& out,
                  size_t threads) {
    require(&matrix.rows == &matrix.columns, "a diagonal needs one forest on both sides");
    const Span<int64_t> rows = numbers_below(matrix.rows.forest.size(), numbers);
    require(out.size() == rows.size(), "the lengths differ");
    const auto task = [&](size_t at, ThreadState& thread, PairRow& scratch) {
        scratch.set_row(matrix.rows, rows[at], nullptr, matrix.rows);
        out.data()[at] = matrix.value(scratch, rows[at], rows[at], thread);
    };
    return run_tasks<PairRow>(threads, rows.size(), task);
}

auto correspondence(const PairMatrix& matrix, size_t row, size_t column) {
    require(row < matrix.rows.forest.size() && column < matrix.columns.forest.size(),
            "an example is out of range");
    std::vector<Link> winner;
    run_tasks<PairRow>(1, 1, [&](size_t, ThreadState& thread, PairRow& scratch) {
        scratch.set_row(matrix.rows, row, matrix.keys.data(), matrix.columns);
        matrix.value(scratch, row, column, thread, &winner);
    });
    std::vector<std::pair<uint32_t, uint32_t>> from_the_row;
    for (Link link : winner) from_the_row.emplace_back(link.b, link.a);
    return from_the_row;
}

}  // namespace

void bind_pairs(nb::module_& module) {
    nb::class_<PairForest>(module, "PairForest")
        .def("__init__", make_forest, "trees"_a, "decay"_a, "mu"_a, "terminal_factor"_a,
             "max_subsequence"_a.none(), "normalize"_a, "aggregate"_a, "product"_a,
             "best_on_limit"_a)
        .def_ro("self_kernels", &PairForest::self_kernels);

    nb::class_<PairMatrix>(module, "PairMatrix")
        .def(nb::init<const PairForest&, const PairForest&>(), "rows"_a, "columns"_a,
             nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
        .def("block", block, "rows"_a, "columns"_a, "upper"_a, "out"_a.noconvert(), "threads"_a)
        .def("diagonal", diagonal, "rows"_a, "out"_a.noconvert(), "threads"_a)
        .def("correspondence", correspondence, "row"_a, "column"_a)
        .def("take_cutoffs", &PairMatrix::take_cutoffs);
}

}  // namespace relsvm::partial
