// The exact method: scatters a sweep into one polynomial for each column, and aggregates each
// without enumerating correspondences.
//
// A column takes the cheapest of three routes: with its band if it has only linear terms; as an
// Expansion if its other terms are few; or else as a nested Polynomial. The two examples alone
// decide the route, so a value's rounding does not depend on the other columns.
#pragma once

#include <vector>

#include "flat_maximum.hpp"
#include "maximum.hpp"
#include "mean.hpp"
#include "sweep.hpp"

namespace relsvm {

class ExactRow {
public:
    // For a shard of one band: the mean of one Δ that has factors. It needs no collect().
    void start(const Query& query, const Shard& shard, const Sweep& sweep, const VectorPath& path);
    double mean_of(uint32_t node, uint32_t member, ThreadState& thread);

    // Only the columns from `first` on will be asked for.
    void collect(const Query& query, const Shard& shard, size_t first, Sweep& sweep,
                 const VectorPath& path);

    // Writes the values that whole bands give. Returns the other columns,
    // in order, each of which needs one call of value().
    Span<uint32_t> by_bands(double* out);

    // Whether the column has a term of several links, which is what may take a search.
    bool entangled(size_t column) const { return first_roots_[column] != NONE; }

    Bracket value(size_t column, ThreadState& thread);
    std::vector<Link> winner(size_t column, Bracket& value, ThreadState& thread);

private:
    // A Δ that is neither constant nor linear.
    struct Root {
        uint32_t node, member, next;
        double weight;
    };

    void collect_roots(uint32_t node);
    void add_root(uint32_t node, uint32_t member, double weight, uint32_t column);
    double& linear(size_t slot, size_t column, Link link) const;
    Grid grid(size_t slot, const Band& band, size_t lane) const;
    Grid grid(size_t slot, size_t column) const;
    double from_mean(double mean, size_t marks) const;
    bool expand(size_t column);
    std::optional<double> maximum_of_expansion(size_t column, ThreadState& thread);
    double mean_of_expansion(size_t column);
    void load_linear(size_t column);
    void load_expansion();
    void load_terms(size_t column, Budget& budget);
    double add_term(uint32_t node, uint32_t member, double weight, uint32_t parent, size_t depth);
    Bracket maximize(Budget& budget);

    const Query* query_ = nullptr;
    const Shard* shard_ = nullptr;
    const Sweep* sweep_ = nullptr;
    const Spec* spec_ = nullptr;
    const VectorPath* path_ = nullptr;

    // By slot, though the two are one unless the trees' kernels multiply: a constant for each
    // column; and for each placeholder of the query, `stride_` coefficients, one for each mark.
    double *constants_[2] = {}, *linear_[2] = {};
    size_t stride_ = 0, first_ = 0, grid_rows_ = 0;
    // The mean of a sum needs only the total of the coefficients, so the placeholders share a row.
    bool pooled_ = false;
    std::vector<double> sums_, by_lane_;
    std::vector<uint32_t> first_roots_, nested_, left_over_;
    std::vector<Root> roots_;

    std::vector<uint64_t> positive_rows_;  // by mark; empty until a search needs it
    Expansion expansion_;
    FlatMaximizer flat_maximizer_;

    Polynomial polynomial_{};
    std::vector<double> coefficients_;        // of its linear terms
    std::vector<uint32_t> image_, preimage_;  // under the links of the terms being added
    Maximizer maximizer_;
    Averager averager_;
};

}  // namespace relsvm
