#include "flat_maximum.hpp"

#include <algorithm>
#include <cmath>

#include "maximum.hpp"

namespace relsvm {

std::optional<double> FlatMaximizer::by_search(const Grid& linear, const uint64_t* positive_rows,
                                               Expansion& expansion, ThreadState& thread) {
    links_ = &expansion.links;
    products_ = expansion.products();
    if (!list_links(linear, positive_rows)) return {};
    best_ = 0;
    bounds_ = 0;
    const uint64_t all = links_->size() == CAPACITY ? ~uint64_t{0} : bit(links_->size()) - 1;
    const bool finished = search(all, 0, 0);
    thread.tick(bounds_ * (CAPACITY + products_.size()));
    if (!finished) return {};
    return best_;
}

// The best correspondence holds some subset of the products, and is otherwise the best assignment
// of the placeholders that those leave free. Few subsets can all be tried, one in each lane.
std::optional<double> FlatMaximizer::by_subsets(const Grid& linear, const Expansion& expansion,
                                                const VectorPath& path) {
    if (std::min(linear.rows, linear.columns) > MAX_LANE_ASSIGNMENT) return {};
    const LinkTable& table = expansion.links;
    // One more than are kept, for a subset that is written before it is known to be possible.
    uint64_t links[MAX_SUBSETS + 1], rows[MAX_SUBSETS + 1] = {}, columns[MAX_SUBSETS + 1] = {};
    double gains[MAX_SUBSETS + 1], rest[MAX_SUBSETS];
    links[0] = 0;
    gains[0] = 0;
    size_t count = 1;
    for (const Product& product : expansion.products()) {
        for (size_t subset = 0, known = count; subset < known; ++subset) {
            uint64_t rivals = 0, used_rows = rows[subset], used_columns = columns[subset];
            double gain = gains[subset] + product.weight;
            for (uint32_t link : Members{product.links}) {
                rivals |= table.rivals(link);
                used_rows |= bit(table[link].a);
                used_columns |= bit(table[link].b);
                gain +=
                    only_if(!(links[subset] & bit(link)), linear.at(table[link].a, table[link].b));
            }
            links[count] = links[subset] | product.links;
            rows[count] = used_rows;
            columns[count] = used_columns;
            gains[count] = gain;
            count += (rivals & links[subset]) == 0;
            if (count > MAX_SUBSETS) return {};
        }
    }
    path.assignments_without(linear, rows, columns, count, rest);
    double best = 0;
    for (size_t subset = 0; subset < count; ++subset)
        best = std::max(best, gains[subset] + rest[subset]);
    return best;
}

bool FlatMaximizer::list_links(const Grid& linear, const uint64_t* positive_rows) {
    LinkTable& table = *links_;
    // Round by round, one link of each column that has any left, since a loop over each column's
    // one or two would be mispredicted every time.
    uint64_t left[64], unfinished = 0;
    for (size_t b = 0; b < linear.columns; ++b) {
        left[b] = positive_rows[b * linear.column_step];
        unfinished |= uint64_t{left[b] != 0} << b;
    }
    while (unfinished) {
        for (uint32_t b : Members{unfinished}) {
            if (table.intern({lowest_bit(left[b]), b}) == 0) return false;
            left[b] &= left[b] - 1;
            unfinished ^= uint64_t{left[b] == 0} << b;
        }
    }
    for (uint32_t link = 0; link < table.size(); ++link) {
        row_[link] = lowest_bit(in_row_[link] = table.in_row_of(link));
        column_[link] = lowest_bit(in_column_[link] = table.in_column_of(link));
        linear_[link] = linear.at(table[link].a, table[link].b);
    }
    return true;
}

// `open` links are undecided, and `settled` is the linear weight of those taken.
bool FlatMaximizer::search(uint64_t open, uint64_t taken, double settled) {
    while (true) {
        if (++bounds_ > MAX_BOUNDS) return false;
        // A link without an open rival is always worth taking.
        uint64_t unrivalled = 0;
        for (uint32_t link : Members{open}) {
            const bool alone = ((in_row_[link] ^ in_column_[link]) & open) == 0;
            unrivalled |= uint64_t{alone} << link;
            settled += only_if(alone, weights_[link] = linear_[link]);
            row_duals_[row_[link]] = column_duals_[column_[link]] = 0;
        }
        open ^= unrivalled;
        taken |= unrivalled;

        double bound = settled + share_weights(open, taken), candidate = settled;
        const uint64_t chosen = assign(open);
        for (uint32_t link : Members{chosen}) bound += weights_[link], candidate += linear_[link];
        if (!std::isfinite(bound)) return false;
        if (bound <= best_ * (1 + ROUNDING)) return true;

        double worst = 0;
        uint64_t culprits = 0;
        for (const Product& product : products_) {
            const uint64_t unmet = product.links & ~(chosen | taken);
            candidate += only_if(unmet == 0, product.weight);
            const bool half_met =
                (unmet != 0) & ((unmet & ~open) == 0) & ((product.links & chosen) != 0);
            const double excess = only_if(half_met, product.weight);
            culprits = excess > worst ? unmet : culprits;
            worst = std::max(worst, excess);
        }
        best_ = std::max(best_, candidate);
        const double room = bound - best_ * (1 + ROUNDING);
        if (room <= 0 || culprits == 0) return true;

        uint64_t hopeless = 0;
        for (uint32_t link : Members{open & ~chosen})
            hopeless |= uint64_t{shortfall(link) >= room} << link;
        open ^= hopeless;
        if (culprits & hopeless) continue;

        const uint32_t link = lowest_bit(culprits);
        const double bound_with_link = bound - shortfall(link);
        if (!search(open ^ bit(link), taken, settled)) return false;
        if (bound_with_link <= best_ * (1 + ROUNDING)) return true;
        open &= ~(in_row_[link] | in_column_[link]);
        taken |= bit(link);
        settled += linear_[link];
    }
}

// Shares each product that is still possible among its open links. Returns the weight of those
// that have none.
double FlatMaximizer::share_weights(uint64_t open, uint64_t taken) {
    double settled = 0;
    for (const Product& product : products_) {
        const double weight = only_if((product.links & ~(open | taken)) == 0, product.weight);
        const uint64_t sharers = product.links & open;
        settled += only_if(sharers == 0, weight);
        // One sharer gets both halves.
        const uint64_t some = sharers | uint64_t{sharers == 0};
        const uint32_t first = lowest_bit(some), last = highest_bit(some);
        if (some == (bit(first) | bit(last))) {
            const double half = only_if(sharers != 0, weight / 2);
            weights_[first] += half;
            weights_[last] += half;
            continue;
        }
        const double share = weight / count_bits(sharers);
        for (uint32_t link : Members{sharers}) weights_[link] += share;
    }
    return settled;
}

// The heaviest matching among the open links, by the method of Assignment.
uint64_t FlatMaximizer::assign(uint64_t open) {
    for (uint32_t link : Members{open})
        row_duals_[row_[link]] = std::max(row_duals_[row_[link]], weights_[link]);
    uint64_t heaviest = 0, chosen = 0;
    for (uint32_t link : Members{open})
        heaviest |= uint64_t{weights_[link] == row_duals_[row_[link]]} << link;
    uint64_t waiting = heaviest;
    while (heaviest) {
        const uint32_t link = lowest_bit(heaviest);
        chosen |= bit(link);
        waiting &= ~in_row_[link];
        heaviest &= ~(in_row_[link] | in_column_[link]);
    }
    for (; waiting; waiting &= ~in_row_[lowest_bit(waiting)])
        chosen = augment(lowest_bit(waiting), open, chosen);
    return chosen;
}

// Dijkstra over shortfalls, from the row of `source`. A path ends at a free column, or at a row
// that gives its column up.
uint64_t FlatMaximizer::augment(uint32_t source, uint64_t open, uint64_t chosen) {
    ByLink<double> through;  // the length of the path that ends with this link
    ByLink<uint32_t> via;    // for a chosen link: the link that reached its column
    uint64_t frontier = 0, passed = 0;
    uint32_t holder = source, quitter = source, last = NONE;
    double distance = 0, length = row_duals_[row_[source]];
    while (true) {
        const double base = distance + row_duals_[row_[holder]];
        quitter = base < length ? holder : quitter;
        length = std::min(length, base);
        for (uint32_t link : Members{in_row_[holder] & open})
            through[link] = base + column_duals_[column_[link]] - weights_[link];
        frontier = (frontier | in_row_[holder]) & open;

        uint32_t nearest = NONE;
        double least = length;
        for (uint32_t link : Members{frontier}) {
            nearest = through[link] < least ? link : nearest;
            least = std::min(least, through[link]);
        }
        if (nearest == NONE) break;
        // Rounding must not make a step negative.
        distance = std::max(distance, least);
        const uint64_t displaced = in_column_[nearest] & chosen;
        if (displaced == 0) {
            last = nearest;
            length = distance;
            break;
        }
        holder = lowest_bit(displaced);
        via[holder] = nearest;
        through[holder] = distance;
        passed |= displaced;
        open &= ~in_column_[nearest];
    }

    row_duals_[row_[source]] -= length;
    for (uint32_t link : Members{passed}) {
        column_duals_[column_[link]] += length - through[link];
        row_duals_[row_[link]] -= length - through[link];
    }
    uint64_t given_up = in_row_[last == NONE ? quitter : last] & passed;
    if (last != NONE) chosen |= bit(last);
    while (given_up) {
        const uint32_t link = via[lowest_bit(given_up)];
        chosen ^= given_up | bit(link);
        given_up = in_row_[link] & passed;
    }
    return chosen;
}

}  // namespace relsvm
