#include "mean.hpp"

#include <algorithm>
#include <utility>

namespace relsvm {
namespace {

// What a monomial costs against the work limit, in steps of a few nanoseconds.
constexpr uint64_t MONOMIAL_STEPS = 16;
// A tree of terms with more monomials than this stays factored.
constexpr double MAX_WRITTEN_OUT = 256;

char32_t pack(Link link) { return link.a << 16 | link.b; }
Link unpack(char32_t link) { return {link >> 16, link & 0xFFFF}; }

Link unpack(Link link) { return link; }

// How many of `links` the monomial lacks; NONE if one contradicts it.
template <class Links>
uint32_t new_links(const std::u32string& monomial, const Links& links) {
    auto added = static_cast<uint32_t>(links.size());
    for (char32_t packed : monomial) {
        for (const auto& link : links) {
            if (unpack(link).conflicts(unpack(packed))) return NONE;
            added -= unpack(link) == unpack(packed);
        }
    }
    return added;
}

void insert_links(std::u32string& monomial, Span<Link> links) {
    for (const Link& link : links) {
        const auto place = std::lower_bound(monomial.begin(), monomial.end(), pack(link));
        if (place == monomial.end() || *place != pack(link)) monomial.insert(place, pack(link));
    }
}

double count_monomials(const std::vector<Term>& terms, uint32_t term) {
    double count = 1;
    for (uint32_t child = term + 1; child < terms[term].end; child = terms[child].end)
        count *= 1 + count_monomials(terms, child);
    return count;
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
                                      : mean_times_tree({{1, 0, {}}}, polynomial.terms, root);
    }
    return total;
}

double Averager::mean_of_product() {
    for (size_t number = 0; number < 2; ++number) write_out(number, parts_[number]);
    double total = mean_times(parts_[0].monomials, parts_[1].monomials);
    for (size_t number = 0; number < 2; ++number)
        for (uint32_t root : parts_[number].large_trees)
            total += mean_times_tree(parts_[1 - number].monomials, polynomial_->terms, root);
    for (uint32_t first : parts_[0].large_trees)
        for (uint32_t second : parts_[1].large_trees) total += mean_of_trees(first, second);
    return total;
}

void Averager::write_out(size_t number, Part& part) {
    const Polynomial& polynomial = *polynomial_;
    Monomials& monomials = part.monomials;
    monomials.assign(1, {polynomial.constant[number], 0, {}});
    part.large_trees.clear();
    for (uint32_t a = 0; a < polynomial.rows; ++a)
        for (uint32_t b = 0; b < polynomial.columns; ++b)
            if (const double weight = polynomial.coefficient(number, a, b))
                monomials.push_back({weight, 0, {pack({a, b})}});

    const size_t linear = monomials.size();
    for (uint32_t root = 0; root < polynomial.terms.size(); root = polynomial.terms[root].end) {
        if (polynomial.terms[root].part != number) continue;
        if (count_monomials(polynomial.terms, root) > MAX_WRITTEN_OUT) {
            part.large_trees.push_back(root);
            continue;
        }
        // The constant stands in for 1, so that there is something to extend.
        const double constant = std::exchange(monomials[0].weight, 1);
        write_out(root, 0, 1, monomials);
        monomials[0].weight = constant;
        require_within(monomials.size(), MAX_SEARCH_ITEMS, "terms");
    }
    if (monomials.size() == linear) return;
    row_needed_until_.assign(polynomial.rows, NONE);
    tidy(monomials, 0);
}

// Appends the monomials from `first` to `last`, times the term.
void Averager::write_out(uint32_t term, size_t first, size_t last, Monomials& monomials) {
    const std::vector<Term>& terms = polynomial_->terms;
    const Span<Link> links = polynomial_->links_of(terms[term]);
    const size_t own = monomials.size();
    for (size_t at = first; at < last; ++at) {
        if (new_links(monomials[at].links, links) == NONE) continue;
        monomials.push_back(monomials[at]);
        monomials.back().weight *= terms[term].weight;
        insert_links(monomials.back().links, links);
    }
    for (uint32_t child = term + 1; child < terms[term].end; child = terms[child].end)
        write_out(child, own, monomials.size(), monomials);
}

double Averager::mean_times(const Monomials& first, const Monomials& second) {
    double total = 0;
    for (const Monomial& ours : first) {
        double sum = 0;
        for (const Monomial& theirs : second)
            if (const uint32_t added = new_links(ours.links, theirs.links); added != NONE)
                sum += theirs.weight * chance_[ours.links.size() + added];
        total += ours.weight * sum;
        budget_->spend(second.size());
    }
    return total;
}

// Their product is one tree with the children of both. Each next child is the one that brings the
// fewest new placeholders, so that links retire early.
double Averager::mean_of_trees(uint32_t first, uint32_t second) {
    const Polynomial& polynomial = *polynomial_;
    const std::vector<Term>& terms = polynomial.terms;
    std::vector<uint32_t> waiting;
    for (uint32_t root : {first, second})
        for (uint32_t child = root + 1; child < terms[root].end; child = terms[child].end)
            waiting.push_back(child);

    std::vector<bool> seen(polynomial.rows + polynomial.columns);
    const auto for_placeholders = [&](uint32_t child, auto visit) {
        for (uint32_t term = child; term < terms[child].end; ++term)
            for (const Link& link : polynomial.links_of(terms[term]))
                visit(link.a), visit(polynomial.rows + link.b);
        budget_->spend(terms[child].end - child);
    };
    const auto novelty = [&](uint32_t child) {
        int64_t balance = 0;
        for_placeholders(child, [&](size_t placeholder) { balance += seen[placeholder] ? -1 : 1; });
        return balance;
    };

    std::vector<Term> joined{terms[first]};
    while (!waiting.empty()) {
        const auto next =
            std::min_element(waiting.begin(), waiting.end(),
                             [&](uint32_t a, uint32_t b) { return novelty(a) < novelty(b); });
        for_placeholders(*next, [&](size_t placeholder) { seen[placeholder] = true; });
        const auto start = static_cast<uint32_t>(joined.size());
        for (uint32_t term = *next; term < terms[*next].end; ++term)
            joined.emplace_back(terms[term]).end = terms[term].end - *next + start;
        waiting.erase(next);
    }
    joined[0].end = static_cast<uint32_t>(joined.size());
    Monomials second_root{{terms[second].weight, 0, {}}};
    insert_links(second_root[0].links, polynomial.links_of(terms[second]));
    return mean_times_tree(second_root, joined, 0);
}

double Averager::mean_times_tree(const Monomials& monomials, const std::vector<Term>& terms,
                                 uint32_t root) {
    row_needed_until_.assign(polynomial_->rows, 0);
    column_needed_until_.assign(polynomial_->columns, 0);
    for (uint32_t term = root; term < terms[root].end; ++term)
        for (const Link& link : polynomial_->links_of(terms[term]))
            row_needed_until_[link.a] = column_needed_until_[link.b] = term + 1;

    double total = 0;
    for (const Monomial& monomial : multiply(monomials, terms, root)) {
        size_t degree = monomial.retired + monomial.links.size();
        total += monomial.weight * chance_[degree];
        for (double weight : monomial.further) total += weight * chance_[++degree];
    }
    return total;
}

Averager::Monomials Averager::multiply(const Monomials& monomials, const std::vector<Term>& terms,
                                       uint32_t term) {
    const Span<Link> links = polynomial_->links_of(terms[term]);
    Monomials product;
    for (const Monomial& monomial : monomials) {
        if (new_links(monomial.links, links) == NONE) continue;
        Monomial& extended = product.emplace_back(monomial);
        extended.weight *= terms[term].weight;
        for (double& weight : extended.further) weight *= terms[term].weight;
        insert_links(extended.links, links);
    }
    tidy(product, term + 1);
    for (uint32_t child = term + 1; child < terms[term].end; child = terms[child].end) {
        for (Monomial& monomial : multiply(product, terms, child))
            product.push_back(std::move(monomial));
        tidy(product, terms[child].end);
    }
    return product;
}

// `other` has the same links, and at least as many retired.
void Averager::Monomial::absorb(const Monomial& other) {
    const size_t shift = other.retired - retired;
    if (further.size() < shift + other.further.size()) further.resize(shift + other.further.size());
    (shift == 0 ? weight : further[shift - 1]) += other.weight;
    for (size_t at = 0; at < other.further.size(); ++at) further[shift + at] += other.further[at];
}

// Retires the links that no term from `next_term` on can touch, and merges like monomials.
void Averager::tidy(Monomials& monomials, uint32_t next_term) {
    size_t held = 0;
    for (Monomial& monomial : monomials) {
        held += 1 + monomial.further.size() / 4;
        budget_->spend(MONOMIAL_STEPS + monomial.links.size() + monomial.further.size());
        const auto kept =
            std::remove_if(monomial.links.begin(), monomial.links.end(), [&](char32_t link) {
                return row_needed_until_[unpack(link).a] <= next_term &&
                       column_needed_until_[unpack(link).b] <= next_term;
            });
        monomial.retired += static_cast<uint32_t>(monomial.links.end() - kept);
        monomial.links.erase(kept, monomial.links.end());
    }
    require_within(held, MAX_SEARCH_ITEMS, "terms");
    std::sort(monomials.begin(), monomials.end(), [](const Monomial& a, const Monomial& b) {
        const int order = a.links.compare(b.links);
        return order != 0 ? order < 0 : a.retired < b.retired;
    });
    size_t size = 0;
    for (Monomial& monomial : monomials) {
        if (size > 0 && monomials[size - 1].links == monomial.links)
            monomials[size - 1].absorb(monomial);
        else std::swap(monomials[size++], monomial);
    }
    monomials.resize(size);
}

}  // namespace relsvm
