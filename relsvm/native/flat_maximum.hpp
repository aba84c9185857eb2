// K_max for a polynomial that an Expansion holds: the search of maximum.hpp, for at most 64 links
// and without nesting. Every set is then one word, and a step costs a fraction as much.
#pragma once

#include <optional>

#include "expansion.hpp"
#include "simd.hpp"

namespace relsvm {

class FlatMaximizer {
public:
    // Both give the greatest value of the linear terms plus the products, or give up. Neither side
    // of the grid may exceed 64.

    // For few products and a small grid.
    static std::optional<double> by_subsets(const Grid& linear, const Expansion& expansion,
                                            const VectorPath& path);
    // For any that does not prove hard. `positive_rows` holds a set for each column, at the
    // grid's column_step.
    std::optional<double> by_search(const Grid& linear, const uint64_t* positive_rows,
                                    Expansion& expansion, ThreadState& thread);

private:
    static constexpr uint32_t CAPACITY = LinkTable::CAPACITY;
    static constexpr size_t MAX_SUBSETS = 16;
    // Its bounds are not charged to the work limit, so there must be few.
    static constexpr uint32_t MAX_BOUNDS = 2'000;

    template <class T>
    using ByLink = std::array<T, CAPACITY>;

    bool list_links(const Grid& linear, const uint64_t* positive_rows);
    bool search(uint64_t open, uint64_t taken, double settled);
    double share_weights(uint64_t open, uint64_t taken);
    uint64_t assign(uint64_t open);
    uint64_t augment(uint32_t source, uint64_t open, uint64_t chosen);
    double shortfall(uint32_t link) const {
        return row_duals_[row_[link]] + column_duals_[column_[link]] - weights_[link];
    }

    LinkTable* links_ = nullptr;
    Span<Product> products_{};
    double best_ = 0;
    uint32_t bounds_ = 0;

    // A row or a column goes by the number of its first link.
    ByLink<uint32_t> row_, column_;
    ByLink<uint64_t> in_row_, in_column_;
    ByLink<double> linear_, weights_, row_duals_, column_duals_;
};

}  // namespace relsvm
