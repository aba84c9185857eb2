// Eq. 6. Correspondences are built one placeholder at a time, and a match is looked at only once
// the last placeholder below it has its image. Its memo depends on how many those are: one value
// for none, a row by image for one, and a table by projection for more.
#include <algorithm>
#include <utility>

#include "bits.hpp"
#include "enumerate.hpp"
#include "mean.hpp"

namespace relsvm {
namespace {

constexpr size_t MAX_MEMO_CELLS = size_t{1} << 22;

}  // namespace

double Enumerator::fast(const Matches& matches, ThreadState& thread) {
    // With one correspondence there is nothing to share.
    if (matches.small.placeholders == 0 || matches.large.placeholders == 1)
        return naive(matches, thread);
    start(matches, thread);
    double constants[2] = {0, 0};
    plan(constants);
    visit_fast(0, constants[0], constants[1]);
    return finish();
}

void Enumerator::plan(double* constants) {
    const Matches& matches = *matches_;
    const size_t fewer = matches.small.placeholders, more = matches.large.placeholders;
    if (levels_.size() < fewer) levels_.resize(fewer);
    for (size_t placed = 0; placed < fewer; ++placed)
        levels_[placed].copies.clear(), levels_[placed].steps.clear();
    std::fill_n(at_least(gains_, 2 * fewer * more), 2 * fewer * more, 0.0);
    at_least(row_of_match_, matches.all.size());
    rows_used_ = memo_used_ = 0;
    digits_.clear();
    sources_.clear();

    size_t computed = 0;
    for (uint32_t number = 0; number < matches.all.size(); ++number) {
        const Match& match = matches.all[number];
        const size_t ours = matches.small.nodes[match.small].reach_size,
                     theirs = matches.large.nodes[match.large].reach_size;
        row_of_match_[number] = NONE;
        if (ours == 0 || theirs == 0) {
            constants[match.slot] += deltas_[number] =
                matches.delta(match, image_.data(), deltas_.data());
            ++computed;
        } else if (ours == 1) {
            tabulate(number);
            computed += theirs + (theirs < more);
        } else {
            schedule(number, ours, theirs);
        }
    }
    thread_->count_deltas(computed);

    if (++epoch_ == 0) memo_.clear(), epoch_ = 1;
    at_least(memo_, memo_used_);
}

// Δ for each image of the match's one placeholder. Images outside its other subtree share a value.
void Enumerator::tabulate(uint32_t number) {
    const Matches& matches = *matches_;
    const Match& match = matches.all[number];
    const size_t more = matches.large.placeholders,
                 a = highest_bit(*matches.small.reach_of(match.small));
    require_within(rows_used_, MAX_MATCHES / 4, "remembered Δ values");
    if (rows_.size() < rows_used_ + more) rows_.resize(2 * (rows_used_ + more));
    double* row = &rows_[row_of_match_[number] = rows_used_];
    rows_used_ += static_cast<uint32_t>(more);

    const auto delta_at = [&](uint32_t image) {
        for (uint32_t child : matches.children(match))
            if (row_of_match_[child] != NONE) deltas_[child] = rows_[row_of_match_[child] + image];
        const uint32_t usual = std::exchange(image_[a], image);
        const double delta = matches.delta(match, image_.data(), deltas_.data());
        image_[a] = usual;
        return delta;
    };
    uint32_t outside = 0;
    while (outside < more && matches.large.reaches(match.large, outside)) ++outside;
    std::fill_n(row, more, outside < more ? delta_at(outside) : 0);
    const uint64_t* words = matches.large.reach_of(match.large);
    for (size_t word = 0; word < Example::reach_words(more); ++word) {
        for (uint64_t left = words[word]; left != 0; left ^= uint64_t{1} << highest_bit(left)) {
            const auto image = static_cast<uint32_t>(64 * word + highest_bit(left));
            row[image] = delta_at(image);
        }
    }
    for (size_t image = 0; image < more; ++image)
        gains_[2 * (a * more + image) + match.slot] += row[image];
}

void Enumerator::schedule(uint32_t number, size_t ours, size_t theirs) {
    const Matches& matches = *matches_;
    const Match& match = matches.all[number];
    for (uint32_t child : matches.children(match))
        if (row_of_match_[child] != NONE)
            levels_[highest_bit(*matches.small.reach_of(matches.all[child].small))]
                .copies.push_back({child, row_of_match_[child]});

    const uint64_t placeholders = *matches.small.reach_of(match.small);
    const size_t level = highest_bit(placeholders), more = matches.large.placeholders;
    // If it holds every placeholder placed so far, and at most one image is out of its sight,
    // then its projection gives away the whole correspondence so far.
    const bool can_recur = ours <= level || theirs + 1 < more;
    // A projection is a number with a digit for each of our placeholders: its image, or 0 if that
    // is out of sight. A table that does not fit is done without, and the counter shows the cost.
    size_t cells = 1;
    for (size_t digit = 0; digit < ours && cells <= MAX_MEMO_CELLS; ++digit) cells *= theirs + 1;
    Step& step = levels_[level].steps.emplace_back(Step{number, 0, 0, 0, 0, 0});
    if (!can_recur || memo_used_ + cells > MAX_MEMO_CELLS) return;

    step.base = static_cast<uint32_t>(theirs + 1);
    step.first_cell = std::exchange(memo_used_, static_cast<uint32_t>(memo_used_ + cells));
    step.first_digit = static_cast<uint32_t>(digits_.size());
    for (uint32_t image = 0, seen = 0; image < more; ++image) {
        const bool in_sight = matches.large.reaches(match.large, image);
        digits_.push_back((seen += in_sight) * in_sight);
    }
    step.first_source = static_cast<uint32_t>(sources_.size());
    for (uint64_t left = placeholders; left != 0; left ^= uint64_t{1} << sources_.back())
        sources_.push_back(static_cast<uint32_t>(highest_bit(left)));
    step.last_source = static_cast<uint32_t>(sources_.size());
}

inline double Enumerator::recall(const Step& step, uint64_t& computed) {
    const Match& match = matches_->all[step.match];
    if (step.base == 0) return ++computed, matches_->delta(match, image_.data(), deltas_.data());
    uint32_t projection = 0;
    for (uint32_t a : span(sources_, step.first_source, step.last_source))
        projection = projection * step.base + digits_[step.first_digit + image_[a]];
    Remembered& cell = memo_[step.first_cell + projection];
    if (cell.epoch != epoch_) {
        cell = {epoch_, matches_->delta(match, image_.data(), deltas_.data())};
        ++computed;
    }
    return cell.delta;
}

void Enumerator::visit_fast(size_t placed, double first, double second) {
    const Level& level = levels_[placed];
    const size_t more = image_.size();
    const bool last = placed + 1 == matches_->small.placeholders;
    uint64_t computed = 0;
    for (size_t choice = placed; choice < more; ++choice) {
        std::swap(image_[placed], image_[choice]);
        const uint32_t image = image_[placed];
        const double* gain = &gains_[2 * (placed * more + image)];
        double totals[2] = {first + gain[0], second + gain[1]};
        for (const Copy& copy : level.copies) deltas_[copy.match] = rows_[copy.row + image];
        for (const Step& step : level.steps)
            totals[matches_->all[step.match].slot] += deltas_[step.match] = recall(step, computed);
        if (last) aggregate(matches_->combine(totals[0], totals[1]));
        else visit_fast(placed + 1, totals[0], totals[1]);
        std::swap(image_[placed], image_[choice]);
    }
    thread_->count_deltas(computed);
    thread_->tick((level.steps.size() + 1) * (more - placed));
}

}  // namespace relsvm
