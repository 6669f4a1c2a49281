# It starts for each request, so it links only what it uses. onnxruntime is loaded at run time, from beside it.
set(shared_sources core/ir/dtype.cpp core/ir/elements.cpp core/run/statistics.cpp)
list(TRANSFORM shared_sources PREPEND "${PROJECT_SOURCE_DIR}/")
add_executable(graphlens-worker main.cpp onnxruntime.cpp ${shared_sources})
batch_sources(graphlens-worker)
set_target_properties(graphlens-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/graphlens")
target_link_libraries(graphlens-worker PRIVATE graphlens_os)
if(NOT GRAPHLENS_SANITIZE)
  # This leaves onnxruntime free to load the C++ library that it was built for.
  target_link_options(graphlens-worker PRIVATE -static-libstdc++ -static-libgcc)
endif()
