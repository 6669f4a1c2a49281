file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlens_protobuf STATIC ${sources})
batch_sources(graphlens_protobuf)
target_link_libraries(graphlens_protobuf PUBLIC graphlens_core graphlens_foreign)
