#include "link_graph.hpp"

#include <algorithm>
#include <utility>

namespace relsvm {

void LinkGraph::build(const Polynomial& polynomial) {
    polynomial_ = &polynomial;
    list_links();
    list_arcs();
}

// Lists, once each, the links that some term holds.
void LinkGraph::list_links() {
    const Polynomial& polynomial = *polynomial_;
    const size_t columns = polynomial.columns, cells = polynomial.rows * columns;
    Link* links = at_least(links_, cells + 1);
    at_least(arc_at_, cells);
    size_t count = 0;
    for (uint32_t a = 0; a < polynomial.rows; ++a) {
        const double* first = polynomial.linear[0] + a * polynomial.stride;
        const double* second = polynomial.linear[polynomial.parts - 1] + a * polynomial.stride;
        for (uint32_t b = 0; b < columns; ++b) {
            links[count] = {a, b};
            count += first[b] + second[b] > 0;
        }
    }
    // A cell may hold anything from earlier use, so it counts only if the list agrees with it.
    for (uint32_t at = 0; at < count; ++at) arc_at_[links[at].a * columns + links[at].b] = at;
    for (const Link& link : polynomial.links) {
        uint32_t& at = arc_at_[link.a * columns + link.b];
        const bool listed = at < count && links[at] == link;
        links[count] = link;
        at = listed ? at : static_cast<uint32_t>(count);
        count += !listed;
    }
    link_count_ = count;
}

void LinkGraph::list_arcs() {
    const Polynomial& polynomial = *polynomial_;
    const Span<Link> links = span(links_, 0, link_count_);
    uint32_t* row_uses = at_least(uses_, 3 * size_t{polynomial.rows} + polynomial.columns);
    uint32_t *column_uses = row_uses + polynomial.rows,
             *row_number = column_uses + polynomial.columns;
    uint32_t* next_arc = row_number + polynomial.rows;
    std::fill_n(row_uses, 2 * size_t{polynomial.rows} + polynomial.columns, 0);
    for (const Link& link : links) ++row_uses[link.a], ++column_uses[link.b];
    const auto contested = [&](const Link& link) {
        return row_uses[link.a] + column_uses[link.b] > 2;
    };

    for (const Link& link : links) row_number[link.a] += contested(link);
    at_least(starts, polynomial.rows + 1);
    uint32_t count = 0, row = 0;
    for (uint32_t a = 0; a < polynomial.rows; ++a) {
        const uint32_t own = std::exchange(row_number[a], row);
        starts[row] = next_arc[a] = count;
        count += own;
        row += own > 0;
    }
    arc_count = starts[row] = count;
    row_count = row;

    at_least(arcs, count + 1);
    at_least(link_of_arc_, count + 1);
    for (size_t part = 0; part < polynomial.parts; ++part) {
        at_least(linear[part], count + 1);
        constant[part] = polynomial.constant[part];
    }
    for (const Link& link : links) {
        const bool is_arc = contested(link);
        const uint32_t arc = arc_at_[link.a * polynomial.columns + link.b] =
            is_arc ? next_arc[link.a] : count;
        next_arc[link.a] += is_arc;
        arcs[arc] = {row_number[link.a], link.b};
        link_of_arc_[arc] = link;
        for (size_t part = 0; part < polynomial.parts; ++part) {
            linear[part][arc] = polynomial.coefficient(part, link.a, link.b);
            constant[part] += only_if(!is_arc, linear[part][arc]);
        }
    }
    arcs[count] = {row, 0};
    uint32_t* next = at_least(arc_of_link, polynomial.links.size());
    for (const Link& link : polynomial.links)
        *next++ = arc_at_[link.a * polynomial.columns + link.b];
}

std::vector<Link> LinkGraph::links_with(const std::vector<uint32_t>& chosen) const {
    std::vector<Link> links;
    for (const Link& link : span(links_, 0, link_count_))
        if (arc_at_[link.a * polynomial_->columns + link.b] == arc_count) links.push_back(link);
    for (uint32_t arc : chosen)
        if (arc != NONE) links.push_back(link_of_arc_[arc]);
    return links;
}

}  // namespace relsvm
