// Python's view of the rule features.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <numeric>

#include "../../../solvers/native/require.hpp"
#include "../limits.hpp"
#include "../signals.hpp"
#include "extractor.hpp"
#include "key.hpp"

namespace nb = nanobind;
using namespace nb::literals;
using namespace relsvm;
using namespace relsvm::rules;

namespace {

template <class T>
using Vector = nb::ndarray<T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

constexpr size_t EXAMPLES_A_TASK = 128;

template <class T>
nb::object to_numpy(std::vector<T> values) {
    auto* owned = new std::vector<T>(std::move(values));
    nb::capsule owner(owned, [](void* at) noexcept { delete static_cast<std::vector<T>*>(at); });
    return nb::ndarray<nb::numpy, T, nb::ndim<1>>(owned->data(), {owned->size()}, owner).cast();
}

// The features of a run of examples. Of an example past a limit, only the cause.
struct Listed {
    std::vector<uint64_t> keys;
    std::vector<std::string> spellings;
    std::string cause;
    size_t culprit = 0;
};

// Example k has the trees starts[k] to starts[k + 1].
nb::tuple extract(const Selection& selection, const std::vector<std::string_view>& trees,
                  const Vector<const int64_t>& starts, const Vector<const bool>& is_pair,
                  const Vocabulary* spelled, size_t threads) {
    const size_t count = is_pair.size();
    require(selection.fragments <= MAX_FRAGMENT_PRODUCTIONS && starts.size() == count + 1);
    for (const auto& pieces : selection.patterns) require(pieces.size() >= 2);
    require(starts(0) == 0 && static_cast<size_t>(starts(count)) == trees.size());
    require(std::is_sorted(starts.data(), starts.data() + starts.size()));
    for (size_t k = 0; k < count; ++k) require(!is_pair(k) || starts(k + 1) - starts(k) == 2);

    std::vector<Listed> runs((count + EXAMPLES_A_TASK - 1) / EXAMPLES_A_TASK);
    std::vector<int64_t> sizes(count * GROUPS);
    std::atomic<size_t> first_culprit{count};
    {
        nb::gil_scoped_release released;
        ThreadPool(threads, check_signals).run(runs.size(), [&](size_t task, ThreadState& thread) {
            Extractor extractor(selection, spelled);
            Listed& run = runs[task];
            const size_t begin = task * EXAMPLES_A_TASK;
            for (size_t k = begin; k < begin + EXAMPLES_A_TASK && k < first_culprit; ++k) {
                try {
                    extractor.extract(trees.data() + starts(k), starts(k + 1) - starts(k),
                                      is_pair(k), thread);
                } catch (const LimitError& error) {
                    run.cause = error.what();
                    first_culprit = run.culprit = k;
                    return;
                }
                const auto& own = extractor.spellings();
                run.keys.insert(run.keys.end(), extractor.keys().begin(), extractor.keys().end());
                run.spellings.insert(run.spellings.end(), own.begin(), own.end());
                std::copy_n(extractor.sizes().begin(), GROUPS, &sizes[k * GROUPS]);
            }
        });
    }

    std::vector<uint64_t> keys;
    keys.reserve(std::accumulate(sizes.begin(), sizes.end(), size_t{0}));
    nb::list spellings;
    for (const Listed& run : runs) {
        if (!run.cause.empty()) {
            PyErr_SetObject(PyExc_OverflowError, nb::make_tuple(run.cause, run.culprit).ptr());
            throw nb::python_error();
        }
        keys.insert(keys.end(), run.keys.begin(), run.keys.end());
        for (const std::string& spelling : run.spellings) spellings.append(spelling);
    }
    return nb::make_tuple(to_numpy(std::move(keys)), to_numpy(std::move(sizes)), spellings);
}

template <class Self, class Method>
nb::object numbers_by(Self& vocabulary, Method method, const Vector<const uint64_t>& keys) {
    std::vector<int32_t> numbers(keys.size());
    {
        nb::gil_scoped_release released;
        (vocabulary.*method)(keys.data(), keys.size(), numbers.data());
    }
    return to_numpy(std::move(numbers));
}

}  // namespace

NB_MODULE(_rules, module) {
    module.attr("KEY_VERSION") = KEY_VERSION;
    module.attr("MAX_FRAGMENT_PRODUCTIONS") = MAX_FRAGMENT_PRODUCTIONS;

    nb::class_<Selection>(module, "Selection")
        .def(nb::init<size_t, bool, bool, bool, bool, bool, const Vocabulary&,
                      std::vector<std::vector<std::string>>>(),
             "fragments"_a, "rules"_a, "edits"_a, "words"_a, "paths"_a, "swaps"_a, "excluded"_a,
             "patterns"_a);
    module.def("extract", extract, "selection"_a, "trees"_a, "starts"_a, "is_pair"_a,
               "spelled"_a.none(), "threads"_a);

    nb::class_<Vocabulary>(module, "Vocabulary")
        .def(nb::init<>())
        .def("__len__", [](const Vocabulary& self) { return self.keys().size(); })
        .def("keys", [](const Vocabulary& self) { return to_numpy(self.keys()); })
        .def(
            "add",
            [](Vocabulary& self, const Vector<const uint64_t>& keys) {
                return numbers_by(self, &Vocabulary::add, keys);
            },
            "keys"_a)
        .def(
            "find",
            [](const Vocabulary& self, const Vector<const uint64_t>& keys) {
                return numbers_by(self, &Vocabulary::find, keys);
            },
            "keys"_a);
}
