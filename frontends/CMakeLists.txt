foreach(folder foreign numpy protobuf toml onnx tensorflow ge targets)
  add_subdirectory(${folder})
endforeach()

add_library(graphlens_formats STATIC formats.cpp)
target_link_libraries(graphlens_formats PUBLIC graphlens_targets)

# See protobuf/plugin.h.
file(GLOB plugin_sources CONFIGURE_DEPENDS */plugin/*.cpp)
add_library(graphlens_plugin MODULE ${plugin_sources})
batch_sources(graphlens_plugin protobuf)
set_target_properties(graphlens_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/graphlens")
target_link_libraries(graphlens_plugin PRIVATE fmt::fmt ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
add_dependencies(graphlens_formats graphlens_plugin)
target_link_options(graphlens_formats INTERFACE LINKER:--export-dynamic)
