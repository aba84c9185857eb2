// Which kernel to compute, and how.
#pragma once

#include <cstddef>
#include <cstdint>

#include "brackets.hpp"

namespace relsvm {

enum class Kind { st, st_v12, sst, sst_bow, ptk, st_bow };
enum class Aggregate { max, sum, mean };
enum class Method { exact, naive, fast, beam };

constexpr size_t UNCAPPED = SIZE_MAX;

struct Spec {
    Kind kind = Kind::sst;
    double decay = 0.4;
    double mu = 0.4;
    size_t max_subsequence = 5;
    bool normalize = true;  // each tree by its self-kernel

    size_t slots = 1;  // trees in an example: 1 or 2
    Marks marks = Marks::literal;
    Aggregate aggregate = Aggregate::max;
    bool product = false;  // of the two trees' kernels, in place of their sum
    Method method = Method::exact;
    size_t beam_width = 1;

    double terminal_factor = 1;  // on the partial tree kernel's Δ where either node is a leaf
    bool best_on_limit = false;  // K_max is then the best value found, where a search stops
    bool beam_from_assignment = false;

    bool words_are_nodes() const {
        return kind == Kind::ptk || kind == Kind::sst_bow || kind == Kind::st_bow;
    }

    // What a fragment that ends at a child adds to that child's Δ.
    double stop_weight() const { return kind == Kind::sst || kind == Kind::sst_bow ? 1 : 0; }

    // A sum over node pairs, of numbers that need no correspondence.
    bool additive() const { return marks != Marks::keep && folds(); }
    // A sum over node pairs, so dual weights fold into the DAG. A mean passes through that sum.
    bool folds() const {
        return (marks != Marks::keep || aggregate != Aggregate::max) && !product &&
               method == Method::exact;
    }

    double combine(double first, double second) const {
        return product ? first * second : first + second;
    }
};

}  // namespace relsvm
