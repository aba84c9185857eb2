#include <nanobind/nanobind.h>

namespace relsvm {
void bind_brackets(nanobind::module_& module);
void bind_engine(nanobind::module_& module);
}  // namespace relsvm

NB_MODULE(_engine, module) {
    relsvm::bind_brackets(module);
    relsvm::bind_engine(module);
}
