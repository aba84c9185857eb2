// Requests for kernel values, cut into tiles and shared among threads. Each value is computed by
// the same operations however they are cut.
#pragma once

#include <vector>

#include "../simd.hpp"
#include "../thread_pool.hpp"
#include "items.hpp"
#include "routines.hpp"

namespace relsvm::tiles {

struct Workers {
    ThreadPool& pool;
    const Routines& routines;
};

// Sets `out` to the weighted sum of the terms, or adds that to it, term after term. With `upper`,
// rows and columns are the same items, and one triangle is computed.
void block(const Workers& workers, const std::vector<Term>& terms, Chosen rows, Chosen columns,
           bool upper, bool adds, double* out);

// Adds the term's unweighted values times `coefficients`, as add_weighted does.
void weighted(const Workers& workers, const Term& term, Chosen rows, Chosen columns,
              const Grid& coefficients, double* sums);

// The unweighted value of rows[k] with columns[k], for each k.
void entries(const Workers& workers, const Term& term, Chosen rows, Chosen columns, double* out);

}  // namespace relsvm::tiles
