#include "beam.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace relsvm {

double Beam::search(const Matches& matches, ThreadState& thread) {
    matches_ = &matches;
    agenda_.size = 1;
    agenda_.images.assign(matches.small.placeholders, NONE);
    agenda_.deltas.resize(matches.all.size());
    agenda_.totals.assign(2, 0);
    matches.evaluate(agenda_.images.data(), agenda_.deltas.data());
    thread.count_deltas(matches.all.size());
    for (size_t number = 0; number < matches.all.size(); ++number)
        agenda_.totals[matches.all[number].slot] += agenda_.deltas[number];

    for (uint32_t placeholder = 0; placeholder < matches.small.placeholders; ++placeholder) {
        propose(placeholder, thread);
        keep_best(placeholder);
    }
    return matches.combine(agenda_.totals[0], agenda_.totals[1]);
}

// By Eq. 5, a new link changes Δ only where both subtrees hold its placeholders.
void Beam::propose(uint32_t placeholder, ThreadState& thread) {
    const Matches& matches = *matches_;
    const size_t fewer = matches.small.placeholders, more = matches.large.placeholders;
    affected_.clear();
    for (uint32_t number = 0; number < matches.all.size(); ++number)
        if (matches.small.reaches(matches.all[number].small, placeholder))
            affected_.push_back(number);

    candidates_.clear();
    changes_.clear();
    for (uint32_t entry = 0; entry < agenda_.size; ++entry) {
        uint32_t* image = agenda_.images.data() + entry * fewer;
        double* deltas = agenda_.deltas.data() + entry * matches.all.size();
        used_.assign(more, false);
        for (uint32_t placed = 0; placed < placeholder; ++placed) used_[image[placed]] = true;

        for (uint32_t choice = 0; choice < more; ++choice) {
            if (used_[choice]) continue;
            image[placeholder] = choice;
            const auto first_change = static_cast<uint32_t>(changes_.size());
            double totals[2] = {agenda_.totals[2 * entry], agenda_.totals[2 * entry + 1]};
            uint64_t computed = 0;
            for (uint32_t number : affected_) {
                const Match& match = matches.all[number];
                if (!matches.large.reaches(match.large, choice)) continue;
                ++computed;
                const double delta = matches.delta(match, image, deltas);
                if (delta == deltas[number]) continue;
                totals[match.slot] += delta - deltas[number];
                changes_.push_back({number, deltas[number]});
                deltas[number] = delta;
            }
            // The entry gets its old values back, and the log keeps the new ones.
            for (size_t change = first_change; change < changes_.size(); ++change)
                std::swap(deltas[changes_[change].match], changes_[change].delta);

            const double score = matches.combine(totals[0], totals[1]);
            if (!std::isfinite(score)) throw LimitError("a value beyond the range of float64");
            candidates_.push_back({score,
                                   {totals[0], totals[1]},
                                   entry,
                                   choice,
                                   first_change,
                                   static_cast<uint32_t>(changes_.size())});
            thread.count_deltas(computed);
            thread.tick(affected_.size() + 16);
            require_within(candidates_.size() + changes_.size() / 4, MAX_SEARCH_ITEMS,
                           "candidates in the beam");
        }
    }
}

void Beam::keep_best(uint32_t placeholder) {
    const size_t fewer = matches_->small.placeholders, count = matches_->all.size();
    next_.size = std::min(matches_->spec->beam_width, candidates_.size());
    require_within(next_.size * (count + fewer), MAX_MATCHES / 4, "Δ values in the beam");
    std::partial_sort(candidates_.begin(), candidates_.begin() + next_.size, candidates_.end(),
                      [](const Candidate& a, const Candidate& b) {
                          return std::tie(b.score, a.entry, a.image) <
                                 std::tie(a.score, b.entry, b.image);
                      });
    next_.images.resize(next_.size * fewer);
    next_.deltas.resize(next_.size * count);
    next_.totals.resize(next_.size * 2);
    for (size_t entry = 0; entry < next_.size; ++entry) {
        const Candidate& kept = candidates_[entry];
        std::copy_n(agenda_.images.begin() + kept.entry * fewer, fewer,
                    next_.images.begin() + entry * fewer);
        std::copy_n(agenda_.deltas.begin() + kept.entry * count, count,
                    next_.deltas.begin() + entry * count);
        std::copy_n(kept.totals, 2, next_.totals.begin() + entry * 2);
        next_.images[entry * fewer + placeholder] = kept.image;
        for (const Change& change : span(changes_, kept.first_change, kept.last_change))
            next_.deltas[entry * count + change.match] = change.delta;
    }
    std::swap(agenda_, next_);
}

}  // namespace relsvm
