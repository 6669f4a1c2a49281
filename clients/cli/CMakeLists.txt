find_package(CLI11 2 CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(graphlens ${sources})
batch_sources(graphlens report)
# A command's time goes to starting the process, so more optimisation would only slow the build.
target_compile_options(graphlens PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(graphlens PRIVATE graphlens_protocol fmt::fmt-header-only CLI11::CLI11)

# Loading shared libraries would take longer than a warm request does.
include(CheckLinkerFlag)
check_linker_flag(CXX -static GRAPHLENS_CAN_LINK_STATICALLY)
if(GRAPHLENS_CAN_LINK_STATICALLY AND NOT GRAPHLENS_SANITIZE)
  target_link_options(graphlens PRIVATE -static)
  # libstdc++ refers to these weakly, which takes nothing from a static libc: a thread would start at address 0.
  foreach(function create detach join cond_broadcast cond_destroy cond_signal cond_wait)
    target_link_options(graphlens PRIVATE LINKER:--undefined=pthread_${function})
  endforeach()
endif()

install(TARGETS graphlens DESTINATION bin)

foreach(file bash-completion/completions/graphlens zsh/site-functions/_graphlens fish/vendor_completions.d/graphlens.fish)
  string(REGEX MATCH "^[a-z]+" shell "${file}")
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file FILENAME name)
  add_custom_command(TARGET graphlens POST_BUILD COMMAND graphlens completions ${shell} > completions.${shell})
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/completions.${shell}" DESTINATION share/${folder} RENAME ${name})
endforeach()
