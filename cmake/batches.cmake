# Compiles a folder's sources a few at a time. Most of a single file's time goes to the standard headers, so this
# more than halves the build, and clang-tidy's run. A name in an anonymous namespace must be unique in its folder.

option(GRAPHLENS_BATCH_SOURCES "Compile several sources of a folder as one" ON)

function(batch_sources target)
  set(most_in_batch 16)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GRAPHLENS_BATCH_SOURCES} UNITY_BUILD_MODE GROUP
                                             UNITY_BUILD_RELOCATABLE ON)
  # GCC takes a batched source for a header.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    if(NOT DEFINED seen_in_${name})
      set(seen_in_${name} 0)
    endif()
    math(EXPR batch "${seen_in_${name}} / ${most_in_batch}")
    math(EXPR seen_in_${name} "${seen_in_${name}} + 1")
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${name}_${batch})
  endforeach()
endfunction()
