// Python's view of the Δ engine. Arguments are checked here, then the GIL is released.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstdlib>

#include "../../solvers/native/require.hpp"
#include "matrix.hpp"
#include "signals.hpp"
#include "weigh.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace relsvm {
namespace {

using Indices = nb::ndarray<const int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Input = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Output = nb::ndarray<double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

const VectorPath& chosen_vector_path() {
    const char* wanted = std::getenv("RELSVM_VECTOR_PATH");
    std::string known;
    for (const VectorPath& path : vector_paths()) {
        if (!wanted || !*wanted || path.name == wanted) return path;
        known.append(known.empty() ? "" : ", ").append(path.name);
    }
    throw std::invalid_argument("RELSVM_VECTOR_PATH must be one of " + known +
                                " on this processor");
}

Span<int64_t> examples_of(const Forest& forest, const Indices& indices) {
    const Span<int64_t> numbers{indices.data(), indices.data() + indices.size()};
    for (int64_t number : numbers)
        require(static_cast<uint64_t>(number) < forest.size(), "an example is out of range");
    return numbers;
}

template <class Array>
auto* shaped(const Array& array, size_t rows, size_t columns) {
    require(array.shape(0) == rows && array.shape(1) == columns, "an array has the wrong shape");
    return array.data();
}

void bind_spec(nb::module_& module) {
    nb::enum_<Kind>(module, "Kind")
        .value("st", Kind::st)
        .value("st_v12", Kind::st_v12)
        .value("sst", Kind::sst)
        .value("sst_bow", Kind::sst_bow)
        .value("ptk", Kind::ptk)
        .value("st_bow", Kind::st_bow);
    nb::enum_<Aggregate>(module, "Aggregate")
        .value("max", Aggregate::max)
        .value("sum", Aggregate::sum)
        .value("mean", Aggregate::mean);
    nb::enum_<Method>(module, "Method")
        .value("exact", Method::exact)
        .value("naive", Method::naive)
        .value("fast", Method::fast)
        .value("beam", Method::beam);

    nb::class_<Spec>(module, "Spec")
        .def_static(
            "for_trees",
            [](Kind kind, double decay, double mu, std::optional<size_t> max_subsequence,
               bool normalize, double terminal_factor) {
                require(max_subsequence != size_t{0}, "max_subsequence is 0");
                Spec spec{kind, decay, mu, max_subsequence.value_or(UNCAPPED), normalize};
                spec.terminal_factor = terminal_factor;
                return spec;
            },
            "kind"_a, "decay"_a, "mu"_a, "max_subsequence"_a.none(), "normalize"_a,
            "terminal_factor"_a = 1.0)
        .def_static(
            "for_pairs",
            [](double decay, bool normalize, bool placeholders, Aggregate aggregate, bool product,
               Method method, size_t beam_width, bool beam_from_assignment, bool best_on_limit) {
                require(beam_width > 0, "beam_width is 0");
                Spec spec;
                spec.decay = decay;
                spec.normalize = normalize;
                spec.slots = 2;
                spec.marks = placeholders ? Marks::keep : Marks::drop;
                spec.aggregate = aggregate;
                spec.product = product;
                spec.method = method;
                spec.beam_width = beam_width;
                spec.beam_from_assignment = beam_from_assignment;
                spec.best_on_limit = best_on_limit;
                return spec;
            },
            "decay"_a, "normalize"_a, "placeholders"_a, "aggregate"_a, "product"_a, "method"_a,
            "beam_width"_a, "beam_from_assignment"_a, "best_on_limit"_a)
        .def_ro("slots", &Spec::slots)
        .def_ro("aggregate", &Spec::aggregate)
        .def_ro("normalize", &Spec::normalize)
        .def_prop_ro("folds", &Spec::folds);
}

void bind_forests(nb::module_& module) {
    module.def("vector_paths", [] {
        std::vector<std::string_view> names;
        for (const VectorPath& path : vector_paths()) names.push_back(path.name);
        return names;
    });

    nb::class_<Workspace>(module, "Workspace")
        .def(
            "__init__",
            [](Workspace* self, size_t threads) {
                new (self) Workspace(threads, chosen_vector_path(), check_signals);
            },
            "threads"_a)
        .def_prop_ro("vector_path", [](const Workspace& self) { return self.path.name; })
        .def("take_cutoffs",
             [](Workspace& self) {
                 std::vector<std::tuple<int64_t, int64_t, double>> found;
                 for (const auto& [row, column, gap] : self.take_cutoffs())
                     found.emplace_back(row, column, gap);
                 return found;
             })
        .def_ro("delta_iterations", &Workspace::delta_iterations);

    nb::class_<Forest>(module, "Forest")
        .def(
            "__init__",
            [](Forest* self, const Spec& spec, const std::vector<std::string_view>& trees,
               Workspace& workspace) {
                nb::gil_scoped_release released;
                workspace.run(1, [&](size_t, ThreadState& thread, Scratch&) {
                    new (self) Forest(spec, trees, thread);
                });
            },
            "spec"_a, "trees"_a, "workspace"_a)
        .def("placeholder_counts",
             [](const Forest& self) {
                 std::vector<uint32_t> counts;
                 for (size_t example = 0; example < self.size(); ++example)
                     counts.push_back(self[example].placeholders);
                 return counts;
             })
        .def(
            "shard_cuts",
            [](const Forest& self, const Indices& examples, size_t shard_width) {
                require(shard_width > 0, "shard_width is 0");
                return cut_into_shards(self, examples_of(self, examples), shard_width);
            },
            "examples"_a, "shard_width"_a)
        .def(
            "plain_kernels",
            [](const Forest& self, const Indices& left, const Indices& right, const Output& out,
               Workspace& workspace) {
                require(left.size() == right.size(), "the two lists differ in length");
                nb::gil_scoped_release released;
                plain_kernels(self, examples_of(self, left), examples_of(self, right),
                              shaped(out, left.size(), self.spec.slots), workspace);
            },
            "left"_a, "right"_a, "out"_a.noconvert(), "workspace"_a);

    nb::class_<ScaledForest>(module, "ScaledForest")
        .def(
            "__init__",
            [](ScaledForest* self, const Forest& forest, const Input& self_kernels) {
                new (self)
                    ScaledForest(forest, shaped(self_kernels, forest.size(), forest.spec.slots));
            },
            "forest"_a, "self_kernels"_a, nb::keep_alive<1, 2>());

    nb::class_<ColumnIndex>(module, "ColumnIndex")
        .def(
            "__init__",
            [](ColumnIndex* self, const ScaledForest& scaled, const Indices& examples,
               size_t shard_width, Workspace& workspace) {
                nb::gil_scoped_release released;
                new (self) ColumnIndex(scaled, examples_of(scaled.forest, examples), shard_width,
                                       workspace);
            },
            "forest"_a, "examples"_a, "shard_width"_a, "workspace"_a, nb::keep_alive<1, 2>());

    nb::class_<FoldedWeights>(module, "FoldedWeights")
        .def(
            "__init__",
            [](FoldedWeights* self, const ScaledForest& scaled, const Indices& examples,
               const Input& coefficients, Workspace& workspace) {
                const size_t outputs = coefficients.shape(0);
                nb::gil_scoped_release released;
                new (self) FoldedWeights(scaled, examples_of(scaled.forest, examples),
                                         shaped(coefficients, outputs, examples.size()), outputs,
                                         workspace);
            },
            "forest"_a, "examples"_a, "coefficients"_a, "workspace"_a, nb::keep_alive<1, 2>());
}

void bind_matrix(nb::module_& module) {
    module.def(
        "add_weighted",
        [](const Input& values, const Input& coefficients, const Output& sums) {
            const size_t rows = values.shape(0), width = values.shape(1),
                         outputs = coefficients.shape(0);
            nb::gil_scoped_release released;
            add_weighted({values.data(), rows, width, width, 1},
                         {shaped(coefficients, outputs, width), outputs, width, width, 1},
                         shaped(sums, rows, outputs));
        },
        "values"_a, "coefficients"_a, "sums"_a.noconvert());

    nb::class_<Matrix>(module, "Matrix")
        .def(nb::init<const ScaledForest&, const ScaledForest&>(), "rows"_a, "columns"_a,
             nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
        .def(
            "block",
            [](const Matrix& self, const Indices& rows, const ColumnIndex& columns, bool upper,
               const Output& out, Workspace& workspace) {
                require(&columns.scaled == &self.columns, "the columns belong to another forest");
                require(!upper || rows.size() == columns.size,
                        "only a square block has a triangle");
                nb::gil_scoped_release released;
                self.block(examples_of(self.rows.forest, rows), columns, upper,
                           shaped(out, rows.size(), columns.size), workspace);
            },
            "rows"_a, "columns"_a, "upper"_a, "out"_a.noconvert(), "workspace"_a)
        .def(
            "weighted_sums",
            [](const Matrix& self, const Indices& rows, const FoldedWeights& folded,
               const Output& out, Workspace& workspace) {
                require(&folded.scaled == &self.columns, "the columns belong to another forest");
                nb::gil_scoped_release released;
                self.weighted_sums(examples_of(self.rows.forest, rows), folded,
                                   shaped(out, rows.size(), folded.outputs), workspace);
            },
            "rows"_a, "folded"_a, "out"_a.noconvert(), "workspace"_a)
        .def(
            "weighted_values",
            [](const Matrix& self, const Indices& rows, const ColumnIndex& columns,
               const Input& coefficients, const Output& out, Workspace& workspace) {
                require(&columns.scaled == &self.columns, "the columns belong to another forest");
                const size_t outputs = coefficients.shape(0);
                nb::gil_scoped_release released;
                self.weighted_values(examples_of(self.rows.forest, rows), columns,
                                     shaped(coefficients, outputs, columns.size), outputs,
                                     shaped(out, rows.size(), outputs), workspace);
            },
            "rows"_a, "columns"_a, "coefficients"_a, "out"_a.noconvert(), "workspace"_a)
        .def(
            "diagonal",
            [](const Matrix& self, const Indices& examples, const Output& out,
               Workspace& workspace) {
                require(&self.rows == &self.columns, "a diagonal needs one forest on both sides");
                nb::gil_scoped_release released;
                self.diagonal(examples_of(self.rows.forest, examples),
                              shaped(out, examples.size(), 1), workspace);
            },
            "examples"_a, "out"_a.noconvert(), "workspace"_a)
        .def(
            "correspondence",
            [](const Matrix& self, size_t row, size_t column, Workspace& workspace) {
                require(row < self.rows.forest.size() && column < self.columns.forest.size(),
                        "an example is out of range");
                nb::gil_scoped_release released;
                std::vector<std::pair<uint32_t, uint32_t>> pairs;
                for (const Link& link : self.correspondence(
                         static_cast<int64_t>(row), static_cast<int64_t>(column), workspace))
                    pairs.emplace_back(link.a, link.b);
                return pairs;
            },
            "row"_a, "column"_a, "workspace"_a);
}

}  // namespace

void bind_engine(nb::module_& module) {
    bind_spec(module);
    bind_forests(module);
    bind_matrix(module);

    static PyObject* error =
        PyErr_NewException("relsvm._engine.LimitError", PyExc_ValueError, nullptr);
    module.attr("LimitError") = nb::handle(error);
    nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
        try {
            std::rethrow_exception(thrown);
        } catch (const LimitError& fault) {
            PyErr_SetObject(error, nb::make_tuple(fault.what(), fault.row, fault.column).ptr());
        }
    });
}

}  // namespace relsvm
