// The heaviest matching between two sets of placeholders. Weights are never negative, so it need
// not be complete.
#pragma once

#include <vector>

#include "polynomial.hpp"

namespace relsvm {

// For sparse weights of any size: shortest augmenting paths, with dual values. simd.hpp has the
// small dense case.
class Assignment {
public:
    // Row a has the arcs from starts[a] to starts[a + 1].
    double solve(Span<uint32_t> starts, const Link* arcs, const double* weights, size_t columns,
                 Budget& budget);

    // The arc that the row takes, or NONE.
    uint32_t arc_of(size_t row) const { return rows_[row].arc; }

    // The least that any matching with this arc falls short of the heaviest.
    double shortfall(Link arc, double weight) const {
        return rows_[arc.a].dual + columns_[arc.b].dual - weight;
    }

private:
    struct Row {
        double dual;
        uint32_t arc;
    };
    struct Column {
        double dual, distance;
        uint32_t row, via, seen_by;
    };

    size_t augment(uint32_t source);

    const uint32_t* starts_ = nullptr;
    const Link* arcs_ = nullptr;
    const double* weights_ = nullptr;
    std::vector<Row> rows_;
    std::vector<Column> columns_;
    std::vector<uint32_t> reached_;
};

}  // namespace relsvm
