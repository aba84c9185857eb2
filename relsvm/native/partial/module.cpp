#include "../limits.hpp"
#include "binding.hpp"

NB_MODULE(_partial, module) {
    namespace nb = nanobind;
    relsvm::partial::bind_smoothed(module);
    relsvm::partial::bind_pairs(module);

    // The same exception as the main engine's, so that one handler serves both.
    static PyObject* limit_error =
        nb::object(nb::module_::import_("relsvm._engine").attr("LimitError")).release().ptr();
    nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
        try {
            std::rethrow_exception(thrown);
        } catch (const relsvm::LimitError& past) {
            PyErr_SetObject(limit_error, nb::make_tuple(past.what(), past.row, past.column).ptr());
        }
    });
}
