#include "matrix.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "weigh.hpp"

namespace relsvm {
namespace {

// Examples in a task, where one alone would cost less than handing it out.
constexpr size_t BATCH = 32;

template <class Task>
void run_in_batches(Workspace& workspace, size_t count, Task task) {
    workspace.run(
        (count + BATCH - 1) / BATCH, [&](size_t batch, ThreadState& thread, Scratch& scratch) {
            for (size_t at = batch * BATCH; at < std::min(count, (batch + 1) * BATCH); ++at)
                task(at, thread, scratch);
        });
}

// A task has enough rows to pay for bringing each shard into the processor's cache.
template <class Task>
void run_in_bands(Workspace& workspace, size_t rows, Task task) {
    constexpr size_t MAX_HEIGHT = 1024, TASKS_A_THREAD = 8;
    const size_t wanted = workspace.threads() == 1 ? 1 : workspace.threads() * TASKS_A_THREAD;
    const size_t tasks = std::max(std::min(wanted, rows), (rows + MAX_HEIGHT - 1) / MAX_HEIGHT);
    workspace.run(tasks, [&](size_t at, ThreadState& thread, Scratch& scratch) {
        task(rows * at / tasks, rows * (at + 1) / tasks, thread, scratch);
    });
}

template <class Work>
void on_behalf_of(int64_t row, const int64_t& column, Work work) {
    try {
        work();
    } catch (LimitError& error) {
        error.row = row;
        error.column = column;
        throw;
    }
}

double settle_for(Bracket value, int64_t row, int64_t column, Scratch& scratch) {
    if (value.gap() > 0) scratch.cutoffs.push_back({row, column, value.gap()});
    return value.best;
}

void mirror_upper_triangle(double* values, size_t size, Workspace& workspace) {
    constexpr size_t TILE = 32;
    workspace.run((size + TILE - 1) / TILE, [&](size_t band, ThreadState& thread, Scratch&) {
        const size_t top = band * TILE, bottom = std::min(size, top + TILE);
        for (size_t left = 0; left <= top; left += TILE)
            for (size_t row = top; row < bottom; ++row)
                for (size_t column = left; column < std::min(row, left + TILE); ++column)
                    values[row * size + column] = values[column * size + row];
        thread.tick(TILE * top);
    });
}

}  // namespace

std::vector<Cutoff> Workspace::take_cutoffs() {
    std::vector<Cutoff> all;
    for (Scratch& scratch : scratch_) {
        all.insert(all.end(), scratch.cutoffs.begin(), scratch.cutoffs.end());
        scratch.cutoffs.clear();
    }
    return all;
}

void plain_kernels(const Forest& forest, Span<int64_t> left, Span<int64_t> right, double* out,
                   Workspace& workspace) {
    run_in_batches(workspace, left.size(), [&](size_t at, ThreadState& thread, Scratch& scratch) {
        on_behalf_of(left[at], -1, [&] {
            const auto values = scratch.plain.evaluate(forest[left[at]], forest[right[at]], thread);
            std::copy_n(values.begin(), forest.spec.slots, out + at * forest.spec.slots);
        });
    });
}

ScaledForest::ScaledForest(const Forest& forest, const double* values)
    : forest(forest), self_kernels(values, values + forest.size() * forest.spec.slots) {
    // An empty tree has a norm of 0 and kernel values of 0, which a scale of 1 leaves alone.
    for (double value : self_kernels)
        scales.push_back(forest.spec.normalize && value > 0 ? 1 / std::sqrt(value) : 1);
}

double ScaledForest::identity_value(size_t example) const {
    double values[2] = {0, 0};
    for (size_t slot = 0; slot < forest.spec.slots; ++slot) {
        const double value = self_kernels[example * forest.spec.slots + slot];
        values[slot] = forest.spec.normalize && value > 0 ? 1 : value;
    }
    return forest.spec.combine(values[0], values[1]);
}

ColumnIndex::ColumnIndex(const ScaledForest& scaled, Span<int64_t> examples, size_t shard_width,
                         Workspace& workspace)
    : scaled(scaled), size(examples.size()) {
    const std::vector<size_t> cuts =
        cut_into_shards(scaled.forest, examples, std::max<size_t>(shard_width, 1));
    shards.resize(cuts.size() - 1);
    workspace.run(shards.size(), [&](size_t shard, ThreadState& thread, Scratch&) {
        const Span<int64_t> run{examples.begin() + cuts[shard], examples.begin() + cuts[shard + 1]};
        shards[shard] =
            std::make_unique<Shard>(scaled.forest, scaled.scales.data(), run, cuts[shard]);
        thread.tick(1'000'000);
    });
}

FoldedWeights::FoldedWeights(const ScaledForest& scaled, Span<int64_t> examples,
                             const double* coefficients, size_t outputs, Workspace& workspace)
    : scaled(scaled), outputs(outputs) {
    const Forest& forest = scaled.forest;
    if (!forest.spec.folds()) throw std::invalid_argument("this kernel does not fold");
    const size_t count = examples.size();
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
        return forest[examples[a]].placeholders < forest[examples[b]].placeholders;
    });
    std::vector<int64_t> sorted;
    std::vector<double> factors;
    for (size_t column : order) sorted.push_back(examples[column]);
    for (size_t output = 0; output < outputs; ++output)
        for (size_t column : order) factors.push_back(coefficients[output * count + column]);

    const std::vector<size_t> cuts = cut_for_folding(forest, span(sorted, 0, count));
    parts.resize(cuts.size() - 1);
    workspace.run(parts.size(), [&](size_t at, ThreadState& thread, Scratch&) {
        Part& part = parts[at];
        part.shard = std::make_unique<Shard>(forest, scaled.scales.data(),
                                             span(sorted, cuts[at], cuts[at + 1]), cuts[at]);
        for (size_t output = 0; output < outputs; ++output)
            part.weights.push_back(part.shard->fold(factors.data() + output * count));
        thread.tick(1'000'000);
    });
}

Matrix::Matrix(const ScaledForest& rows, const ScaledForest& columns)
    : rows(rows),
      columns(columns),
      spec_(rows.forest.spec),
      column_keys_(rows.forest.keys_in(columns.forest)) {}

void Matrix::block(Span<int64_t> numbers, const ColumnIndex& index, bool upper, double* out,
                   Workspace& workspace) const {
    // Shard by shard, so that one stays in the processor's cache while the rows go by.
    workspace.run(numbers.size() * index.shards.size(), [&](size_t task, ThreadState& thread,
                                                            Scratch& scratch) {
        const size_t row = task % numbers.size();
        const Shard& shard = *index.shards[task / numbers.size()];
        const size_t first = upper && row > shard.first_column ? row - shard.first_column : 0;
        if (first < shard.size())
            segment(numbers[row], shard, first, out + row * index.size + shard.first_column, thread,
                    scratch);
    });
    if (upper) mirror_upper_triangle(out, index.size, workspace);
}

void Matrix::segment(size_t row, const Shard& shard, size_t first, double* out, ThreadState& thread,
                     Scratch& scratch) const {
    int64_t current = -1;
    on_behalf_of(static_cast<int64_t>(row), current, [&] {
        if (spec_.method != Method::exact) {
            scratch.matches.fix(row_operand(row), columns.forest.keys.size());
            for (size_t column = first; column < shard.size(); ++column)
                out[column] = enumerated(row, current = shard.examples[column], thread, scratch);
            return;
        }
        const Query asked = query(row);
        scratch.sweep.run(asked, shard, *scratch.path, thread);
        if (spec_.additive()) {
            scratch.sweep.scatter(out);
            return;
        }
        scratch.exact.collect(asked, shard, first, scratch.sweep, *scratch.path);
        for (uint32_t column : scratch.exact.by_bands(out)) {
            current = shard.examples[column];
            const bool needs_no_search = spec_.aggregate == Aggregate::max &&
                                         scratch.exact.entangled(column) &&
                                         compare(asked.example, columns.forest[current]) == 0;
            out[column] = needs_no_search ? rows.identity_value(row)
                                          : settle_for(scratch.exact.value(column, thread),
                                                       static_cast<int64_t>(row), current, scratch);
        }
    });
}

Operand Matrix::row_operand(size_t row) const {
    return {rows.forest[row], column_keys_.data(), rows.scales_of(row)};
}

Operand Matrix::column_operand(size_t column) const {
    return {columns.forest[column], nullptr, columns.scales_of(column)};
}

// Returns whether the row is the small side. Content decides, which makes the beam symmetric.
bool Matrix::list_for_beam(size_t row, size_t column, ThreadState& thread, Scratch& scratch) const {
    const bool row_is_small = compare(rows.forest[row], columns.forest[column]) <= 0;
    scratch.matches.fix(row_is_small ? column_operand(column) : row_operand(row),
                        columns.forest.keys.size());
    scratch.matches.list(row_is_small ? row_operand(row) : column_operand(column), thread);
    return row_is_small;
}

double Matrix::enumerated(size_t row, size_t column, ThreadState& thread, Scratch& scratch) const {
    if (spec_.method == Method::beam) {
        if (compare(rows.forest[row], columns.forest[column]) == 0) return rows.identity_value(row);
        list_for_beam(row, column, thread, scratch);
        return scratch.beam.search(scratch.matches, thread);
    }
    scratch.matches.list(column_operand(column), thread);
    if (spec_.method == Method::naive) return scratch.enumerator.naive(scratch.matches, thread);
    return scratch.enumerator.fast(scratch.matches, thread);
}

void Matrix::weighted_sums(Span<int64_t> numbers, const FoldedWeights& folded, double* out,
                           Workspace& workspace) const {
    std::fill_n(out, numbers.size() * folded.outputs, 0.0);
    run_in_bands(workspace, numbers.size(),
                 [&](size_t first, size_t last, ThreadState& thread, Scratch& scratch) {
                     for (const auto& part : folded.parts)
                         for (size_t row = first; row < last; ++row)
                             add_folded(numbers[row], part, out + row * folded.outputs, thread,
                                        scratch);
                 });
}

void Matrix::add_folded(size_t row, const FoldedWeights::Part& part, double* sums,
                        ThreadState& thread, Scratch& scratch) const {
    const Query asked = query(row);
    const Shard& shard = *part.shard;
    const uint32_t ours = asked.example.placeholders, theirs = shard.bands[0].placeholders;
    const double times = spec_.aggregate == Aggregate::sum ? correspondences(ours, theirs) : 1;
    int64_t current = -1;
    on_behalf_of(static_cast<int64_t>(row), current, [&] {
        Sweep& sweep = scratch.sweep;
        sweep.run(asked, shard, *scratch.path, thread);
        scratch.exact.start(asked, shard, sweep, *scratch.path);
        for (uint32_t number : sweep.matched()) {
            const Node& node = asked.example.nodes[number];
            const Group& group = *sweep.group(number);
            const double scale = times * node.count * asked.scales[node.slot];
            const double guarded = scale / correspondences(node.guard_size, std::max(ours, theirs));
            for (size_t output = 0; output < part.weights.size(); ++output)
                sums[output] += guarded * sweep.dot(number, part.weights[output]);

            const uint32_t* factors = sweep.first_factors(number);
            for (uint32_t member = 0; factors && member < group.size; ++member) {
                if (factors[member] == NONE) continue;
                try {
                    const double mean = scale * scratch.exact.mean_of(number, member, thread);
                    for (size_t output = 0; output < part.weights.size(); ++output)
                        sums[output] += mean * part.weights[output][group.first_member + member];
                } catch (const LimitError&) {
                    current = shard.holder(group, member);
                    throw;
                }
            }
        }
    });
}

void Matrix::weighted_values(Span<int64_t> numbers, const ColumnIndex& index,
                             const double* coefficients, size_t outputs, double* out,
                             Workspace& workspace) const {
    constexpr size_t WEIGHED_AT_ONCE = 4;
    std::fill_n(out, numbers.size() * outputs, 0.0);
    run_in_bands(workspace, numbers.size(),
                 [&](size_t first, size_t last, ThreadState& thread, Scratch& scratch) {
                     for (const auto& shard : index.shards) {
                         const size_t width = shard->size();
                         double* values = at_least(scratch.values, WEIGHED_AT_ONCE * width);
                         for (size_t top = first; top < last; top += WEIGHED_AT_ONCE) {
                             const size_t height = std::min(WEIGHED_AT_ONCE, last - top);
                             for (size_t row = 0; row < height; ++row)
                                 segment(numbers[top + row], *shard, 0, values + row * width,
                                         thread, scratch);
                             add_weighted({values, height, width, width, 1},
                                          {coefficients + shard->first_column, outputs, width,
                                           index.size, 1},
                                          out + top * outputs);
                         }
                     }
                 });
}

void Matrix::diagonal(Span<int64_t> examples, double* out, Workspace& workspace) const {
    run_in_batches(workspace, examples.size(),
                   [&](size_t at, ThreadState& thread, Scratch& scratch) {
                       if (spec_.aggregate == Aggregate::max || spec_.marks != Marks::keep) {
                           out[at] = rows.identity_value(examples[at]);
                           return;
                       }
                       const Shard alone(rows.forest, rows.scales.data(),
                                         {&examples[at], &examples[at] + 1}, 0);
                       segment(examples[at], alone, 0, out + at, thread, scratch);
                   });
}

std::vector<Link> Matrix::correspondence(int64_t row, int64_t column, Workspace& workspace) const {
    std::vector<Link> links;
    const Query asked = query(row);
    const auto search = [&](ThreadState& thread, Scratch& scratch) {
        if (compare(asked.example, columns.forest[column]) == 0) {
            for (uint32_t a = 0; a < asked.example.placeholders; ++a) links.push_back({a, a});
        } else if (spec_.method == Method::exact) {
            const Shard alone(columns.forest, columns.scales.data(), {&column, &column + 1}, 0);
            scratch.sweep.run(asked, alone, *scratch.path, thread);
            scratch.exact.collect(asked, alone, 0, scratch.sweep, *scratch.path);
            Bracket value{};
            links = scratch.exact.winner(0, value, thread);
            settle_for(value, row, column, scratch);
        } else {
            const bool row_is_small = list_for_beam(row, column, thread, scratch);
            scratch.beam.search(scratch.matches, thread);
            const Span<uint32_t> image = scratch.beam.winner();
            for (uint32_t a = 0; a < image.size(); ++a)
                links.push_back(row_is_small ? Link{a, image[a]} : Link{image[a], a});
        }
    };
    workspace.run(1, [&](size_t, ThreadState& thread, Scratch& scratch) {
        on_behalf_of(row, column, [&] { search(thread, scratch); });
    });
    return links;
}

}  // namespace relsvm
