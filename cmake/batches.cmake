# Compiles many sources as one. A source costs some seconds for the standard headers alone, however short it is, so
# this cuts the build and clang-tidy's run to a fraction. A name in an anonymous namespace must be unique in its batch.

option(GRAPHLENS_BATCH_SOURCES "Compile several sources as one" ON)

# batch_sources(TARGET [BATCH...]): each BATCH lists folders that are compiled together, as "ir index". A subfolder
# that is not listed goes with its parent, and the sources that are left make one more batch.
function(batch_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GRAPHLENS_BATCH_SOURCES} UNITY_BUILD_MODE GROUP
                                             UNITY_BUILD_RELOCATABLE ON)
  # GCC takes a batched source for a header.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  foreach(batch IN LISTS ARGN)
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
  endforeach()
endfunction()
