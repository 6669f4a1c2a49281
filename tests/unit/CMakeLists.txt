find_package(Catch2 3 CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(graphlens_tests ${sources})
batch_sources(graphlens_tests)
# Test bodies are run once, so optimising them only slows the build.
target_compile_options(graphlens_tests PRIVATE -O0)
target_link_libraries(graphlens_tests PRIVATE graphlens_formats ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf
                                              Catch2::Catch2WithMain)
# On one file only, so that the compiler's cache serves the others in any clone.
set_property(SOURCE support/paths.cpp PROPERTY COMPILE_DEFINITIONS "GRAPHLENS_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
