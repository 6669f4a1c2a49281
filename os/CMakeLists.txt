file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlens_os STATIC ${sources})
batch_sources(graphlens_os)
# A static program such as the CLI cannot link what this file calls.
set_source_files_properties(library.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(graphlens_os PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
