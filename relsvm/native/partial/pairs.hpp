// Eq. 2 over partial trees: the maximum, the mean or the sum of a polynomial of monomials.hpp.
#pragma once

#include <array>
#include <vector>

#include "../maximum.hpp"
#include "../mean.hpp"
#include "flat.hpp"
#include "monomials.hpp"

namespace relsvm::partial {

class PairForest {
public:
    PairForest(const Spec& spec, const std::vector<std::string_view>& trees, ThreadState& thread);

    Outline operator[](size_t number) const {
        return {forest[number], subtree_starts_.data() + first_nodes_[number],
                extents_.data() + first_extents_[number]};
    }

    Forest forest;
    // By example and slot: each tree's kernel with itself, and the factor that normalises it.
    std::vector<std::array<double, 2>> self_kernels, scales;

private:
    void outline(const Example& example);

    std::vector<size_t> first_nodes_, first_extents_;
    std::vector<uint32_t> subtree_starts_;
    std::vector<Extent> extents_;
};

// One row against one column after another. A link is from the column's placeholder to the row's.
class PairRow {
public:
    // `keys` are the row's forest's keys in the columns' forest.
    void set_row(const PairForest& rows, size_t row, const uint32_t* keys,
                 const PairForest& columns);

    // `winner`, if given, gets the links of K_max.
    Bracket value(size_t column, ThreadState& thread, std::vector<Link>* winner = nullptr);
    // Both trees' kernels, not normalised, when the column's placeholder a becomes image[a].
    std::array<double, 2> under(size_t column, const std::vector<uint32_t>& image,
                                ThreadState& thread);

private:
    double scale(size_t column, size_t slot) const {
        return rows_->scales[row_][slot] * columns_->scales[column][slot];
    }
    double combined(size_t column, const std::array<double, 2>& trees) const {
        return rows_->forest.spec.combine(scale(column, 0) * trees[0], scale(column, 1) * trees[1]);
    }
    std::optional<double> flat_value(size_t column, ThreadState& thread);
    Bracket maximum(size_t column, ThreadState& thread, std::vector<Link>* winner);
    Bracket maximum_past_limit(size_t column, ThreadState& thread);
    double mean_of_sum(size_t column, Budget& budget, ThreadState& thread);
    void load(size_t column, Budget& budget, ThreadState& thread, size_t most_links = SIZE_MAX);
    void add_terms(uint32_t part, Budget& budget);

    const PairForest *rows_ = nullptr, *columns_ = nullptr;
    size_t row_ = 0;
    FlatPairs flat_;
    Monomials monomials_;
    Polynomial polynomial_{};
    std::vector<double> linear_, chances_;
    std::vector<Monomial> higher_;  // of two links or more
    Maximizer maximizer_;
    Averager averager_;
};

}  // namespace relsvm::partial
