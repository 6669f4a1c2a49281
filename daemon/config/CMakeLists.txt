file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlens_config STATIC ${sources})
batch_sources(graphlens_config)
target_link_libraries(graphlens_config PUBLIC graphlens_formats)
