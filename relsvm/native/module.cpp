#include <nanobind/nanobind.h>

namespace relsvm {
void bind_brackets(nanobind::module_& module);
}  // namespace relsvm

NB_MODULE(_engine, module) {
    relsvm::bind_brackets(module);
}
