#include "beam.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

#include "bits.hpp"

namespace relsvm {

double Beam::search(const Matches& matches, ThreadState& thread) {
    matches_ = &matches;
    agenda_.size = 1;
    agenda_.images.assign(matches.small.placeholders, NONE);
    agenda_.deltas.resize(matches.all.size());
    if (matches.spec->beam_from_assignment) start_from_assignment(thread);
    list_affected(thread);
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

// The best of three assignments: for both trees, and with each in turn put first. Where the two
// want different links, an assignment for both may serve neither.
void Beam::start_from_assignment(ThreadState& thread) {
    constexpr double SECOND_PLACE = 1e-3;
    weigh_links(thread);
    double best = -1;
    for (const auto& [text, hypothesis] :
         {std::pair{1.0, 1.0}, {1.0, SECOND_PLACE}, {SECOND_PLACE, 1.0}}) {
        assign(text, hypothesis, thread);
        const double value = matches_->evaluate(assigned_.data(), agenda_.deltas.data());
        thread.count_deltas(matches_->all.size());
        if (value > best) best = value, agenda_.images = assigned_;
    }
}

// If every guard held, a match that failed would cost its own Δ and its part in those above it.
// Its guard's links share that loss.
void Beam::weigh_links(ThreadState& thread) {
    const Matches& matches = *matches_;
    const size_t more = matches.large.placeholders, count = matches.all.size();
    double* at_best = agenda_.deltas.data();
    for (size_t number = 0; number < count; ++number)
        at_best[number] = matches.unguarded_delta(matches.all[number], at_best);
    thread.count_deltas(count);

    link_weights_.assign(2 * more * matches.small.placeholders, 0);
    leverage_.assign(count, 1);
    for (size_t number = count; number-- > 0;) {
        const Match& match = matches.all[number];
        const double loss = leverage_[number] * at_best[number];
        if (!std::isfinite(loss)) throw LimitError("a value beyond the range of float64");
        for (uint32_t child : matches.children(match))
            leverage_[child] += loss / (1 + at_best[child]);
        for (const Link& link : matches.guard(match))
            link_weights_[2 * (link.a * more + link.b) + match.slot] +=
                loss * matches.scale(match.slot) / static_cast<double>(matches.guard(match).size());
    }
}

void Beam::assign(double text, double hypothesis, ThreadState& thread) {
    const uint32_t fewer = matches_->small.placeholders, more = matches_->large.placeholders;
    weights_.clear();
    starts_.assign(1, 0);
    arcs_.clear();
    for (uint32_t a = 0; a < fewer; ++a) {
        for (uint32_t b = 0; b < more; ++b) {
            const double* by_tree = &link_weights_[2 * (a * more + b)];
            if (by_tree[0] + by_tree[1] == 0) continue;
            weights_.push_back(text * by_tree[0] + hypothesis * by_tree[1]);
            arcs_.push_back({a, b});
        }
        starts_.push_back(static_cast<uint32_t>(arcs_.size()));
    }
    Budget budget(thread);
    assignment_.solve(span(starts_, 0, fewer + 1), arcs_.data(), weights_.data(), more, budget);
    assigned_.assign(fewer, NONE);
    for (uint32_t a = 0; a < fewer; ++a)
        if (assignment_.arc_of(a) != NONE) assigned_[a] = arcs_[assignment_.arc_of(a)].b;
}

// By Eq. 5, a link affects Δ only where both subtrees hold its placeholders.
void Beam::list_affected(ThreadState& thread) {
    const Example& small = matches_->small;
    if (affected_.size() < small.placeholders) affected_.resize(small.placeholders);
    for (uint32_t a = 0; a < small.placeholders; ++a) affected_[a].clear();
    size_t listed = 0;
    for (uint32_t number = 0; number < matches_->all.size(); ++number) {
        const uint32_t node = matches_->all[number].small;
        for (size_t word = 0; word < Example::reach_words(small.placeholders); ++word)
            for (uint32_t a : Members{small.reach_of(node)[word]})
                affected_[64 * word + a].push_back(number);
        listed += small.nodes[node].reach_size;
        require_within(listed, MAX_MATCHES, "placeholders under matching nodes");
    }
    thread.tick(listed);
}

// Gives the placeholder each image that no earlier one has. A later one that has it gets this
// placeholder's old image in exchange.
void Beam::propose(uint32_t placeholder, ThreadState& thread) {
    const Matches& matches = *matches_;
    const size_t fewer = matches.small.placeholders, more = matches.large.placeholders;
    candidates_.clear();
    changes_.clear();
    for (uint32_t entry = 0; entry < agenda_.size; ++entry) {
        uint32_t* image = agenda_.images.data() + entry * fewer;
        double* deltas = agenda_.deltas.data() + entry * matches.all.size();
        holders_.assign(more, NONE);
        for (uint32_t a = 0; a < fewer; ++a)
            if (image[a] != NONE) holders_[image[a]] = a;
        const uint32_t old = image[placeholder];

        for (uint32_t choice = 0; choice < more; ++choice) {
            const uint32_t holder = holders_[choice];
            if (holder < placeholder) continue;
            const std::vector<uint32_t>& affected = affected_by(placeholder, holder);
            if (holder != NONE) image[holder] = old;
            image[placeholder] = choice;
            const auto first_change = static_cast<uint32_t>(changes_.size());
            double totals[2] = {agenda_.totals[2 * entry], agenda_.totals[2 * entry + 1]};
            uint64_t computed = 0;
            for (uint32_t number : affected) {
                const Match& match = matches.all[number];
                if (!matches.large.reaches(match.large, choice) &&
                    (old == NONE || !matches.large.reaches(match.large, old)))
                    continue;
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
            image[placeholder] = old;
            if (holder != NONE) image[holder] = choice;

            const double score = matches.combine(totals[0], totals[1]);
            if (!std::isfinite(score)) throw LimitError("a value beyond the range of float64");
            candidates_.push_back({score,
                                   {totals[0], totals[1]},
                                   entry,
                                   choice,
                                   holder,
                                   first_change,
                                   static_cast<uint32_t>(changes_.size())});
            thread.count_deltas(computed);
            thread.tick(affected.size() + 16);
            require_within(candidates_.size() + changes_.size() / 4, MAX_SEARCH_ITEMS,
                           "candidates in the beam");
        }
    }
}

const std::vector<uint32_t>& Beam::affected_by(uint32_t placeholder, uint32_t holder) {
    const std::vector<uint32_t>& own = affected_[placeholder];
    if (holder == NONE) return own;
    either_.clear();
    if (holder != placeholder)
        std::set_union(own.begin(), own.end(), affected_[holder].begin(), affected_[holder].end(),
                       std::back_inserter(either_));
    return either_;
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
        uint32_t* image = next_.images.data() + entry * fewer;
        if (kept.holder != NONE) image[kept.holder] = image[placeholder];
        image[placeholder] = kept.image;
        for (const Change& change : span(changes_, kept.first_change, kept.last_change))
            next_.deltas[entry * count + change.match] = change.delta;
    }
    std::swap(agenda_, next_);
}

}  // namespace relsvm
