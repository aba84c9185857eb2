// The links of a polynomial that compete for placeholders, as the arcs of a bipartite graph.
//
// A link that shares its placeholders with no other is always worth taking. Such links are left
// out, and all stand in for one extra arc, numbered `arc_count`, which counts as taken.
#pragma once

#include <vector>

#include "polynomial.hpp"

namespace relsvm {

class LinkGraph {
public:
    void build(const Polynomial& polynomial);

    // The uncontested links, and those of these arcs (among which NONE is passed over).
    std::vector<Link> links_with(const std::vector<uint32_t>& chosen) const;

    uint32_t arc_count = 0, row_count = 0;
    std::vector<Link> arcs;             // in order of row; only rows that have an arc are numbered
    std::vector<uint32_t> starts;       // of each row's arcs
    std::vector<uint32_t> arc_of_link;  // for each of the polynomial's terms' links
    double constant[2] = {};            // by part, with the uncontested links' weights
    std::vector<double> linear[2];      // by part and arc

private:
    void list_links();
    void list_arcs();

    const Polynomial* polynomial_ = nullptr;
    size_t link_count_ = 0;
    std::vector<Link> links_, link_of_arc_;
    std::vector<uint32_t> uses_, arc_at_;
};

}  // namespace relsvm
