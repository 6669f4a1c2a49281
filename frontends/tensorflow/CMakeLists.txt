file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlens_tensorflow STATIC ${sources})
batch_sources(graphlens_tensorflow "ops checks")
target_link_libraries(graphlens_tensorflow PUBLIC graphlens_protobuf)
