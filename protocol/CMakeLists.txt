find_package(nlohmann_json 3 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlens_protocol STATIC ${sources})
batch_sources(graphlens_protocol)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS GRAPHLENS_VERSION="${PROJECT_VERSION}")
target_link_libraries(graphlens_protocol PUBLIC graphlens_os nlohmann_json::nlohmann_json)
