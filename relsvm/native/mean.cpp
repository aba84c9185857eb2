#include "mean.hpp"

#include <algorithm>
#include <tuple>

namespace relsvm {
namespace {

// What a monomial costs against the work limit, in steps of a few nanoseconds.
constexpr uint64_t MONOMIAL_STEPS = 16;

char32_t pack(Link link) { return link.a << 16 | link.b; }
Link unpack(char32_t link) { return {link >> 16, link & 0xFFFF}; }

// How many of `links` the monomial lacks; NONE if one contradicts it.
uint32_t new_links(const std::u32string& monomial, Span<Link> links) {
    auto added = static_cast<uint32_t>(links.size());
    for (char32_t packed : monomial) {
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
    for (uint32_t root = 0; root < polynomial.terms.size(); root = polynomial.terms[root].end) {
        const Term& term = polynomial.terms[root];
        total += term.end == root + 1 ? term.weight * chance_[polynomial.links_of(term).size()]
                                      : mean_times_tree({{1, 0, {}}}, root);
    }
    return total;
}

// Writes the second part out as monomials, then takes them through the first part piece by piece.
double Averager::mean_of_product() {
    const Polynomial& polynomial = *polynomial_;
    const std::vector<Term>& terms = polynomial.terms;
    Monomials second{{polynomial.constant[1], 0, {}}};
    for (uint32_t a = 0; a < polynomial.rows; ++a)
        for (uint32_t b = 0; b < polynomial.columns; ++b)
            if (const double weight = polynomial.coefficient(1, a, b))
                second.push_back({weight, 0, {pack({a, b})}});
    note_last_uses(0, 0, NONE);
    for (uint32_t root = 0; root < terms.size(); root = terms[root].end) {
        if (terms[root].part != 1) continue;
        for (Monomial& monomial : multiply({{1, 0, {}}}, root))
            second.push_back(std::move(monomial));
        require_within(second.size(), MAX_SEARCH_ITEMS, "terms");
    }
    if (!terms.empty()) tidy(second, 0);

    double total = polynomial.constant[0] * mean_times(second, {});
    for (uint32_t a = 0; a < polynomial.rows; ++a) {
        for (uint32_t b = 0; b < polynomial.columns; ++b) {
            const Link link{a, b};
            if (const double weight = polynomial.coefficient(0, a, b))
                total += weight * mean_times(second, {&link, &link + 1});
        }
    }
    for (uint32_t root = 0; root < terms.size(); root = terms[root].end) {
        if (terms[root].part != 0) continue;
        total += terms[root].end == root + 1
                     ? terms[root].weight * mean_times(second, polynomial.links_of(terms[root]))
                     : mean_times_tree(second, root);
    }
    return total;
}

double Averager::mean_times(const Monomials& monomials, Span<Link> links) {
    double total = 0;
    for (const Monomial& monomial : monomials) {
        const uint32_t added = new_links(monomial.links, links);
        if (added != NONE)
            total += monomial.weight * chance_[monomial.retired + monomial.links.size() + added];
    }
    budget_->spend(monomials.size());
    return total;
}

double Averager::mean_times_tree(Monomials monomials, uint32_t root) {
    note_last_uses(root, polynomial_->terms[root].end, 0);
    return mean_times(multiply(monomials, root), {});
}

Averager::Monomials Averager::multiply(const Monomials& monomials, uint32_t term) {
    const std::vector<Term>& terms = polynomial_->terms;
    const Span<Link> links = polynomial_->links_of(terms[term]);
    Monomials product;
    for (const Monomial& monomial : monomials) {
        if (new_links(monomial.links, links) == NONE) continue;
        Monomial& extended = product.emplace_back(monomial);
        extended.weight *= terms[term].weight;
        for (const Link& link : links) {
            const auto place =
                std::lower_bound(extended.links.begin(), extended.links.end(), pack(link));
            if (place == extended.links.end() || *place != pack(link))
                extended.links.insert(place, pack(link));
        }
    }
    tidy(product, term + 1);
    for (uint32_t child = term + 1; child < terms[term].end; child = terms[child].end) {
        for (Monomial& monomial : multiply(product, child)) product.push_back(std::move(monomial));
        tidy(product, terms[child].end);
    }
    return product;
}

// Retires the links that no term from `next_term` on can touch, and merges like monomials.
void Averager::tidy(Monomials& monomials, uint32_t next_term) {
    require_within(monomials.size(), MAX_SEARCH_ITEMS, "terms");
    for (Monomial& monomial : monomials) {
        budget_->spend(MONOMIAL_STEPS + monomial.links.size());
        const auto kept =
            std::remove_if(monomial.links.begin(), monomial.links.end(), [&](char32_t link) {
                return row_needed_until_[unpack(link).a] <= next_term &&
                       column_needed_until_[unpack(link).b] <= next_term;
            });
        monomial.retired += static_cast<uint32_t>(monomial.links.end() - kept);
        monomial.links.erase(kept, monomial.links.end());
    }
    const auto identity = [](const Monomial& monomial) {
        return std::tie(monomial.retired, monomial.links);
    };
    std::sort(monomials.begin(), monomials.end(),
              [&](const Monomial& a, const Monomial& b) { return identity(a) < identity(b); });
    size_t size = 0;
    for (Monomial& monomial : monomials) {
        if (size > 0 && identity(monomials[size - 1]) == identity(monomial))
            monomials[size - 1].weight += monomial.weight;
        else std::swap(monomials[size++], monomial);
    }
    monomials.resize(size);
}

void Averager::note_last_uses(uint32_t first_term, uint32_t last_term, uint32_t otherwise) {
    row_needed_until_.assign(polynomial_->rows, otherwise);
    column_needed_until_.assign(polynomial_->columns, otherwise);
    for (uint32_t term = first_term; term < last_term; ++term)
        for (const Link& link : polynomial_->links_of(polynomial_->terms[term]))
            row_needed_until_[link.a] = column_needed_until_[link.b] = term + 1;
}

}  // namespace relsvm
