// An inverted index of a tile's sparse columns.
#pragma once

#include <algorithm>
#include <vector>

#include "items.hpp"
#include "routines.hpp"

namespace relsvm::tiles {

// `Value` is a double, or for sets a count, which is 1 wherever a column has the feature.
template <class Value>
class Postings {
public:
    // What the columns have of one feature: `count` postings, or else a whole line of values.
    struct Feature {
        int32_t number;
        uint32_t first;
        uint16_t count;
        bool is_common;
    };

    // A feature of more than `most_postings` columns is quicker to add as a line, zeros and all.
    void build(const Items& items, Chosen columns, size_t most_postings) {
        for (const Feature& feature : features_) places_[feature.number] = 0;
        places_.resize(std::max(places_.size(), items.width + 1));
        features_.assign(1, {static_cast<int32_t>(items.width), 0, 0, false});
        entries_.clear();
        for (size_t at = 0; at < columns.count; ++at)
            items.each_entry(columns[at], [&](int32_t number, double value) {
                uint32_t& place = places_[number];
                if (!place) {
                    place = static_cast<uint32_t>(features_.size());
                    features_.push_back({number, 0, 0, false});
                }
                features_[place].count += features_[place].count <= most_postings;
                entries_.push_back({place, static_cast<uint8_t>(at), static_cast<Value>(value)});
            });

        uint32_t postings = 0, lines = 0;
        for (Feature& feature : features_) {
            feature.is_common = feature.count > most_postings;
            feature.first = feature.is_common ? lines++ : postings;
            postings += feature.is_common ? 0 : feature.count;
            feature.count = 0;
        }
        lines_.assign(lines * TILE_COLUMNS, 0);
        columns_.resize(postings);
        values_.resize(postings);
        for (const Entry& entry : entries_) {
            Feature& feature = features_[entry.place];
            if (feature.is_common) {
                lines_[feature.first * TILE_COLUMNS + entry.column] += entry.value;
                continue;
            }
            columns_[feature.first + feature.count] = entry.column;
            values_[feature.first + feature.count++] = entry.value;
        }
    }

    const Feature& find(int32_t number) const { return features_[places_[number]]; }
    const Value* line(const Feature& feature) const {
        return lines_.data() + feature.is_common * feature.first * TILE_COLUMNS;
    }
    void add_postings(const Feature& feature, Value factor, Value* sums) const {
        const uint8_t* columns = columns_.data() + feature.first;
        const Value* values = values_.data() + feature.first;
        for (size_t at = 0, count = feature.count; at < count; ++at)
            sums[columns[at]] += factor * values[at];
    }

private:
    struct Entry {
        uint32_t place;
        uint8_t column;
        Value value;
    };

    std::vector<uint32_t> places_;  // by a feature's number, its place in features_; 0 for none
    std::vector<Feature> features_;
    std::vector<Entry> entries_;
    std::vector<uint8_t> columns_;
    std::vector<Value> lines_, values_;
};

}  // namespace relsvm::tiles
