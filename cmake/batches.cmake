# Compiles many sources as one. A source costs some seconds for the standard headers alone, however short it is, so
# this cuts the build and clang-tidy's run to a fraction. A name in an anonymous namespace must be unique in its batch.

option(GRAPHLENS_BATCH_SOURCES "Compile several sources as one" ON)
option(GRAPHLENS_QUICK "Optimise only what a check spends its time in, which builds sooner" OFF)

# batch_sources(TARGET [BATCH...]): each BATCH lists folders that are compiled together, as "ir index". A subfolder
# that is not listed goes with its parent, and the sources that are left make one more batch.
#
# Each batch is named after its first folder, and the last one "rest". Those that are named after CHECKING stay
# optimised in a quick build.
function(batch_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" CHECKING)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GRAPHLENS_BATCH_SOURCES} UNITY_BUILD_MODE GROUP
                                             UNITY_BUILD_RELOCATABLE ON)
  # GCC takes a batched source for a header.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  foreach(batch IN LISTS given_UNPARSED_ARGUMENTS)
    string(REPLACE " " ";" folders "${batch}")
    list(GET folders 0 first)
    foreach(folder IN LISTS folders)
      cmake_path(GET first FILENAME batch_of_${folder})
    endforeach()
  endforeach()

  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE folder)
    while(folder AND NOT DEFINED batch_of_${folder})
      cmake_path(GET folder PARENT_PATH folder)
    endwhile()
    set(batch rest)
    if(folder)
      set(batch ${batch_of_${folder}})
    endif()
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${batch})
    if(GRAPHLENS_QUICK AND NOT batch IN_LIST given_CHECKING)
      set_property(SOURCE "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${batch}_cxx.cxx"
                   PROPERTY COMPILE_OPTIONS -Og)
    endif()
  endforeach()
endfunction()
