find_package(tomlplusplus CONFIG REQUIRED)

# The files in targets/ are compiled in, so that the daemon needs nothing beside it.
file(GLOB target_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/targets/*.toml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${target_files})
set(entries "")
foreach(path IN LISTS target_files)
  cmake_path(GET path STEM name)
  file(READ "${path}" text)
  string(APPEND entries "    BuiltinTarget{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
configure_file(builtin_targets.cpp.in builtin_targets.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlens_config STATIC ${sources})
batch_sources(graphlens_config)
target_sources(graphlens_config PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/builtin_targets.cpp")
target_link_libraries(graphlens_config PUBLIC graphlens_core PRIVATE graphlens_onnx tomlplusplus::tomlplusplus)
