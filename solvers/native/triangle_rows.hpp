// A working set's rows, among its own examples, for one run of Solver::descend.
#pragma once

#include <algorithm>

#include "smo.hpp"
#include "triangle.hpp"

namespace smo {

// Half of a row lies down a column of the triangle, which is slow to read. So a row that has been
// gathered is kept in the triangle's spare memory. It stays good, since the focus only narrows.
// Runs in different lanes may go on at once: each has its own part of that memory.
class TriangleRows final : public Rows {
public:
    TriangleRows(const Triangle& triangle, Examples examples, size_t lane, size_t lanes)
        : reader_(triangle), examples_(std::move(examples)), gathered_(size(), nullptr) {
        const size_t share = triangle.spare_size() / lanes;
        const size_t spare_rows = share / std::max<size_t>(size(), 1);
        if (spare_rows < 2) own_memory_.resize(2 * size());
        memory_ = spare_rows < 2 ? own_memory_.data() : triangle.spare() + lane * share;
        occupants_.assign(std::max<size_t>(2, std::min(spare_rows, size())), size());
    }

    size_t size() const { return examples_.size(); }

    void focus(const std::vector<uint32_t>& columns) override { reader_.focus(examples_, columns); }

    const double* row(size_t number) override {
        if (!gathered_[number]) {
            if (memory_ + next_ * size() == latest_) next_ = (next_ + 1) % occupants_.size();
            if (occupants_[next_] < size()) gathered_[occupants_[next_]] = nullptr;
            reader_.read(examples_[number], memory_ + next_ * size());
            gathered_[number] = memory_ + next_ * size();
            occupants_[next_] = number;
            next_ = (next_ + 1) % occupants_.size();
        }
        return latest_ = gathered_[number];
    }

private:
    RowReader reader_;
    const Examples examples_;
    std::vector<const double*> gathered_;  // by number
    std::vector<size_t> occupants_;        // of the places in memory_, which are reused in turn
    std::vector<double> own_memory_;
    double* memory_;
    const double* latest_ = nullptr;
    size_t next_ = 0;
};

}  // namespace smo
