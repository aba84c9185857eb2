cmake_minimum_required(VERSION 3.18...3.30)
project(relsvm LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(RELSVM_SANITIZE "" CACHE STRING "Compiler flags for a checked build, such as -fsanitize=thread")

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

function(set_flags target)
  if(RELSVM_SANITIZE)
    target_compile_options(${target} PRIVATE -g -O1 ${RELSVM_SANITIZE} -fno-sanitize-recover=all)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
  else()
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
  endif()
  target_link_libraries(${target} PRIVATE Threads::Threads)
  if(NOT MSVC)
    # Fused multiply-adds would make the last bits depend on the processor.
    target_compile_options(${target} PRIVATE -Wall -Wextra -ffp-contract=off)
  endif()
endfunction()

# The engine without its bindings is compiled once, and each extension links what it uses.
file(GLOB engine_sources CONFIGURE_DEPENDS relsvm/native/*.cpp)
list(FILTER engine_sources EXCLUDE REGEX "/(module|bind_[a-z_]+)\\.cpp$")
add_library(engine STATIC ${engine_sources})
set_flags(engine)
set_target_properties(engine PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
if(NOT MSVC)
  target_compile_options(engine PRIVATE -fno-stack-protector) # as nanobind does for extensions
endif()
if(NOT RELSVM_SANITIZE) # whose builds still notice a missing #include
  target_precompile_headers(engine PRIVATE <algorithm> <cmath> <functional> <memory> <mutex>
                            <stdexcept> <string> <thread> <unordered_map> <vector>)
endif()

function(add_extension name folder destination)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(REMOVE_ITEM sources ${engine_sources})
  if(RELSVM_SANITIZE)
    nanobind_add_module(${name} NOMINSIZE NOSTRIP ${sources})
  else()
    nanobind_add_module(${name} NOMINSIZE ${sources})
  endif()
  set_flags(${name})
  if(folder MATCHES "^relsvm/")
    target_link_libraries(${name} PRIVATE engine)
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION ${destination})
endfunction()

add_extension(_engine relsvm/native relsvm)
add_extension(_smo solvers/native relsvm/solvers)

# All extensions link one copy of nanobind's library, whose files spend their time on one header.
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# A subfolder with an extension.cmake is an extension of its own.
file(GLOB extensions CONFIGURE_DEPENDS relsvm/native/*/extension.cmake solvers/native/*/extension.cmake)
foreach(extension ${extensions})
  include(${extension})
endforeach()
