// Python's view of the feature matrix and the descent. Every index is checked once, here.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <algorithm>

#include "../require.hpp"
#include "descent.hpp"

namespace nb = nanobind;
using namespace nb::literals;
using linear::Descent;
using linear::Part;

namespace {

template <class T>
using Vector = nb::ndarray<T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Floats = Vector<const double>;
using Indices = Vector<const int64_t>;
using Columns = Vector<const int32_t>;
using Released = nb::call_guard<nb::gil_scoped_release>;

template <class Array>
void require_below(const Array& indices, size_t limit) {
    require(std::all_of(indices.data(), indices.data() + indices.size(),
                        [&](int64_t index) { return static_cast<size_t>(index) < limit; }));
}

// Keeps the arrays alive that its matrix points into.
struct HeldMatrix {
    size_t rows;
    linear::Matrix matrix;
    std::vector<nb::ndarray<nb::ro>> held;
    bool of_differences = false;

    explicit HeldMatrix(size_t height) : rows(height) { require(rows <= UINT32_MAX); }

    template <class Real>
    void append_dense(const Vector<const Real>& values, size_t width, double scale) {
        require(!of_differences && width <= INT32_MAX && values.size() == rows * width);
        held.emplace_back(values);
        Part part{Part::Layout::dense, width, 1, scale, nullptr, nullptr, nullptr, 0};
        if constexpr (std::is_same_v<Real, float>) part.singles = values.data();
        else part.values = values.data();
        matrix.append(part);
    }

    // Without runs, each entry has a value of its own.
    void append_sparse(const Indices& starts, const Columns& columns, const Floats& values,
                       size_t runs, size_t width, double scale) {
        const size_t stride = std::max<size_t>(runs, 1), count = rows * stride;
        require(!of_differences && runs <= INT32_MAX && starts.size() == count + 1);
        require(values.size() == (runs ? count : columns.size()) && width <= INT32_MAX);
        require(std::is_sorted(starts.data(), starts.data() + starts.size()));
        require_below(starts, columns.size() + 1);
        require_below(columns, width);
        held.emplace_back(starts);
        held.emplace_back(columns);
        held.emplace_back(values);
        matrix.append({runs ? Part::Layout::sets : Part::Layout::sparse, width, stride, scale,
                       values.data(), starts.data(), columns.data(), 0});
    }

    void take_differences(const Indices& first, const Indices& second) {
        require(!of_differences && first.size() == second.size() && first.size() <= UINT32_MAX);
        require_below(first, rows);
        require_below(second, rows);
        held.emplace_back(first);
        held.emplace_back(second);
        matrix.take_differences(first.data(), second.data());
        rows = first.size();
        of_differences = true;
    }

    void check(const Indices& chosen, size_t numbers, size_t weights) const {
        require(chosen.size() == numbers && weights == matrix.width());
        require_below(chosen, rows);
    }
};

}  // namespace

NB_MODULE(_linear, module) {
    nb::class_<HeldMatrix>(module, "Matrix")
        .def(nb::init<size_t>(), "rows"_a)
        .def("append_dense", &HeldMatrix::append_dense<double>, "values"_a, "width"_a, "scale"_a)
        .def("append_dense", &HeldMatrix::append_dense<float>, "values"_a, "width"_a, "scale"_a)
        .def("append_sparse", &HeldMatrix::append_sparse, "starts"_a, "columns"_a, "values"_a,
             "runs"_a, "width"_a, "scale"_a)
        .def("take_differences", &HeldMatrix::take_differences, "first"_a, "second"_a)
        .def(
            "dots",
            [](const HeldMatrix& self, const Indices& rows, const Floats& weights,
               const Vector<double>& out) {
                self.check(rows, out.size(), weights.size());
                for (size_t k = 0; k < rows.size(); ++k)
                    out(k) = self.matrix.dot(rows(k), weights.data());
            },
            "rows"_a, "weights"_a, "out"_a.noconvert(), Released())
        .def(
            "add",
            [](const HeldMatrix& self, const Indices& rows, const Floats& factors,
               const Vector<double>& weights) {
                self.check(rows, factors.size(), weights.size());
                for (size_t k = 0; k < rows.size(); ++k)
                    self.matrix.add(rows(k), factors(k), weights.data());
            },
            "rows"_a, "factors"_a, "weights"_a.noconvert(), Released())
        .def(
            "squares",
            [](const HeldMatrix& self, const Vector<double>& out) {
                require(out.size() == self.rows);
                std::vector<double> zeros(self.of_differences ? self.matrix.width() : 0);
                for (size_t row = 0; row < self.rows; ++row)
                    out(row) = self.matrix.square(row, zeros.data());
            },
            "out"_a.noconvert(), Released());

    nb::class_<Descent>(module, "Descent")
        .def(
            "__init__",
            [](Descent* self, const HeldMatrix& held, const Floats& squares, const Floats& targets,
               const Floats& lower, const Floats& upper, double bias, double tolerance) {
                const size_t count = targets.size();
                require(held.rows > 0 && squares.size() == held.rows && count % held.rows == 0);
                require(count <= UINT32_MAX && lower.size() == count && upper.size() == count);
                for (size_t k = 0; k < count; ++k) require(lower(k) <= 0 && upper(k) >= 0);
                require(tolerance > 0);
                new (self) Descent(held.matrix, {held.rows, count, squares.data(), targets.data(),
                                                 lower.data(), upper.data(), bias, tolerance});
            },
            "matrix"_a, "squares"_a, "targets"_a, "lower"_a, "upper"_a, "bias"_a, "tolerance"_a,
            nb::keep_alive<1, 2>())
        .def("advance", &Descent::advance, "visits"_a, Released())
        .def("measure", &Descent::measure, Released())
        .def(
            "coefficients",
            [](const Descent& self, const Vector<double>& out) {
                require(out.size() == self.rows());
                self.sum_by_row(out.data());
            },
            "out"_a.noconvert())
        .def_prop_ro("intercept", &Descent::intercept)
        .def_prop_ro("objective", &Descent::objective)
        .def_prop_ro("gap", &Descent::gap)
        .def_prop_ro("visits", &Descent::visits)
        .def_prop_ro("movable", &Descent::movable);
}
