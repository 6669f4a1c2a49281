cmake_minimum_required(VERSION 3.28)
project(graphlens VERSION 0.1.0 LANGUAGES CXX)

option(GRAPHLENS_BUILD_TESTS "Build the unit tests" ON)
option(GRAPHLENS_WARNINGS_AS_ERRORS "Fail on a warning of the compiler" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Designated initialisers leave fields at their defaults on purpose. GCC sees false overruns in vectors that grow.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${GRAPHLENS_WARNINGS_AS_ERRORS}>:-Werror>
                    -Wno-missing-field-initializers -Wno-array-bounds)
include_directories("${PROJECT_SOURCE_DIR}")

include(cmake/batches.cmake)
include(cmake/sanitizers.cmake)

find_package(Threads REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX CONFIG REQUIRED)

add_subdirectory(os)
add_subdirectory(core)
add_subdirectory(frontends)
add_subdirectory(protocol)
add_subdirectory(daemon)
add_subdirectory(clients/cli)
include(cmake/check_only.cmake)

if(GRAPHLENS_BUILD_TESTS)
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz)
endif()
