#include <nanobind/nanobind.h>
NB_MODULE(_smo, module) { (void)module; }
