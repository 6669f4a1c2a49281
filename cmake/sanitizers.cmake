# Builds with Clang's sanitizers. "address" also has UBSan, the standard library's assertions, and libFuzzer.

set(GRAPHLENS_SANITIZE "" CACHE STRING "Empty, address or thread")

if(NOT GRAPHLENS_SANITIZE)
  return()
elseif(GRAPHLENS_SANITIZE STREQUAL "address")
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
elseif(GRAPHLENS_SANITIZE STREQUAL "thread")
  set(sanitizers -fsanitize=thread)
else()
  message(FATAL_ERROR "GRAPHLENS_SANITIZE is '${GRAPHLENS_SANITIZE}', and not address or thread")
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer")
add_compile_definitions(GRAPHLENS_SANITIZED)
add_compile_options(
  ${sanitizers}
  # Compiler warnings are GCC's to give.
  -w
  # The libraries were built by GCC, which mangles some templates as older Clangs did.
  -fclang-abi-compat=17
  "SHELL:-include \"${CMAKE_CURRENT_LIST_DIR}/unsanitized_abseil.inc\"")
add_link_options(${sanitizers} -fuse-ld=lld)
