#include "enumerate.hpp"

#include <algorithm>
#include <numeric>

#include "mean.hpp"

namespace relsvm {
namespace {

// Within this, a projection fits 64 bits. Python refuses far smaller jobs.
constexpr double MAX_CORRESPONDENCES = 1e13;
constexpr size_t MAX_MEMO_CELLS = size_t{1} << 22;

}  // namespace

void Enumerator::start(const Matches& matches, Worker& worker) {
    if (correspondences(matches.small.placeholders, matches.large.placeholders) > MAX_CORRESPONDENCES)
        throw LimitError("too many correspondences to enumerate");
    matches_ = &matches;
    worker_ = &worker;
    result_ = lost_ = 0;
    image_.resize(matches.large.placeholders);
    std::iota(image_.begin(), image_.end(), 0);
    at_least(deltas_, matches.all.size());
}

void Enumerator::aggregate(double value) {
    if (matches_->spec->aggregate == Aggregate::max) {
        result_ = std::max(result_, value);
        return;
    }
    // Kahan's summation: there may be billions of terms.
    const double corrected = value - lost_, sum = result_ + corrected;
    lost_ = (sum - result_) - corrected;
    result_ = sum;
}

double Enumerator::finish() const {
    if (matches_->spec->aggregate != Aggregate::mean) return result_;
    return result_ / correspondences(matches_->small.placeholders, matches_->large.placeholders);
}

double Enumerator::naive(const Matches& matches, Worker& worker) {
    start(matches, worker);
    visit_naive(0);
    return finish();
}

void Enumerator::visit_naive(size_t placed) {
    if (placed == matches_->small.placeholders) {
        aggregate(matches_->evaluate(image_.data(), deltas_.data()));
        worker_->count_deltas(matches_->all.size());
        return;
    }
    for (size_t choice = placed; choice < image_.size(); ++choice) {
        std::swap(image_[placed], image_[choice]);
        visit_naive(placed + 1);
        std::swap(image_[placed], image_[choice]);
    }
}

double Enumerator::fast(const Matches& matches, Worker& worker) {
    start(matches, worker);
    plan();
    visit_fast(0, 0, 0);
    return finish();
}

void Enumerator::plan() {
    const Matches& matches = *matches_;
    const size_t fewer = matches.small.placeholders, more = matches.large.placeholders;
    small_reach_.compute(matches.small);
    large_reach_.compute(matches.large);
    if (steps_.size() <= fewer) steps_.resize(fewer + 1);
    for (size_t placed = 0; placed <= fewer; ++placed) steps_[placed].clear();

    double projections = 0;
    for (uint32_t number = 0; number < matches.all.size(); ++number) {
        const Match& match = matches.all[number];
        const uint64_t ours = small_reach_.first_word(match.small);
        const size_t theirs = ours ? large_reach_.count(match.large) : 0;
        if (theirs == 0) {
            steps_[0].push_back({number, false, 0});
            continue;
        }
        size_t placed = 0;
        double most = 1;
        for (; ours >> placed; ++placed)
            if (ours >> placed & 1) most *= static_cast<double>(theirs + 1);
        // With at most one image out of sight, the projection gives away the whole correspondence
        // so far, unless that image could belong to more than one free placeholder.
        const bool can_recur = (ours & (ours + 1)) != 0 || theirs + 1 < more;
        steps_[placed].push_back({number, can_recur, ours});
        if (can_recur) projections += std::min(most, correspondences(placed, more));
    }

    size_t cells = 16;
    while (cells < MAX_MEMO_CELLS && static_cast<double>(cells) < 2 * projections) cells *= 2;
    if (++epoch_ == 0) memo_ = {}, epoch_ = 1;
    at_least(memo_, cells);
    memo_mask_ = cells - 1;
    memo_room_ = cells / 4 * 3;
}

void Enumerator::visit_fast(size_t placed, double first, double second) {
    double totals[2] = {first, second};
    uint64_t computed = 0;
    for (const Step& step : steps_[placed]) {
        const Match& match = matches_->all[step.match];
        computed += !step.can_recur;
        deltas_[step.match] = step.can_recur ? recall(step, computed) : matches_->delta(match, image_.data(), deltas_.data());
        totals[match.slot] += deltas_[step.match];
    }
    worker_->count_deltas(computed);
    worker_->tick(steps_[placed].size());
    if (placed == matches_->small.placeholders) {
        aggregate(matches_->combine(totals[0], totals[1]));
        return;
    }
    for (size_t choice = placed; choice < image_.size(); ++choice) {
        std::swap(image_[placed], image_[choice]);
        visit_fast(placed + 1, totals[0], totals[1]);
        std::swap(image_[placed], image_[choice]);
    }
}

double Enumerator::recall(const Step& step, uint64_t& computed) {
    const Match& match = matches_->all[step.match];
    uint64_t projection = 0;
    for (size_t a = 0; step.placeholders >> a; ++a) {
        const bool held = (step.placeholders >> a & 1) & large_reach_.has(match.large, image_[a]);
        projection = projection * (image_.size() + 1) + (held ? image_[a] + 1 : 0);
    }
    size_t cell = mix(projection + (uint64_t{step.match} << 24)) & memo_mask_;
    for (; memo_[cell].epoch == epoch_; cell = (cell + 1) & memo_mask_)
        if (memo_[cell].projection == projection && memo_[cell].match == step.match) return memo_[cell].delta;

    ++computed;
    const double delta = matches_->delta(match, image_.data(), deltas_.data());
    // A full memo stops learning; the counter then shows the repeated work.
    if (memo_room_ > 0) --memo_room_, memo_[cell] = {projection, step.match, epoch_, delta};
    return delta;
}

}  // namespace relsvm
