// The exact method: scatters a sweep into one polynomial for each column, and aggregates each
// without enumerating correspondences.
#pragma once

#include <vector>

#include "maximum.hpp"
#include "mean.hpp"
#include "sweep.hpp"

namespace relsvm {

class ExactRow {
public:
    void collect(const Query& query, const Shard& shard, const Sweep& sweep);

    // Whether the column has a term of several links, which is what may take a search.
    bool entangled(size_t column) const { return first_roots_[column] != NONE; }

    double value(size_t column, ThreadState& thread);
    std::vector<Link> winner(size_t column, ThreadState& thread);

private:
    // A Δ that is neither constant nor linear.
    struct Root {
        uint32_t node, member, next;
        double weight;
    };

    void collect_node(size_t node);
    void add_root(uint32_t node, uint32_t member, double weight, uint32_t column);
    void load(size_t column, Budget& budget);
    double add_term(uint32_t node, uint32_t member, double weight, uint32_t parent, size_t depth);

    const Query* query_ = nullptr;
    const Shard* shard_ = nullptr;
    const Sweep* sweep_ = nullptr;
    const Spec* spec_ = nullptr;

    // By part: a constant for each column; a row for each placeholder of the query, with a
    // coefficient for each placeholder of the shard.
    double *constants_[2] = {}, *linear_[2] = {};
    std::vector<double> sums_;
    std::vector<uint32_t> first_roots_;
    std::vector<Root> roots_;

    Polynomial polynomial_{};
    std::vector<uint32_t> image_, preimage_;  // under the links of the terms being added
    Maximizer maximizer_;
    Averager averager_;
};

}  // namespace relsvm
