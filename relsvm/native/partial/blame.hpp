// Tells a LimitError which examples were at work.
#pragma once

#include "../limits.hpp"

namespace relsvm::partial {

// `column` is -1 where one example alone is at fault.
template <class Work>
auto naming_examples(size_t row, int64_t column, Work work) {
    try {
        return work();
    } catch (LimitError& error) {
        error.row = static_cast<int64_t>(row);
        error.column = column;
        throw;
    }
}

}  // namespace relsvm::partial
