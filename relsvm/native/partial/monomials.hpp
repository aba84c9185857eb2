// The partial tree kernel of two pairs as a polynomial in the links of polynomial.hpp.
//
// Δ of two nodes is a sum over chains of children, which does not factor as a subset tree's does.
// So each Δ is multiplied out into monomials, one for each set of links that some fragment needs.
// Sets that no correspondence holds are dropped as they arise, and equal sets are merged.
#pragma once

#include <vector>

#include "../pairwise.hpp"
#include "../polynomial.hpp"

namespace relsvm::partial {

struct Monomial {
    double weight;
    uint64_t hash;           // of its links
    uint32_t first_link;     // they are sorted
    uint16_t size, retired;  // a retired link is only counted
    uint32_t chain_length;   // while chains are told apart by length
};

// The first and last node that bear a placeholder, within one tree.
struct Extent {
    uint32_t first, last;
};

// An example whose subtrees are not shared, so that each is a run of nodes that ends at its root.
struct Outline {
    Example example;
    const uint32_t* subtree_starts;  // by node
    const Extent* extents;           // by placeholder, then slot
};

class Monomials {
public:
    struct Reduction {
        // Under this correspondence alone, from the first example's placeholders: no links remain.
        const uint32_t* image = nullptr;
        // Retire each link that no node outside the two subtrees can repeat or contradict. That
        // keeps the degrees, which are all that the mean of one tree's kernel needs.
        bool retire = false;
        // Drop the monomials of more links than this.
        size_t most_links = SIZE_MAX;
    };

    // One example to stay while others come and go; `keys` is as for Matcher.
    void set_second(const Outline& second, const uint32_t* keys, size_t key_count);
    const Matcher& match(const Example& first) {
        matcher_.match(first, nullptr);
        return matcher_;
    }
    void expand(const Outline& first, const Reduction& reduction, Budget& budget,
                ThreadState& thread);

    // The Δ of all matching nodes of one tree, one after another.
    Span<Monomial> of_tree(size_t slot) const {
        return span(deltas_, slot ? second_tree_ : 0, slot ? deltas_.size() : second_tree_);
    }
    Span<Link> links(const Monomial& monomial) const {
        return span(links_, monomial.first_link, monomial.first_link + monomial.size);
    }
    // Merges the like monomials from `first` on.
    void merge(std::vector<Monomial>& monomials, size_t first, Budget& budget) const;

private:
    // The chains that end at one pair of children, in `chains_`.
    struct Ending {
        uint32_t ours, theirs, first, last;
    };

    void add_delta(uint32_t left, uint32_t right);
    void add_chains(const Monomial& root, Span<uint32_t> ours, Span<uint32_t> theirs);
    void add_product(const Monomial& chain, const Monomial& child, bool by_length);
    void retire(Monomial& monomial, uint32_t left, uint32_t right);
    Monomial with_links_from(size_t first_link, Monomial monomial) const;

    Outline first_{}, second_{};
    Reduction reduction_;
    Budget* budget_ = nullptr;
    Matcher matcher_;
    std::vector<Monomial> deltas_, chains_, extensible_;
    std::vector<uint32_t> delta_starts_;  // by match
    size_t second_tree_ = 0;
    std::vector<Ending> endings_;
    std::vector<Link> links_;
    std::vector<double> powers_;  // of λ
};

}  // namespace relsvm::partial
