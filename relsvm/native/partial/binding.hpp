// What both halves of this extension's binding use.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "../../../solvers/native/require.hpp"
#include "../signals.hpp"
#include "../tables.hpp"
#include "../thread_pool.hpp"

namespace relsvm::partial {

namespace nb = nanobind;

template <class T, size_t dimensions>
using Array = nb::ndarray<T, nb::ndim<dimensions>, nb::c_contig, nb::device::cpu>;
using Numbers = Array<const int64_t, 1>;

inline Span<int64_t> numbers_below(size_t size, const Numbers& numbers) {
    const Span<int64_t> all{numbers.data(), numbers.data() + numbers.size()};
    const auto fits = [&](int64_t number) { return static_cast<uint64_t>(number) < size; };
    require(std::all_of(all.begin(), all.end(), fits), "an example is out of range");
    return all;
}

// Runs task(number, thread, scratch) without the GIL, and returns the Δ iterations.
template <class Scratch, class Task>
uint64_t run_tasks(size_t threads, size_t count, Task task) {
    nb::gil_scoped_release released;
    ThreadPool pool(std::min(threads, count), check_signals);
    std::vector<Scratch> scratch(pool.size());
    return pool.run(count, [&](size_t number, ThreadState& thread) {
        task(number, thread, scratch[thread.number()]);
    });
}

// Copies a square's upper triangle to its lower, in tiles that stay in the processor's cache.
inline void mirror(double* square, size_t size) {
    constexpr size_t TILE = 32;
    for (size_t top = 0; top < size; top += TILE)
        for (size_t left = 0; left <= top; left += TILE)
            for (size_t row = top; row < std::min(top + TILE, size); ++row)
                for (size_t column = left; column < std::min(left + TILE, row); ++column)
                    square[row * size + column] = square[column * size + row];
}

struct NoScratch {};

void bind_smoothed(nb::module_& module);
void bind_pairs(nb::module_& module);

}  // namespace relsvm::partial
