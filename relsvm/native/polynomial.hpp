// One kernel evaluation as a polynomial in x_ab, which is 1 when the correspondence holds the link
// from the query's placeholder a to the column's b. Terms of several variables stay factored.
//
// Invariants:
// - Its value at a correspondence is Eq. 2's value there. x² = x, and a product of two links that
//   share just one placeholder is 0.
// - No weight is negative. So another link never lowers the value, and the best partial
//   correspondence is worth as much as the best complete one.
#pragma once

#include <cstring>
#include <vector>

#include "limits.hpp"
#include "tables.hpp"
#include "thread_pool.hpp"

namespace relsvm {

struct Link {
    uint32_t a, b;
    bool operator==(const Link& other) const { return a == other.a && b == other.b; }
    bool conflicts(const Link& other) const { return (a == other.a) != (b == other.b); }
};

// Worth weight × its links × Π (1 + child term). Its descendants follow it, up to `end`; none of
// them repeats or contradicts its links.
struct Term {
    double weight;
    uint32_t first_link, last_link, end;
    uint32_t parent;  // NONE for a root
    uint32_t part;
};

// With a sum of the two trees' kernels there is one part. With a product each tree is a part.
struct Polynomial {
    size_t parts;
    uint32_t rows, columns;  // placeholders of the query and of the column example
    double constant[2];
    const double* linear[2];
    size_t stride;
    std::vector<Term> terms;  // one tree after another
    std::vector<Link> links;

    double coefficient(size_t part, size_t a, size_t b) const {
        return linear[part][a * stride + b];
    }
    Span<Link> links_of(const Term& term) const {
        return span(links, term.first_link, term.last_link);
    }
};

// `value` or 0, by masking. Compilers turn the plain ways of writing this into a branch.
inline double only_if(bool condition, double value) {
    uint64_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    bits &= -uint64_t{condition};
    std::memcpy(&value, &bits, sizeof bits);
    return value;
}

// Counts the steps spent on one kernel value against the work limit.
class Budget {
public:
    explicit Budget(ThreadState& thread) : thread_(thread) {}

    void charge(uint64_t steps) {
        spent_ += steps;
        thread_.tick(steps);
    }
    bool exhausted() const { return spent_ > MAX_SEARCH_STEPS; }

    // Charges, and throws if that is too much.
    void spend(uint64_t steps) {
        charge(steps);
        if (exhausted()) require_within(spent_, MAX_SEARCH_STEPS, "search steps");
    }

private:
    ThreadState& thread_;
    uint64_t spent_ = 0;
};

}  // namespace relsvm
