cmake_minimum_required(VERSION 3.18...3.30)
project(relsvm LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(RELSVM_SANITIZE "" CACHE STRING "Compiler flags for a checked build, such as -fsanitize=thread")

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Further arguments are sources from other folders.
function(add_extension name folder destination)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(APPEND sources ${ARGN})
  if(RELSVM_SANITIZE)
    nanobind_add_module(${name} NOMINSIZE NOSTRIP ${sources})
    target_compile_options(${name} PRIVATE -g -O1 ${RELSVM_SANITIZE} -fno-sanitize-recover=all)
    target_compile_definitions(${name} PRIVATE _GLIBCXX_ASSERTIONS)
  else()
    nanobind_add_module(${name} NOMINSIZE LTO ${sources})
  endif()
  target_link_libraries(${name} PRIVATE Threads::Threads)
  if(NOT MSVC)
    # Fused multiply-adds would make the last bits depend on the processor.
    target_compile_options(${name} PRIVATE -Wall -Wextra -ffp-contract=off)
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION ${destination})
endfunction()

add_extension(_engine relsvm/native relsvm)
add_extension(_smo solvers/native relsvm/solvers)

# A subfolder with an extension.cmake is an extension of its own.
file(GLOB extensions CONFIGURE_DEPENDS relsvm/native/*/extension.cmake solvers/native/*/extension.cmake)
foreach(extension ${extensions})
  include(${extension})
endforeach()
