foreach(folder foreign numpy protobuf toml onnx tensorflow ge targets)
  add_subdirectory(${folder})
endforeach()

add_library(graphlens_formats STATIC formats.cpp)
target_link_libraries(graphlens_formats PUBLIC graphlens_targets)
