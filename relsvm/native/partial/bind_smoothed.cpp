// Python's view of the smoothed kernel. Each computation returns its Δ iterations.
#include <memory>

#include "binding.hpp"
#include "blame.hpp"
#include "smoothed.hpp"

namespace relsvm::partial {
namespace {

using namespace nb::literals;

// A shard ends at this many nodes, so that one sweep's sums stay in the processor's cache.
constexpr size_t SHARD_NODES = 64'000;
constexpr size_t ROWS_A_TASK = 16;

struct Shards {
    std::vector<size_t> firsts;  // each shard's first column, then the number of columns
    std::vector<std::unique_ptr<Index>> indexes;

    Shards() = default;
    Shards(const Shards&) = delete;
};

const int64_t* by_symbol(const Subtrees& forest, const Numbers& numbers) {
    require(numbers.size() == forest.symbols.size(), "an array needs one number for each symbol");
    return numbers.data();
}

// Arrays that are checked against their forest once, and kept alive.
struct Rows {
    const Subtrees& forest;
    Numbers groups, starts;
    Array<const double, 1> similarities;

    RowSymbols symbols() const {
        return {by_symbol(forest, groups),
                by_symbol(forest, starts),
                {similarities.data(), similarities.data() + similarities.size()}};
    }
};

std::unique_ptr<Shards> make_shards(const Subtrees& forest, const Numbers& columns,
                                    const Numbers& groups, const Numbers& places, size_t threads) {
    const Span<int64_t> trees = numbers_below(forest.size(), columns);
    const ColumnSymbols symbols{by_symbol(forest, groups), by_symbol(forest, places)};
    auto shards = std::make_unique<Shards>();
    std::vector<size_t>& firsts = shards->firsts;
    for (size_t column = 0, nodes = 0; column < trees.size(); ++column) {
        const size_t own = forest.nodes(trees[column]).size();
        nodes += own;
        if (column > 0 && nodes <= SHARD_NODES) continue;
        firsts.push_back(column);
        nodes = own;
    }
    shards->indexes.resize(firsts.size());
    firsts.push_back(trees.size());
    run_tasks<NoScratch>(threads, firsts.size() - 1, [&](size_t at, ThreadState& thread, auto&) {
        const Span<int64_t> own{trees.begin() + firsts[at], trees.begin() + firsts[at + 1]};
        shards->indexes[at] = std::make_unique<Index>(forest, own, symbols, thread);
    });
    return shards;
}

uint64_t block(const Weights& weights, const Rows& side, const Numbers& numbers,
               const Shards& shards, bool upper, const Array<double, 2>& out, size_t threads) {
    const Span<int64_t> rows = numbers_below(side.forest.size(), numbers);
    const RowSymbols symbols = side.symbols();
    const size_t width = shards.firsts.back(), runs = (rows.size() + ROWS_A_TASK - 1) / ROWS_A_TASK;
    require(out.shape(0) == rows.size() && out.shape(1) == width, "the block has the wrong shape");
    require(!upper || rows.size() == width, "only a square block has a triangle");

    const auto task = [&](size_t number, ThreadState& thread, SmoothedSweep& sweep) {
        const size_t shard = number / runs, first = number % runs * ROWS_A_TASK;
        const size_t last =
            std::min(first + ROWS_A_TASK, upper ? shards.firsts[shard + 1] : rows.size());
        const Index& index = *shards.indexes[shard];
        for (size_t row = first; row < last; ++row) {
            double* values = out.data() + row * width + shards.firsts[shard];
            std::fill_n(values, index.size, 0.0);
            naming_examples(rows[row], -1, [&] {
                sweep.run(weights, side.forest, rows[row], symbols, index, values, thread);
            });
        }
    };
    const uint64_t deltas = run_tasks<SmoothedSweep>(threads, runs * shards.indexes.size(), task);
    if (upper) mirror(out.data(), width);
    return deltas;
}

uint64_t entries(const Weights& weights, const Rows& side, const Numbers& left,
                 const Numbers& right, const Numbers& places, const Array<double, 1>& out,
                 size_t threads) {
    const Subtrees& forest = side.forest;
    const Span<int64_t> rows = numbers_below(forest.size(), left),
                        columns = numbers_below(forest.size(), right);
    require(rows.size() == out.size() && columns.size() == out.size(), "the lengths differ");
    const RowSymbols ours = side.symbols();
    const ColumnSymbols theirs{ours.groups, by_symbol(forest, places)};
    const auto task = [&](size_t at, ThreadState& thread, SmoothedSweep& sweep) {
        const Index index(forest, {&columns[at], &columns[at] + 1}, theirs, thread);
        out.data()[at] = 0;
        naming_examples(rows[at], -1, [&] {
            sweep.run(weights, forest, rows[at], ours, index, out.data() + at, thread);
        });
    };
    return run_tasks<SmoothedSweep>(threads, out.size(), task);
}

// Each one's label, and its parent's if it is a plain leaf.
auto spell_symbols(const Subtrees& forest) {
    std::vector<std::pair<std::string_view, std::optional<std::string_view>>> spelled;
    for (uint32_t number = 0; number < forest.symbols.size(); ++number) {
        const std::string_view symbol = forest.symbols[number];
        const size_t end = symbol.find('\xFF');
        spelled.emplace_back(symbol.substr(0, end), std::nullopt);
        if (end != symbol.npos) spelled.back().second = symbol.substr(end + 1);
    }
    return spelled;
}

void mark_symbols(const Subtrees& forest, const Numbers& trees, const Array<bool, 1>& used) {
    require(used.size() == forest.symbols.size(), "an array needs one flag for each symbol");
    for (int64_t tree : numbers_below(forest.size(), trees))
        for (const TreeNode& node : forest.nodes(tree))
            used.data()[forest.subtrees[node.subtree].symbol] = true;
}

}  // namespace

void bind_smoothed(nb::module_& module) {
    nb::class_<Subtrees>(module, "Subtrees")
        .def(
            "__init__",
            [](Subtrees* self, const std::vector<std::string_view>& trees, bool roots_only) {
                run_tasks<NoScratch>(1, 1, [&](size_t, ThreadState& thread, auto&) {
                    new (self) Subtrees(trees, roots_only, thread);
                });
            },
            "trees"_a, "roots_only"_a)
        .def("symbols", spell_symbols)
        .def("mark_symbols", mark_symbols, "trees"_a, "used"_a.noconvert())
        .def("shards", make_shards, "columns"_a, "groups"_a, "places"_a, "threads"_a);
    nb::class_<Shards>(module, "Shards");

    nb::class_<Rows>(module, "Rows")
        .def(nb::init<const Subtrees&, Numbers, Numbers, Array<const double, 1>>(), "forest"_a,
             "groups"_a, "starts"_a, "similarities"_a, nb::keep_alive<1, 2>());

    nb::class_<Weights>(module, "Weights")
        .def(
            "__init__",
            [](Weights* self, double decay, double mu, double leaf, double bare,
               std::optional<size_t> max_subsequence) {
                require(max_subsequence != 0u, "max_subsequence is 0");
                new (self) Weights{decay, mu, leaf, bare, max_subsequence.value_or(SIZE_MAX)};
            },
            "decay"_a, "mu"_a, "leaf"_a, "bare"_a, "max_subsequence"_a.none())
        .def("block", block, "side"_a, "rows"_a, "shards"_a, "upper"_a, "out"_a.noconvert(),
             "threads"_a)
        .def("entries", entries, "side"_a, "left"_a, "right"_a, "places"_a, "out"_a.noconvert(),
             "threads"_a);
}

}  // namespace relsvm::partial
