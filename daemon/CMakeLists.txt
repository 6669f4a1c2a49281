find_package(spdlog CONFIG REQUIRED)
find_package(mimalloc CONFIG REQUIRED)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)

add_subdirectory(config)
add_subdirectory(worker)

file(GLOB lsp_sources CONFIGURE_DEPENDS lsp/*.cpp)
add_library(graphlens_lsp OBJECT ${lsp_sources})
batch_sources(graphlens_lsp)
# These put answers into JSON, which more optimisation would make slower to build and little faster to run.
target_compile_options(graphlens_lsp PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(graphlens_lsp PUBLIC graphlens_protocol graphlens_config spdlog::spdlog)

file(GLOB sources CONFIGURE_DEPENDS *.cpp methods/*.cpp rpc/*.cpp run/*.cpp server/*.cpp workspace/*.cpp)
add_executable(graphlensd ${sources})
batch_sources(graphlensd "methods run")
target_include_directories(graphlensd SYSTEM PRIVATE "${ASIO_INCLUDE_DIR}")
target_link_libraries(graphlensd PRIVATE graphlens_lsp graphlens_formats graphlens_numpy mimalloc)
add_dependencies(graphlensd graphlens-worker)
# Clients tell one build from another by this hash.
target_link_options(graphlensd PRIVATE LINKER:--build-id=sha1)
# A change to the plugin alone must change the hash too.
set(plugin_hash "${CMAKE_CURRENT_BINARY_DIR}/plugin_hash.txt")
add_custom_command(
  OUTPUT "${plugin_hash}" DEPENDS graphlens_plugin VERBATIM
  COMMAND sh -c [[printf -- --defsym=plugin_hash=0x%.16s "`sha1sum <"$0"`" >"$1"]] $<TARGET_FILE:graphlens_plugin> "${plugin_hash}")
target_sources(graphlensd PRIVATE "${plugin_hash}")
target_link_options(graphlensd PRIVATE "LINKER:@${plugin_hash}")
set_property(TARGET graphlensd PROPERTY LINK_DEPENDS "${plugin_hash}")

include("${PROJECT_SOURCE_DIR}/cmake/install.cmake")
