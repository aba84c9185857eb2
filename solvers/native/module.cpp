// Python's view of the SMO loop and the cache's storage. The loop runs without the GIL between its
// calls for rows.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <stdexcept>

#include "smo.hpp"
#include "square.hpp"
#include "triangle_rows.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace {

using Vector = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Matrix = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Strided = nb::ndarray<const double, nb::ndim<2>, nb::device::cpu>;
using Output = nb::ndarray<double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Memory = nb::ndarray<double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Indices = nb::ndarray<const int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

smo::Examples examples_of(const Indices& numbers) {
    smo::Examples examples(numbers.size());
    for (size_t at = 0; at < examples.size(); ++at) {
        if (numbers(at) < 0 || numbers(at) >= UINT32_MAX)
            throw std::invalid_argument("an example is past the matrix");
        examples[at] = static_cast<uint32_t>(numbers(at));
    }
    return examples;
}

template <class Array>
void check_shape(const Array& array, size_t rows, size_t columns) {
    if (array.shape(0) != rows || array.shape(1) != columns)
        throw std::invalid_argument("the matrix has the wrong shape");
}

std::vector<double> copy_of(const Vector& values) {
    return {values.data(), values.data() + values.size()};
}

nb::object to_numpy(const std::vector<double>& values) {
    return nb::ndarray<nb::numpy, const double, nb::ndim<1>>(values.data(), {values.size()})
        .cast(nb::rv_policy::copy);
}

// Rows from a square array, read in place, or from a function of the row's number.
class PythonRows final : public smo::Rows {
public:
    PythonRows(nb::handle source, size_t size) : source_(source), size_(size) {
        if (PyCallable_Check(source.ptr())) return;
        matrix_ = nb::cast<Matrix>(source);
        check_shape(matrix_, size, size);
    }

    const double* row(size_t number) override {
        if (matrix_.is_valid()) return matrix_.data() + number * size_;
        nb::gil_scoped_acquire gil;
        Vector& held = held_[calls_++ % 2];
        if (!nb::try_cast(source_(number), held) || held.size() != size_)
            throw std::invalid_argument("a row source must return one number for each column");
        return held.data();
    }

private:
    nb::handle source_;
    size_t size_, calls_ = 0;
    Matrix matrix_;
    Vector held_[2];
};

template <class Layout, class LayoutRows>
void bind_layout(nb::module_& module, const char* name, const char* rows_name,
                 nb::class_<smo::Solver>& solver) {
    const nb::call_guard<nb::gil_scoped_release> released;
    nb::class_<Layout>(module, name)
        .def(
            "__init__",
            [](Layout* self, uint32_t size, const Memory& memory) {
                new (self) Layout(size, memory.data(), memory.size());
            },
            "size"_a, "memory"_a.noconvert(), nb::keep_alive<1, 3>())
        .def(
            "rescope",
            [](Layout& self, const Indices& kept, const Indices& added) {
                self.rescope(examples_of(kept), examples_of(added));
            },
            "kept"_a, "added"_a, released)
        .def(
            "add_rows",
            [](Layout& self, const Indices& examples) { self.add_rows(examples_of(examples)); },
            "examples"_a, released)
        .def(
            "write",
            [](Layout& self, const Indices& owners, const Indices& others, const Strided& values) {
                check_shape(values, owners.size(), others.size());
                self.write(examples_of(owners), examples_of(others), values.data(),
                           values.stride(0), values.stride(1));
            },
            "owners"_a, "others"_a, "values"_a, released)
        .def(
            "read",
            [](const Layout& self, const Indices& rows, const Indices& columns, const Output& out) {
                check_shape(out, rows.size(), columns.size());
                self.read(examples_of(rows), examples_of(columns), out.data());
            },
            "rows"_a, "columns"_a, "out"_a.noconvert(), released)
        .def(
            "weighted",
            [](const Layout& self, const Indices& rows, const Matrix& weights,
               const Indices& columns, const Output& out) {
                check_shape(weights, out.shape(0), rows.size());
                check_shape(out, weights.shape(0), columns.size());
                self.weighted(examples_of(rows), weights.data(), weights.shape(0),
                              examples_of(columns), out.data());
            },
            "rows"_a, "weights"_a, "columns"_a, "out"_a.noconvert(), released)
        .def(
            "rows",
            [](const Layout& self, const Indices& examples, size_t lane, size_t lanes,
               size_t scratch) {
                require(lane < lanes, "there is no such lane");
                return new LayoutRows(self, examples_of(examples), lane, lanes, scratch);
            },
            "examples"_a, "lane"_a, "lanes"_a, "scratch"_a, nb::keep_alive<0, 1>());
    nb::class_<LayoutRows>(module, rows_name);
    solver.def(
        "descend",
        [](smo::Solver& self, LayoutRows& rows, size_t steps) {
            require(rows.size() == self.size(), "the working set has the wrong size");
            return self.descend(rows, steps);
        },
        "rows"_a, "steps"_a, released);
}

}  // namespace

NB_MODULE(_smo, module) {
    using smo::Solver;
    nb::class_<Solver> solver(module, "Solver");
    bind_layout<smo::Square, smo::SquareRows>(module, "Square", "SquareRows", solver);
    bind_layout<smo::Triangle, smo::TriangleRows>(module, "Triangle", "TriangleRows", solver);
    solver
        .def(
            "__init__",
            [](Solver* self, const Vector& diagonal, const Vector& start, const Vector& gradient,
               const Vector& lower, const Vector& upper, double tolerance, bool shrinking) {
                const size_t count = start.size();
                if (diagonal.size() == 0 || count == 0 || count % diagonal.size() != 0 ||
                    count > UINT32_MAX || gradient.size() != count || lower.size() != count ||
                    upper.size() != count)
                    throw std::invalid_argument("the problem's arrays do not fit together");
                new (self) Solver(copy_of(diagonal), copy_of(start), copy_of(gradient),
                                  copy_of(lower), copy_of(upper), tolerance, shrinking);
            },
            "diagonal"_a, "start"_a, "gradient"_a, "lower"_a, "upper"_a, "tolerance"_a,
            "shrinking"_a)
        .def(
            "advance",
            [](Solver& self, nb::handle source, size_t steps) {
                PythonRows rows(source, self.size());
                nb::gil_scoped_release released;
                return self.advance(rows, steps);
            },
            "rows"_a, "steps"_a)
        .def(
            "unshrink",
            [](Solver& self, nb::handle source) {
                PythonRows rows(source, self.size());
                nb::gil_scoped_release released;
                self.unshrink(rows);
            },
            "rows"_a)
        .def_prop_ro("coefficients", [](const Solver& self) { return to_numpy(self.coefficients); })
        .def_prop_ro("gradient", [](const Solver& self) { return to_numpy(self.gradient); })
        .def_prop_ro("gap", &Solver::gap)
        .def_ro("iterations", &Solver::iterations);
}
