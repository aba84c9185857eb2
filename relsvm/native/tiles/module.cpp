// The Python side of the tiles. It checks all that they take on trust.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <optional>

#include "../../../solvers/native/require.hpp"
#include "../signals.hpp"
#include "blocks.hpp"
#include "tile.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace relsvm::tiles {
namespace {

template <class T, size_t Dimensions = 1>
using Array = nb::ndarray<T, nb::ndim<Dimensions>, nb::c_contig, nb::device::cpu>;
using Numbers = Array<const int64_t>;
using Reals = Array<const double>;

// Items with the arrays that they view.
struct HeldItems {
    Items items;
    std::vector<nb::ndarray<nb::ro>> arrays;
    bool meets_all = true;  // no entry is in the column that meets nothing
};

struct HeldTerm {
    Term term;
    std::vector<nb::ndarray<nb::ro>> arrays;
};

template <class... Arrays>
std::vector<nb::ndarray<nb::ro>> held(const Arrays&... arrays) {
    return {nb::ndarray<nb::ro>(arrays)...};
}

HeldItems reals(const Array<const double, 2>& values) {
    return {{Items::REALS, values.shape(0), values.shape(1), values.data()}, held(values)};
}

HeldItems bytes(const Array<const int8_t, 2>& codes, const Reals& units) {
    require(units.size() == codes.shape(0), "each row needs a unit");
    require(codes.shape(1) <= WIDEST_BYTES, "the rows are too wide");
    return {{Items::BYTES, codes.shape(0), codes.shape(1), units.data(), codes.data()},
            held(codes, units)};
}

HeldItems sparse(const Numbers& starts, const Array<const int32_t>& columns, const Reals& values,
                 size_t sets, size_t width) {
    const size_t runs = starts.size() - 1, each = std::max<size_t>(sets, 1);
    require(starts.size() > 0 && runs % each == 0 && width < INT32_MAX, "the shape is impossible");
    require(starts(0) == 0 && std::is_sorted(starts.data(), starts.data() + runs + 1) &&
                static_cast<size_t>(starts(runs)) == columns.size(),
            "the starts do not cut the columns");
    require(values.size() == (sets ? runs : columns.size()), "the values do not fit the columns");
    uint32_t highest = 0;
    for (size_t at = 0; at < columns.size(); ++at)
        highest = std::max(highest, static_cast<uint32_t>(columns.data()[at]));
    require(highest <= width, "a column is past the width");
    return {{sets ? Items::SETS : Items::SPARSE, runs / each, width, values.data(), nullptr,
             starts.data(), columns.data(), sets},
            held(starts, columns, values),
            !columns.size() || highest < width};
}

Side side_of(const HeldItems& own, const Reals& halves, const std::optional<Reals>& scales,
             HeldTerm& holder) {
    require(halves.size() == own.items.size && (!scales || scales->size() == own.items.size),
            "each item needs one number");
    for (const auto& arrays : {own.arrays, held(halves, scales.value_or(halves))})
        holder.arrays.insert(holder.arrays.end(), arrays.begin(), arrays.end());
    return {own.items, halves.data(), scales ? scales->data() : nullptr};
}

Function::Kind kind_of(std::string_view kind) {
    const std::vector<std::string_view> kinds{"linear", "poly", "rbf", "sigmoid"};
    const auto found = std::find(kinds.begin(), kinds.end(), kind);
    require(found != kinds.end(), "there is no such kind");
    return static_cast<Function::Kind>(found - kinds.begin());
}

Chosen chosen(const Numbers& numbers, const Side& side) {
    const Chosen own{numbers.data(), numbers.size()};
    for (size_t at = 0; at < own.count; ++at)
        require(own[at] < side.items.size, "there is no such item");
    return own;
}

template <class Work>
void unlocked(size_t threads, std::string_view path, Work work) {
    const auto& paths = vector_paths();
    require(std::any_of(paths.begin(), paths.end(), [&](auto& own) { return own.name == path; }),
            "this processor has no such path");
    nb::gil_scoped_release released;
    ThreadPool pool(threads, check_signals);
    work(Workers{pool, routines_of(path)});
}

void bind(nb::module_& module) {
    module.attr("WIDEST_BYTES") = WIDEST_BYTES;

    nb::class_<HeldItems>(module, "Items")
        .def_static("reals", reals)
        .def_static("bytes", bytes)
        .def_static("sparse", sparse)
        .def(
            "squares",
            [](const HeldItems& self, const Array<double>& out) {
                require(out.size() == self.items.size, "each item needs a place");
                for (size_t at = 0; at < out.size(); ++at) out(at) = self.items.square(at);
            },
            "out"_a.noconvert());

    nb::class_<Function>(module, "Function")
        .def(nb::new_([](std::string_view kind, double gamma, double coef0, uint64_t degree) {
            return Function{kind_of(kind), gamma, coef0, degree};
        }))
        .def(
            "apply",
            [](const Function& self, const Array<double>& dots, const Reals& halves) {
                require(dots.size() == halves.size(), "each product needs a half");
                for (size_t at = 0; at < dots.size(); ++at)
                    apply(self, routines_of("scalar"), &dots(at), halves(at), &halves(at), 1);
            },
            "dots"_a.noconvert(), "halves"_a);

    nb::class_<HeldTerm>(module, "Term")
        .def(nb::new_([](const HeldItems& rows, const Reals& row_halves,
                         const std::optional<Reals>& row_scales, const HeldItems& columns,
                         const Reals& halves, const std::optional<Reals>& scales,
                         const Function& function) {
                 require(rows.items.form == columns.items.form && columns.meets_all &&
                             rows.items.width == columns.items.width &&
                             rows.items.sets == columns.items.sets && !row_scales == !scales,
                         "the rows and the columns are not alike");
                 HeldTerm own;
                 own.term = {side_of(rows, row_halves, row_scales, own),
                             side_of(columns, halves, scales, own), function, 1};
                 return own;
             }),
             "rows"_a, "row_halves"_a, "row_scales"_a.none(), "columns"_a, "column_halves"_a,
             "column_scales"_a.none(), "function"_a);

    module.def(
        "block",
        [](const std::vector<const HeldTerm*>& given, const std::vector<double>& weights,
           const Numbers& rows, const Numbers& columns, bool upper, bool adds,
           const Array<double, 2>& out, size_t threads, std::string_view path) {
            require(!given.empty() && given.size() == weights.size(), "each term needs a weight");
            require(out.shape(0) == rows.size() && out.shape(1) == columns.size() &&
                        (!upper || rows.size() == columns.size()),
                    "the result has another shape");
            std::vector<Term> terms;
            Chosen down{}, along{};
            for (size_t at = 0; at < given.size(); ++at) {
                require(given[at], "a term is missing");
                terms.emplace_back(given[at]->term).weight = weights[at];
                down = chosen(rows, terms[at].rows);
                along = chosen(columns, terms[at].columns);
            }
            unlocked(threads, path, [&](const Workers& workers) {
                block(workers, terms, down, along, upper, adds, out.data());
            });
        },
        "terms"_a, "weights"_a, "rows"_a, "columns"_a, "upper"_a, "adds"_a, "out"_a.noconvert(),
        "threads"_a, "path"_a);

    module.def(
        "add_weighted",
        [](const HeldTerm& own, const Numbers& rows, const Numbers& columns,
           const Array<const double, 2>& coefficients, const Array<double, 2>& sums, size_t threads,
           std::string_view path) {
            const size_t outputs = coefficients.shape(0), width = columns.size();
            require(coefficients.shape(1) == width && sums.shape(0) == rows.size() &&
                        sums.shape(1) == outputs,
                    "the shapes do not fit");
            const Chosen down = chosen(rows, own.term.rows),
                         along = chosen(columns, own.term.columns);
            unlocked(threads, path, [&](const Workers& workers) {
                weighted(workers, own.term, down, along,
                         {coefficients.data(), outputs, width, width, 1}, sums.data());
            });
        },
        "term"_a, "rows"_a, "columns"_a, "coefficients"_a, "sums"_a.noconvert(), "threads"_a,
        "path"_a);

    module.def(
        "entries",
        [](const HeldTerm& own, const Numbers& rows, const Numbers& columns,
           const Array<double>& out, size_t threads, std::string_view path) {
            require(rows.size() == out.size() && columns.size() == out.size(), "the sizes differ");
            const Chosen down = chosen(rows, own.term.rows),
                         along = chosen(columns, own.term.columns);
            unlocked(threads, path, [&](const Workers& workers) {
                entries(workers, own.term, down, along, out.data());
            });
        },
        "term"_a, "rows"_a, "columns"_a, "out"_a.noconvert(), "threads"_a, "path"_a);
}

}  // namespace
}  // namespace relsvm::tiles

NB_MODULE(_tiles, module) { relsvm::tiles::bind(module); }
