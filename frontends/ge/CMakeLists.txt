# The catalogue is compiled in, so that the daemon needs nothing beside it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ops/ops.toml)
file(READ ops/ops.toml catalogue)
configure_file(ops/catalogue_text.cpp.in catalogue_text.cpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlens_ge STATIC ${sources} "${CMAKE_CURRENT_BINARY_DIR}/catalogue_text.cpp")
target_link_libraries(graphlens_ge PUBLIC graphlens_core PRIVATE graphlens_protobuf graphlens_toml)
batch_sources(graphlens_ge)
