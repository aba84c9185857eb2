#include "assignment.hpp"

#include <algorithm>
#include <utility>

namespace relsvm {

double Assignment::solve(Span<uint32_t> starts, const Link* arcs, const double* weights,
                         size_t columns, Budget& budget) {
    const size_t rows = starts.size() - 1;
    starts_ = starts.begin();
    arcs_ = arcs;
    weights_ = weights;
    std::fill_n(at_least(rows_, rows), rows, Row{0, NONE});
    at_least(reached_, columns);
    std::fill_n(at_least(columns_, columns), columns, Column{0, 0, NONE, NONE, NONE});

    // Most rows can simply have their heaviest arc.
    const uint32_t count = starts[rows];
    for (uint32_t arc = 0; arc < count; ++arc) {
        const double weight = weights[arc], so_far = rows_[arcs[arc].a].dual;
        rows_[arcs[arc].a].dual = weight > so_far ? weight : so_far;
    }
    for (uint32_t arc = 0; arc < count; ++arc) {
        Row& row = rows_[arcs[arc].a];
        Column& column = columns_[arcs[arc].b];
        const bool fits =
            ((row.arc & column.row) == NONE) & (weights[arc] == row.dual) & (weights[arc] > 0);
        // Where it fits both are NONE, all ones, so these assign without a branch.
        row.arc &= arc | (fits - 1u);
        column.row &= arcs[arc].a | (fits - 1u);
    }
    size_t steps = 2 * count + rows + columns;
    for (uint32_t row = 0; row < rows; ++row)
        if ((rows_[row].arc == NONE) & (rows_[row].dual > 0)) steps += augment(row);
    budget.charge(steps);

    double total = 0;
    for (uint32_t arc = 0; arc < count; ++arc)
        total += only_if(rows_[arcs[arc].a].arc == arc, weights[arc]);
    return total;
}

// Dijkstra over shortfalls. A path ends at a free column, or at a row that gives its column up.
size_t Assignment::augment(uint32_t source) {
    size_t settled = 0, reached = 0, steps = 0;
    uint32_t row = source, quitter = source, last_column = NONE;
    double distance = 0, length = rows_[source].dual;
    while (true) {
        const double base = distance + rows_[row].dual;
        if (base < length) length = base, quitter = row, last_column = NONE;
        for (uint32_t arc = starts_[row]; arc < starts_[row + 1]; ++arc) {
            Column& column = columns_[arcs_[arc].b];
            // Rounding must not make a step negative, or a settled column could be reached again.
            const double through = std::max(distance, base + column.dual - weights_[arc]);
            if (through >= length || (column.seen_by == source && through >= column.distance))
                continue;
            if (column.row == NONE) length = through, last_column = arcs_[arc].b;
            else if (column.seen_by != source) reached_[reached++] = arcs_[arc].b;
            column.seen_by = source;
            column.distance = through;
            column.via = arc;
        }
        steps += starts_[row + 1] - starts_[row] + reached;

        size_t nearest = reached;
        distance = length;
        for (size_t at = settled; at < reached; ++at) {
            const double candidate = columns_[reached_[at]].distance;
            nearest = candidate < distance ? at : nearest;
            distance = std::min(distance, candidate);
        }
        if (nearest == reached) break;
        std::swap(reached_[settled], reached_[nearest]);
        row = columns_[reached_[settled++]].row;
    }

    rows_[source].dual -= length;
    for (size_t at = 0; at < settled; ++at) {
        Column& column = columns_[reached_[at]];
        column.dual += length - column.distance;
        rows_[column.row].dual -= length - column.distance;
    }
    // Exactly, since rounding could leave it a trace that looks like something to gain.
    if (last_column == NONE) rows_[quitter].dual = 0;
    if (last_column == NONE && quitter != source)
        last_column = arcs_[std::exchange(rows_[quitter].arc, NONE)].b;
    while (last_column != NONE) {
        Column& column = columns_[last_column];
        column.row = arcs_[column.via].a;
        const uint32_t given_up = std::exchange(rows_[column.row].arc, column.via);
        last_column = given_up == NONE ? NONE : arcs_[given_up].b;
    }
    return steps;
}

}  // namespace relsvm
