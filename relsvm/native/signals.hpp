// What a ThreadPool calls, on the thread that released the GIL, to notice Ctrl-C.
#pragma once

#include <nanobind/nanobind.h>

namespace relsvm {

inline void check_signals() {
    nanobind::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
}

}  // namespace relsvm
