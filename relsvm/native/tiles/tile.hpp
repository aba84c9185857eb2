// One thread's piece of a kernel matrix, small enough to stay in the processor's cache.
#pragma once

#include <vector>

#include "items.hpp"
#include "postings.hpp"
#include "routines.hpp"

namespace relsvm::tiles {

class Tile {
public:
    static constexpr size_t ROWS = 8 * ROWS_A_CALL, COLUMNS = TILE_COLUMNS;

    explicit Tile(const Routines& routines) : routines_(routines), values_(ROWS * COLUMNS) {}

    // Lays out at most COLUMNS of the term's columns, for any number of calls of `compute`.
    void take_columns(const Term& term, Chosen columns);
    // The unweighted values of at most ROWS rows. A row of the result has COLUMNS places.
    const double* compute(Chosen rows);
    // About the multiplications behind one value.
    size_t depth() const { return term_->rows.items.starts ? 256 : depth_ + 16; }

private:
    void pack_reals(const Items& items, Chosen columns);
    void pack_bytes(const Items& items, Chosen columns);
    void index_sets(const Items& items, Chosen columns);
    void real_dots(const Items& items, Chosen rows);
    void whole_dots(const Items& items, Chosen rows);
    void sparse_dots(const Items& items, Chosen rows);
    void set_dots(const Items& items, Chosen rows);

    const Routines& routines_;
    const Term* term_ = nullptr;
    size_t width_ = 0, depth_ = 0;
    std::vector<double> values_, reals_;
    std::vector<int16_t> wholes_, whole_rows_;
    double units_[COLUMNS] = {}, halves_[COLUMNS] = {}, scales_[COLUMNS] = {};

    Postings<double> entries_;
    Postings<uint16_t> members_;
    std::vector<const uint16_t*> lines_;
    std::vector<Postings<uint16_t>::Feature> rare_;
};

// Turns a row's dot products into the kernel's values. Both arrays have room for whole vectors.
void apply(const Function& function, const Routines& routines, double* dots, double half,
           const double* halves, size_t count);

}  // namespace relsvm::tiles
