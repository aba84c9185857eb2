#include "enumerate.hpp"

#include <algorithm>
#include <numeric>

#include "mean.hpp"

namespace relsvm {
namespace {

// Within this, the small side has at most 15 placeholders. Python refuses far smaller jobs.
constexpr double MAX_CORRESPONDENCES = 1e13;

}  // namespace

void Enumerator::start(const Matches& matches, ThreadState& thread) {
    if (correspondences(matches.small.placeholders, matches.large.placeholders) >
        MAX_CORRESPONDENCES)
        throw LimitError("too many correspondences to enumerate");
    matches_ = &matches;
    thread_ = &thread;
    result_ = lost_ = 0;
    image_.resize(matches.large.placeholders);
    std::iota(image_.begin(), image_.end(), 0);
    at_least(deltas_, matches.all.size());
}

double Enumerator::finish() const {
    if (matches_->spec->aggregate != Aggregate::mean) return result_;
    return result_ / correspondences(matches_->small.placeholders, matches_->large.placeholders);
}

double Enumerator::naive(const Matches& matches, ThreadState& thread) {
    start(matches, thread);
    visit_naive(0);
    return finish();
}

void Enumerator::visit_naive(size_t placed) {
    if (placed == matches_->small.placeholders) {
        aggregate(matches_->evaluate(image_.data(), deltas_.data()));
        thread_->count_deltas(matches_->all.size());
        return;
    }
    for (size_t choice = placed; choice < image_.size(); ++choice) {
        std::swap(image_[placed], image_[choice]);
        visit_naive(placed + 1);
        std::swap(image_[placed], image_[choice]);
    }
}

}  // namespace relsvm
