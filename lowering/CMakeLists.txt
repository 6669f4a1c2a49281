file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlens_lowering STATIC ${sources})
target_link_libraries(graphlens_lowering PUBLIC graphlens_core PRIVATE graphlens_tensorflow graphlens_ge graphlens_toml)
batch_sources(graphlens_lowering)
