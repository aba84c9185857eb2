// The polynomial's mean over all correspondences. With P placeholders on the larger side, a term
// of k links holds in (P - k)! / P! of them, so only each term's weight and degree matter.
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
    // A link whose placeholders no later gate mentions is retired: only counted. That lets terms
    // merge, and keeps a tree against itself from making exponentially many.
    struct Term {
        double weight;
        uint32_t retired;
        std::u32string links;  // packed and sorted; a string, as it holds a few without allocating
    };
    using Terms = std::vector<Term>;

    double mean_of_sum();
    double mean_of_product();
    double mean_times(const Terms& terms, Span<Link> links);
    double mean_times_tree(Terms terms, uint32_t root);
    Terms multiply(const Terms& terms, uint32_t gate);
    void tidy(Terms& terms, uint32_t next_gate);
    void note_last_uses(uint32_t first_gate, uint32_t last_gate, uint32_t otherwise);

    const Polynomial* polynomial_ = nullptr;
    Budget* budget_ = nullptr;
    std::vector<double> chance_;  // of a term, by its degree
    std::vector<uint32_t> row_needed_until_, column_needed_until_;
};

}  // namespace relsvm
