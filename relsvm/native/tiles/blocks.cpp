#include "blocks.hpp"

#include <algorithm>
#include <memory>

#include "../weigh.hpp"
#include "tile.hpp"

namespace relsvm::tiles {
namespace {

// A stripe is the rows that meet one laying out of the columns, which costs as much as a few dozen.
constexpr size_t TALLEST_STRIPE = 2048, SHORTEST_STRIPE = 2 * Tile::ROWS;

constexpr size_t FEW_ROWS = 16;

size_t runs_of(size_t count, size_t length) { return (count + length - 1) / length; }

// Of stripes that are about equal, and at least as many as `wanted` if the rows allow.
size_t stripe_height(size_t rows, size_t wanted) {
    const size_t stripes = runs_of(runs_of(rows, TALLEST_STRIPE), wanted) * wanted;
    return std::max(runs_of(rows, std::max<size_t>(stripes, 1)), SHORTEST_STRIPE);
}

template <class Work>
void run(const Workers& workers, size_t tasks, Work work) {
    std::vector<std::unique_ptr<Tile>> tiles(workers.pool.size());
    workers.pool.run(tasks, [&](size_t task, ThreadState& thread) {
        auto& tile = tiles[thread.number()];
        if (!tile) tile = std::make_unique<Tile>(workers.routines);
        work(task, *tile, thread);
    });
}

// Hands `take` the position of each run of rows, their number, and their values.
template <class Take>
void sweep(Tile& tile, const Term& term, Chosen rows, Chosen columns, ThreadState& thread,
           Take take) {
    tile.take_columns(term, columns);
    for (size_t top = 0; top < rows.count; top += Tile::ROWS) {
        const Chosen own = rows.run(top, Tile::ROWS);
        take(top, own.count, tile.compute(own));
        thread.tick(own.count * columns.count * tile.depth() / 16);
    }
}

// Laying out all columns would cost more than the values, so the two sides change places.
void weighted_for_few(const Workers& workers, const Term& term, Chosen rows, Chosen columns,
                      const Grid& coefficients, double* sums) {
    const Term turned{term.columns, term.rows, term.function, term.weight};
    run(workers, 1, [&](size_t, Tile& tile, ThreadState& thread) {
        sweep(tile, turned, columns, rows, thread, [&](size_t left, size_t count, auto* values) {
            Grid factors = coefficients;
            factors.cells += left * factors.column_step;
            add_weighted({values, rows.count, count, 1, Tile::COLUMNS}, factors, sums);
        });
    });
}

void mirror(const Workers& workers, double* values, size_t size) {
    constexpr size_t BAND = 32;
    workers.pool.run(runs_of(size, BAND), [&](size_t band, ThreadState& thread) {
        const size_t top = band * BAND, bottom = std::min(size, top + BAND);
        for (size_t column = 0; column < bottom; ++column)
            for (size_t row = std::max(top, column + 1); row < bottom; ++row)
                values[row * size + column] = values[column * size + row];
        thread.tick(BAND * bottom);
    });
}

}  // namespace

void block(const Workers& workers, const std::vector<Term>& terms, Chosen rows, Chosen columns,
           bool upper, bool adds, double* out) {
    if (!rows.count || !columns.count) return;
    const size_t threads = workers.pool.size(), across = runs_of(columns.count, Tile::COLUMNS);
    const size_t width = runs_of(runs_of(columns.count, across), WHOLE_PANEL) * WHOLE_PANEL;
    const size_t height =
        stripe_height(rows.count, across % threads && across < 4 * threads ? threads : 1);
    const size_t down = runs_of(rows.count, height);
    run(workers, across * down, [&](size_t task, Tile& tile, ThreadState& thread) {
        // From the right, where a triangle has most rows.
        const size_t left = (across - 1 - task / down) * width, first = task % down * height;
        if (left >= columns.count || (upper && first >= left + width)) return;
        const Chosen along = columns.run(left, width);
        const Chosen stripe =
            rows.run(first, upper ? std::min(height, left + width - first) : height);
        for (const Term& term : terms)
            sweep(tile, term, stripe, along, thread, [&](size_t top, size_t count, auto* values) {
                for (size_t row = 0; row < count; ++row) {
                    double* line = out + (first + top + row) * columns.count + left;
                    if (!adds && &term == terms.data()) std::fill_n(line, along.count, 0.0);
                    workers.routines.add_scaled(line, values + row * Tile::COLUMNS, term.weight,
                                                along.count);
                }
            });
    });
    if (upper) mirror(workers, out, rows.count);
}

void weighted(const Workers& workers, const Term& term, Chosen rows, Chosen columns,
              const Grid& coefficients, double* sums) {
    if (rows.count <= FEW_ROWS)
        return weighted_for_few(workers, term, rows, columns, coefficients, sums);
    const size_t height = stripe_height(rows.count, workers.pool.size());
    run(workers, runs_of(rows.count, height), [&](size_t task, Tile& tile, ThreadState& thread) {
        const Chosen stripe = rows.run(task * height, height);
        for (size_t left = 0; left < columns.count; left += Tile::COLUMNS) {
            const Chosen along = columns.run(left, Tile::COLUMNS);
            Grid factors = coefficients;
            factors.cells += left * factors.column_step;
            sweep(tile, term, stripe, along, thread, [&](size_t top, size_t count, auto* values) {
                add_weighted({values, count, along.count, Tile::COLUMNS, 1}, factors,
                             sums + (task * height + top) * factors.rows);
            });
        }
    });
}

void entries(const Workers& workers, const Term& term, Chosen rows, Chosen columns, double* out) {
    constexpr size_t RUN = 1024;
    run(workers, runs_of(rows.count, RUN), [&](size_t task, Tile& tile, ThreadState& thread) {
        for (size_t at = task * RUN; at < std::min(rows.count, (task + 1) * RUN); ++at)
            sweep(tile, term, rows.run(at, 1), columns.run(at, 1), thread,
                  [&](size_t, size_t, auto* values) { out[at] = *values; });
        thread.tick(1'000'000);
    });
}

}  // namespace relsvm::tiles
