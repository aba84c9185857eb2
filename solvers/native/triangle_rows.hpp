// A working set's rows, among its own examples, for one run of Solver::descend.
#pragma once

#include <algorithm>
#include <memory>

#include "smo.hpp"
#include "triangle.hpp"

namespace smo {

// Half of a row lies down a column of the triangle, which is slow to read. So a row that has been
// gathered is kept in the triangle's spare memory. It stays good, since the focus only narrows.
// Runs in different lanes may go on at once: each has its own part of that memory. If there is less
// of it than `scratch` values, they allocate that instead.
class TriangleRows final : public Rows {
public:
    TriangleRows(const Triangle& triangle, Examples examples, size_t lane, size_t lanes,
                 size_t scratch)
        : reader_(triangle), examples_(std::move(examples)), gathered_(size(), nullptr) {
        const size_t share = triangle.spare_size() / lanes;
        const size_t room = std::max(share, scratch / lanes) / std::max<size_t>(size(), 1);
        occupants_.assign(std::max<size_t>(2, std::min(room, size())), size());
        const size_t needed = occupants_.size() * size();
        if (needed > share) own_memory_.reset(new double[needed]);
        memory_ = needed > share ? own_memory_.get() : triangle.spare() + lane * share;
    }

    size_t size() const { return examples_.size(); }

    void focus(const std::vector<uint32_t>& columns) override { reader_.focus(examples_, columns); }

    const double* row(size_t number) override {
        if (!gathered_[number]) gather(number);
        return latest_ = gathered_[number];
    }

private:
    // While there are free places, its neighbours in the triangle come along for little more.
    void gather(size_t number) {
        uint32_t batch[RowReader::TOGETHER] = {examples_[number]};
        double* outs[RowReader::TOGETHER] = {seat(number)};
        const std::vector<uint32_t>& wanted = reader_.wanted();
        const size_t first =
            reader_.position_of(batch[0]) / RowReader::TOGETHER * RowReader::TOGETHER;
        size_t count = 1;
        for (size_t at = first; at < std::min(wanted.size(), first + RowReader::TOGETHER); ++at) {
            if (count == RowReader::TOGETHER || occupants_[next_] < size()) break;
            if (gathered_[wanted[at]]) continue;
            batch[count] = examples_[wanted[at]];
            outs[count++] = seat(wanted[at]);
        }
        reader_.read(batch, outs, count);
    }

    double* seat(size_t number) {
        if (memory_ + next_ * size() == latest_) next_ = (next_ + 1) % occupants_.size();
        if (occupants_[next_] < size()) gathered_[occupants_[next_]] = nullptr;
        double* place = memory_ + next_ * size();
        gathered_[number] = place;
        occupants_[next_] = number;
        next_ = (next_ + 1) % occupants_.size();
        return place;
    }

    RowReader reader_;
    const Examples examples_;
    std::vector<const double*> gathered_;  // by number
    std::vector<size_t> occupants_;        // of the places in memory_, which are reused in turn
    std::unique_ptr<double[]> own_memory_;
    double* memory_;
    const double* latest_ = nullptr;
    size_t next_ = 0;
};

}  // namespace smo
