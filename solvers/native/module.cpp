// Python's view of the SMO loop, which runs without the GIL between its calls for rows.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <stdexcept>

#include "smo.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace {

using Vector = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Matrix = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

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
        if (matrix_.shape(0) != size || matrix_.shape(1) != size)
            throw std::invalid_argument("the matrix has the wrong shape");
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

}  // namespace

NB_MODULE(_smo, module) {
    using smo::Solver;
    nb::class_<Solver>(module, "Solver")
        .def(
            "__init__",
            [](Solver* self, const Vector& diagonal, const Vector& targets, const Vector& lower,
               const Vector& upper, double tolerance, bool shrinking) {
                if (diagonal.size() == 0 || targets.size() == 0 ||
                    targets.size() % diagonal.size() != 0 || targets.size() > UINT32_MAX ||
                    lower.size() != targets.size() || upper.size() != targets.size())
                    throw std::invalid_argument("the problem's arrays do not fit together");
                new (self) Solver(copy_of(diagonal), copy_of(targets), copy_of(lower),
                                  copy_of(upper), tolerance, shrinking);
            },
            "diagonal"_a, "targets"_a, "lower"_a, "upper"_a, "tolerance"_a, "shrinking"_a)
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
        .def_ro("iterations", &Solver::iterations);
}
