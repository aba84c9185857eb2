// K_max for a polynomial that an Expansion holds: the search of maximum.hpp, for at most 64 links
// and without nesting. Every set is then one word, and a step costs a fraction as much.
#pragma once

#include <optional>

#include "expansion.hpp"
#include "simd.hpp"

namespace relsvm {

class FlatMaximizer {
public:
    // The greatest value of the linear terms plus the products. It gives up, with nothing, on a
    // problem that is large or proves hard.
    std::optional<double> maximize(const Grid& linear, Expansion& expansion,
                                   const VectorPath& path);

private:
    static constexpr uint32_t CAPACITY = LinkTable::CAPACITY;
    static constexpr size_t MAX_SUBSETS = 16;
    // Its bounds are not charged to the work limit, so there must be few.
    static constexpr uint32_t MAX_BOUNDS = 2'000;

    template <class T>
    using ByLink = std::array<T, CAPACITY>;

    std::optional<double> by_subsets(const Grid& linear, const VectorPath& path) const;
    bool list_links(const Grid& linear);
    bool search(uint64_t open, uint64_t taken, double settled);
    double share_weights(uint64_t open, uint64_t taken);
    uint64_t assign(uint64_t open);
    uint64_t augment(uint32_t source, uint64_t open, uint64_t chosen);
    double shortfall(uint32_t link) const {
        return row_duals_[row_[link]] + column_duals_[column_[link]] - weights_[link];
    }

    LinkTable* links_ = nullptr;
    Span<Product> products_{};
    std::vector<Link> found_;
    double best_ = 0;
    uint32_t bounds_ = 0;

    // A row or a column goes by the number of its first link.
    ByLink<uint32_t> row_, column_;
    ByLink<uint64_t> in_row_, in_column_;
    ByLink<double> linear_, weights_, row_duals_, column_duals_;
};

}  // namespace relsvm
