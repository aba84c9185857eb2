// Python's view of the bracket notation.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "brackets.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace relsvm {

void bind_brackets(nb::module_& module) {
    nb::enum_<Dialect>(module, "Dialect")
        .value("standard", Dialect::standard)
        .value("svmlight", Dialect::svmlight);
    nb::enum_<Marks>(module, "Marks")
        .value("keep", Marks::keep)
        .value("drop", Marks::drop)
        .value("literal", Marks::literal);

    module.def(
        "canonical",
        [](std::string_view text, Dialect dialect, Marks marks) {
            BracketParser parser;
            TextBuffer out;
            write_brackets(out, parser.parse(text, dialect, marks));
            return nb::str(out.data(), out.size());
        },
        "text"_a, "dialect"_a, "marks"_a);

    module.def(
        "preorder",
        [](std::string_view text) {
            BracketParser parser;
            nb::list nodes;
            for (const ParsedNode& node : parser.parse(text, Dialect::standard, Marks::keep))
                nodes.append(nb::make_tuple(node.label, node.placeholder, node.arity));
            return nodes;
        },
        "text"_a);

    module.def(
        "escape",
        [](std::string_view token, bool is_label) {
            TextBuffer out;
            append_escaped(out, token, is_label);
            return nb::str(out.data(), out.size());
        },
        "token"_a, "is_label"_a);

    static PyObject* error =
        PyErr_NewException("relsvm._engine.BracketError", PyExc_ValueError, nullptr);
    module.attr("BracketError") = nb::handle(error);
    nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
        try {
            std::rethrow_exception(thrown);
        } catch (const SyntaxError& fault) {
            const bool past_limit = dynamic_cast<const TreeTooLarge*>(&fault) != nullptr;
            PyErr_SetObject(error, nb::make_tuple(fault.what(), fault.offset, past_limit).ptr());
        }
    });
}

}  // namespace relsvm
