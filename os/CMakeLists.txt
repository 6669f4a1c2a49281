file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlens_os STATIC ${sources})
batch_sources(graphlens_os)
target_link_libraries(graphlens_os PUBLIC Threads::Threads)
