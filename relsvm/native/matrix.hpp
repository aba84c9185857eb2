// Kernel values between examples, by whichever method the spec names, on a pool's threads.
// Everything here but Workspace is immutable once built, so threads may share it.
#pragma once

#include <memory>
#include <vector>

#include "beam.hpp"
#include "enumerate.hpp"
#include "exact.hpp"

namespace relsvm {

// A value of K_max whose search stopped at its limit, and the most that it may be too low by.
struct Cutoff {
    int64_t row, column;
    double gap;
};

struct alignas(128) Scratch {
    const VectorPath* path = nullptr;
    Sweep sweep;
    ExactRow exact;
    PlainKernel plain;
    Matches matches;
    Enumerator enumerator;
    Beam beam;
    std::vector<double> values;
    std::vector<Cutoff> cutoffs;
};

// A pool, scratch memory for each of its threads, and the Δ iterations that they have done.
class Workspace {
public:
    Workspace(size_t threads, const VectorPath& path, void (*check_signals)())
        : path(path), pool_(threads, check_signals), scratch_(pool_.size()) {
        for (Scratch& scratch : scratch_) scratch.path = &path;
    }

    size_t threads() const { return pool_.size(); }

    // Those since the last call, in no fixed order.
    std::vector<Cutoff> take_cutoffs();

    template <class Task>
    void run(size_t count, Task task) {
        delta_iterations += pool_.run(count, [&](size_t number, ThreadState& thread) {
            task(number, thread, scratch_[thread.number()]);
        });
    }

    const VectorPath& path;
    uint64_t delta_iterations = 0;

private:
    ThreadPool pool_;
    std::vector<Scratch> scratch_;
};

// Eq. 1 for each slot between the examples left[k] and right[k], without normalisation.
void plain_kernels(const Forest& forest, Span<int64_t> left, Span<int64_t> right, double* out,
                   Workspace& workspace);

// A forest with the self-kernels of its trees.
struct ScaledForest {
    ScaledForest(const Forest& forest, const double* self_kernels);

    // The kernel of an example with itself under the identity, which no correspondence beats.
    double identity_value(size_t example) const;
    const double* scales_of(size_t example) const {
        return scales.data() + example * forest.spec.slots;
    }

    const Forest& forest;
    std::vector<double> self_kernels, scales;
};

struct ColumnIndex {
    ColumnIndex(const ScaledForest& scaled, Span<int64_t> examples, size_t shard_width,
                Workspace& workspace);
    ColumnIndex(const ColumnIndex&) = delete;

    const ScaledForest& scaled;
    size_t size;
    std::vector<std::unique_ptr<Shard>> shards;
};

// Coefficients of the columns, summed onto the subtrees of their DAG. The columns of a shard have
// equally many placeholders, so that a set of links has the same chance in each.
struct FoldedWeights {
    // `coefficients` has a row for each output.
    FoldedWeights(const ScaledForest& scaled, Span<int64_t> examples, const double* coefficients,
                  size_t outputs, Workspace& workspace);
    FoldedWeights(const FoldedWeights&) = delete;

    struct Part {
        std::unique_ptr<Shard> shard;
        std::vector<std::vector<double>> weights;  // by output, then member
    };

    const ScaledForest& scaled;
    size_t outputs;
    std::vector<Part> parts;
};

class Matrix {
public:
    Matrix(const ScaledForest& rows, const ScaledForest& columns);

    // With `upper`, row k is computed from column k on, and mirrored.
    void block(Span<int64_t> rows, const ColumnIndex& columns, bool upper, double* out,
               Workspace& workspace) const;
    void weighted_sums(Span<int64_t> rows, const FoldedWeights& folded, double* out,
                       Workspace& workspace) const;
    // The same for any kernel, from its values. `coefficients` has a row for each output.
    void weighted_values(Span<int64_t> rows, const ColumnIndex& columns, const double* coefficients,
                         size_t outputs, double* out, Workspace& workspace) const;
    // For a forest against itself.
    void diagonal(Span<int64_t> examples, double* out, Workspace& workspace) const;
    // The correspondence that attains K_max, or the beam's best.
    std::vector<Link> correspondence(int64_t row, int64_t column, Workspace& workspace) const;

    const ScaledForest &rows, &columns;

private:
    Query query(size_t row) const {
        return {rows.forest[row], column_keys_.data(), rows.scales_of(row)};
    }
    void segment(size_t row, const Shard& shard, size_t first, double* out, ThreadState& thread,
                 Scratch& scratch) const;
    void add_folded(size_t row, const FoldedWeights::Part& part, double* sums, ThreadState& thread,
                    Scratch& scratch) const;
    double enumerated(size_t row, size_t column, ThreadState& thread, Scratch& scratch) const;
    Operand row_operand(size_t row) const;
    Operand column_operand(size_t column) const;
    bool list_for_beam(size_t row, size_t column, ThreadState& thread, Scratch& scratch) const;

    const Spec& spec_;
    std::vector<uint32_t> column_keys_;
};

}  // namespace relsvm
