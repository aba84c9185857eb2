#include "mean.hpp"

#include <algorithm>
#include <tuple>

namespace relsvm {
namespace {

// What a term costs against the work limit, in steps of a few nanoseconds.
constexpr uint64_t TERM_STEPS = 16;

char32_t pack(Link link) { return link.a << 16 | link.b; }
Link unpack(char32_t link) { return {link >> 16, link & 0xFFFF}; }

// How many of `links` the term lacks; NONE if one contradicts it.
uint32_t new_links(const std::u32string& term, Span<Link> links) {
    auto added = static_cast<uint32_t>(links.size());
    for (char32_t packed : term) {
        for (const Link& link : links) {
            if (link.conflicts(unpack(packed))) return NONE;
            added -= link == unpack(packed);
        }
    }
    return added;
}

}  // namespace

double correspondences(size_t first, size_t second) {
    double count = 1;
    for (size_t placed = 0; placed < std::min(first, second); ++placed)
        count *= static_cast<double>(std::max(first, second) - placed);
    return count;
}

double Averager::mean(const Polynomial& polynomial, Budget& budget) {
    polynomial_ = &polynomial;
    budget_ = &budget;
    const size_t fewer = std::min(polynomial.rows, polynomial.columns),
                 more = std::max(polynomial.rows, polynomial.columns);
    double* chance = at_least(chance_, fewer + 2);
    chance[0] = 1;
    chance[1] = 0;
    for (size_t degree = 0; degree < fewer; ++degree)
        chance[degree + 1] = chance[degree] / static_cast<double>(more - degree);
    return polynomial.parts == 1 ? mean_of_sum() : mean_of_product();
}

double Averager::mean_of_sum() {
    const Polynomial& polynomial = *polynomial_;
    double linear = 0;
    for (size_t a = 0; a < polynomial.rows; ++a)
        for (size_t b = 0; b < polynomial.columns; ++b) linear += polynomial.coefficient(0, a, b);
    double total = polynomial.constant[0] + linear * chance_[1];
    for (uint32_t root = 0; root < polynomial.gates.size(); root = polynomial.gates[root].end) {
        const Gate& gate = polynomial.gates[root];
        total += gate.end == root + 1 ? gate.weight * chance_[polynomial.links_of(gate).size()]
                                      : mean_times_tree({{1, 0, {}}}, root);
    }
    return total;
}

// Writes the second part out as terms, then takes them through the first part piece by piece.
double Averager::mean_of_product() {
    const Polynomial& polynomial = *polynomial_;
    const std::vector<Gate>& gates = polynomial.gates;
    Terms second{{polynomial.constant[1], 0, {}}};
    for (uint32_t a = 0; a < polynomial.rows; ++a)
        for (uint32_t b = 0; b < polynomial.columns; ++b)
            if (const double weight = polynomial.coefficient(1, a, b))
                second.push_back({weight, 0, {pack({a, b})}});
    note_last_uses(0, 0, NONE);
    for (uint32_t root = 0; root < gates.size(); root = gates[root].end) {
        if (gates[root].part != 1) continue;
        for (Term& term : multiply({{1, 0, {}}}, root)) second.push_back(std::move(term));
        require_within(second.size(), MAX_SEARCH_ITEMS, "terms");
    }
    if (!gates.empty()) tidy(second, 0);

    double total = polynomial.constant[0] * mean_times(second, {});
    for (uint32_t a = 0; a < polynomial.rows; ++a) {
        for (uint32_t b = 0; b < polynomial.columns; ++b) {
            const Link link{a, b};
            if (const double weight = polynomial.coefficient(0, a, b))
                total += weight * mean_times(second, {&link, &link + 1});
        }
    }
    for (uint32_t root = 0; root < gates.size(); root = gates[root].end) {
        if (gates[root].part != 0) continue;
        total += gates[root].end == root + 1
                     ? gates[root].weight * mean_times(second, polynomial.links_of(gates[root]))
                     : mean_times_tree(second, root);
    }
    return total;
}

double Averager::mean_times(const Terms& terms, Span<Link> links) {
    double total = 0;
    for (const Term& term : terms) {
        const uint32_t added = new_links(term.links, links);
        if (added != NONE) total += term.weight * chance_[term.retired + term.links.size() + added];
    }
    budget_->spend(terms.size());
    return total;
}

double Averager::mean_times_tree(Terms terms, uint32_t root) {
    note_last_uses(root, polynomial_->gates[root].end, 0);
    return mean_times(multiply(terms, root), {});
}

Averager::Terms Averager::multiply(const Terms& terms, uint32_t gate) {
    const std::vector<Gate>& gates = polynomial_->gates;
    const Span<Link> links = polynomial_->links_of(gates[gate]);
    Terms product;
    for (const Term& term : terms) {
        if (new_links(term.links, links) == NONE) continue;
        Term& extended = product.emplace_back(term);
        extended.weight *= gates[gate].weight;
        for (const Link& link : links) {
            const auto place =
                std::lower_bound(extended.links.begin(), extended.links.end(), pack(link));
            if (place == extended.links.end() || *place != pack(link))
                extended.links.insert(place, pack(link));
        }
    }
    tidy(product, gate + 1);
    for (uint32_t child = gate + 1; child < gates[gate].end; child = gates[child].end) {
        for (Term& term : multiply(product, child)) product.push_back(std::move(term));
        tidy(product, gates[child].end);
    }
    return product;
}

// Retires the links that no gate from `next_gate` on can touch, and merges like terms.
void Averager::tidy(Terms& terms, uint32_t next_gate) {
    require_within(terms.size(), MAX_SEARCH_ITEMS, "terms");
    for (Term& term : terms) {
        budget_->spend(TERM_STEPS + term.links.size());
        const auto kept = std::remove_if(term.links.begin(), term.links.end(), [&](char32_t link) {
            return row_needed_until_[unpack(link).a] <= next_gate &&
                   column_needed_until_[unpack(link).b] <= next_gate;
        });
        term.retired += static_cast<uint32_t>(term.links.end() - kept);
        term.links.erase(kept, term.links.end());
    }
    const auto identity = [](const Term& term) { return std::tie(term.retired, term.links); };
    std::sort(terms.begin(), terms.end(),
              [&](const Term& a, const Term& b) { return identity(a) < identity(b); });
    size_t size = 0;
    for (Term& term : terms) {
        if (size > 0 && identity(terms[size - 1]) == identity(term))
            terms[size - 1].weight += term.weight;
        else std::swap(terms[size++], term);
    }
    terms.resize(size);
}

void Averager::note_last_uses(uint32_t first_gate, uint32_t last_gate, uint32_t otherwise) {
    row_needed_until_.assign(polynomial_->rows, otherwise);
    column_needed_until_.assign(polynomial_->columns, otherwise);
    for (uint32_t gate = first_gate; gate < last_gate; ++gate)
        for (const Link& link : polynomial_->links_of(polynomial_->gates[gate]))
            row_needed_until_[link.a] = column_needed_until_[link.b] = gate + 1;
}

}  // namespace relsvm
