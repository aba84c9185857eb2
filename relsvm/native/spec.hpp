// Which kernel to compute, and how.
#pragma once

#include <cstddef>

#include "brackets.hpp"

namespace relsvm {

enum class Kind { st, st_v12, sst, sst_bow, ptk };
enum class Aggregate { max, sum, mean };
enum class Method { exact, naive, fast, beam };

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

    // A sum over node pairs, so dual weights fold into the DAG.
    bool additive() const { return marks != Marks::keep && !product && method == Method::exact; }

    double combine(double first, double second) const {
        return product ? first * second : first + second;
    }
};

}  // namespace relsvm
