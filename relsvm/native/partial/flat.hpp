// The polynomial of monomials.hpp for two pairs that need few links, as most do. A set of links is
// then one word, and what needs no link is plain arithmetic. It gives up on all others.
#pragma once

#include <optional>
#include <vector>

#include "../flat_maximum.hpp"
#include "../pairwise.hpp"

namespace relsvm::partial {

class FlatPairs {
public:
    // The maximum or the mean of the sum of both trees' kernels, each times its scale. `matcher`
    // has matched `first` with `second`.
    std::optional<double> value(const Matcher& matcher, const Example& first, const Example& second,
                                const double* scales, ThreadState& thread);

private:
    // What FlatMaximizer can take; and pairs of children, whose chains cost their number's square.
    static constexpr uint32_t MOST_PLACEHOLDERS = 64, MOST_CHILD_PAIRS = 1024;

    // A constant, plus the products from `first` to `last` of some list.
    struct Sum {
        double constant;
        uint32_t first, last;
    };
    // Worth its sum if the link of its two nodes holds. Its products leave that link out.
    struct Delta {
        uint64_t guard;
        Sum sum;
    };
    // The chains that end at one pair of children.
    struct Ending {
        uint32_t ours, theirs, match;
        Sum sum;
    };

    // Like products are merged as they come, so a list must be short.
    class List {
    public:
        bool overflowed = false;
        uint32_t size = 0;

        const Product& operator[](uint32_t at) const { return products_[at]; }
        // To the sum that starts at `first` and ends the list.
        void add(uint32_t first, uint64_t links, double weight);

    private:
        static constexpr uint32_t CAPACITY = 4096, LONGEST_SUM = 128;
        std::vector<Product> products_ = std::vector<Product>(CAPACITY);
    };

    bool add_chains(const Node& ours, const Node& theirs, double scale, Delta& delta,
                    ThreadState& thread);
    void end_chains(Ending& own, uint64_t guard, uint64_t forbidden);
    std::optional<double> maximum(ThreadState& thread);
    double mean() const;

    const Matcher* matcher_ = nullptr;
    const Example *first_ = nullptr, *second_ = nullptr;
    const Spec* spec_ = nullptr;
    std::vector<Delta> deltas_;  // by match
    std::vector<Ending> endings_ = std::vector<Ending>(MOST_CHILD_PAIRS + 1);
    List of_deltas_, of_endings_, extensible_;
    std::vector<double> powers_;  // of λ

    double constant_ = 0;
    std::array<double, LinkTable::CAPACITY> by_link_{};
    Expansion expansion_;
    std::vector<double> grid_;
    FlatMaximizer maximizer_;
};

}  // namespace relsvm::partial
