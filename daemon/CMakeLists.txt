find_package(spdlog CONFIG REQUIRED)
find_package(mimalloc CONFIG REQUIRED)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)

add_subdirectory(config)

file(GLOB sources CONFIGURE_DEPENDS *.cpp lsp/*.cpp methods/*.cpp rpc/*.cpp server/*.cpp workspace/*.cpp)
add_executable(graphlensd ${sources})
# These put answers into JSON, which more optimisation would make slower to build and little faster to run.
file(GLOB lsp_sources lsp/*.cpp)
set_source_files_properties(${lsp_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_include_directories(graphlensd SYSTEM PRIVATE "${ASIO_INCLUDE_DIR}")
target_link_libraries(graphlensd PRIVATE graphlens_protocol graphlens_config graphlens_onnx spdlog::spdlog mimalloc)
# Clients tell one build from another by this hash.
target_link_options(graphlensd PRIVATE LINKER:--build-id=sha1)

include("${PROJECT_SOURCE_DIR}/cmake/install.cmake")
