// The matching node pairs of two examples, listed once so that the paper's methods can evaluate
// Δ(n, n', c) of Eq. 4 for one correspondence after another.
#pragma once

#include <vector>

#include "pairwise.hpp"
#include "polynomial.hpp"

namespace relsvm {

struct Operand {
    Example example;
    const uint32_t* keys;  // as for Matcher
    const double* scales;
};

struct Match {
    uint32_t small, large;  // its two nodes
    uint32_t first_link, last_link, first_child, last_child;
    uint32_t slot;
};

// A correspondence is given as the image of each of the small side's placeholders, or NONE.
class Matches {
public:
    // One example to stay while others come and go; `keys` is as for Matcher.
    void fix(const Operand& fixed, size_t keys);
    // The other example is the small side unless it has more placeholders.
    void list(const Operand& other, ThreadState& thread);

    Span<uint32_t> children(const Match& match) const {
        return span(children_, match.first_child, match.last_child);
    }

    Span<Link> guard(const Match& match) const {
        return span(links_, match.first_link, match.last_link);
    }
    double scale(size_t slot) const { return scales_[slot]; }

    double delta(const Match& match, const uint32_t* image, const double* deltas) const {
        for (const Link& link : guard(match))
            if (image[link.a] != link.b) return 0;
        return unguarded_delta(match, deltas);
    }

    double unguarded_delta(const Match& match, const double* deltas) const {
        double value = decay_;
        for (uint32_t child : children(match)) value *= 1 + deltas[child];
        return value;
    }

    // Eq. 4 for both trees, from scratch.
    double evaluate(const uint32_t* image, double* deltas) const {
        double totals[2] = {0, 0};
        for (size_t number = 0; number < first_of_second_tree_; ++number)
            totals[0] += deltas[number] = delta(all[number], image, deltas);
        for (size_t number = first_of_second_tree_; number < all.size(); ++number)
            totals[1] += deltas[number] = delta(all[number], image, deltas);
        return combine(totals[0], totals[1]);
    }

    double combine(double first, double second) const {
        return spec->combine(scales_[0] * first, scales_[1] * second);
    }

    Span<Match> all{};  // children before parents
    Example small{}, large{};
    const Spec* spec = nullptr;

private:
    Operand fixed_{};
    Matcher matcher_;
    std::vector<Match> matches_;
    std::vector<Link> links_;
    std::vector<uint32_t> children_;
    size_t first_of_second_tree_ = 0;
    double decay_ = 0, scales_[2] = {};
};

}  // namespace relsvm
