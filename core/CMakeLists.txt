find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XXHASH_ARCHIVE libxxhash.a REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlens_core STATIC ${sources})
batch_sources(graphlens_core "ops symbolic" "analysis checks" "passes retarget" "diff text query" "policy cost" run view)
target_include_directories(graphlens_core SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(graphlens_core PUBLIC graphlens_os fmt::fmt PRIVATE "${XXHASH_ARCHIVE}")

include("${PROJECT_SOURCE_DIR}/cmake/layers.cmake")
add_dependencies(graphlens_core graphlens_layers)
