file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(GRAPHLENS_SANITIZE STREQUAL "address")
  add_executable(graphlens_fuzz ${sources})
  target_link_options(graphlens_fuzz PRIVATE -fsanitize=fuzzer)
else()
  # For clang-tidy, which needs the compile commands.
  add_library(graphlens_fuzz OBJECT EXCLUDE_FROM_ALL ${sources})
endif()
batch_sources(graphlens_fuzz)
target_link_libraries(graphlens_fuzz PRIVATE graphlens_onnx graphlens_tensorflow graphlens_ge graphlens_lowering
                                             graphlens_foreign graphlens_protocol)
