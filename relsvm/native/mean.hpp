// The polynomial's mean over all correspondences. With P placeholders on the larger side, a
// monomial of k links holds in (P - k)! / P! of them, so only each monomial's weight and degree
// matter.
#pragma once

#include <string>
#include <vector>

#include "polynomial.hpp"

namespace relsvm {

// |C| for these numbers of placeholders; infinite if float64 cannot hold it.
double correspondences(size_t first, size_t second);

class Averager {
public:
    double mean(const Polynomial& polynomial, Budget& budget);

private:
    // A link whose placeholders no later term mentions is retired: only counted. That lets
    // monomials merge, and keeps a tree against itself from making exponentially many.
    struct Monomial {
        double weight;
        uint32_t retired;
        std::u32string links;  // packed and sorted; a string, as it holds a few without allocating
        std::vector<double> further = {};  // the weights with 1, 2, ... more links retired

        void absorb(const Monomial& other);
    };
    using Monomials = std::vector<Monomial>;

    // One of the two factors of a product: what can be written out, and the trees that cannot.
    struct Part {
        Monomials monomials;
        std::vector<uint32_t> large_trees;
    };

    double mean_of_sum();
    double mean_of_product();
    void write_out(size_t number, Part& part);
    void write_out(uint32_t term, size_t first, size_t last, Monomials& monomials);
    double mean_times(const Monomials& first, const Monomials& second);
    double mean_of_trees(uint32_t first, uint32_t second);
    double mean_times_tree(const Monomials& monomials, const std::vector<Term>& terms,
                           uint32_t root);
    Monomials multiply(const Monomials& monomials, const std::vector<Term>& terms, uint32_t term);
    void tidy(Monomials& monomials, uint32_t next_term);

    const Polynomial* polynomial_ = nullptr;
    Budget* budget_ = nullptr;
    std::vector<double> chance_;  // of a monomial, by its degree
    std::vector<uint32_t> row_needed_until_, column_needed_until_;
    Part parts_[2];
};

}  // namespace relsvm
