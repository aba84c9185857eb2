// The check of an argument, for every extension. Python sees a ValueError.
#pragma once

#include <stdexcept>

inline void require(bool holds, const char* otherwise = "the arguments do not fit together") {
    if (!holds) throw std::invalid_argument(otherwise);
}
