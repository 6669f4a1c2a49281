# Run by `cmake --install`: copies the daemon's shared libraries but for the system's, and their licences.
cmake_minimum_required(VERSION 3.28...4.4)

set(library_folder lib/graphlens)
set(licence_folder "${CMAKE_INSTALL_PREFIX}/share/licenses")
set(destination "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")

# install(RUNTIME_DEPENDENCY_SET) would leave symbolic links, which a .vsix cannot hold.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${daemon}" MODULES "${plugin}" RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|pthread|rt)\\.so" POST_EXCLUDE_REGEXES "^(/usr)?/lib")
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH "${library}" real)
  file(INSTALL "${real}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${library_folder}" TYPE PROGRAM RENAME "${name}")
  if(CMAKE_INSTALL_DO_STRIP)
    execute_process(COMMAND "${CMAKE_STRIP}" "${destination}/${library_folder}/${name}" COMMAND_ERROR_IS_FATAL ANY)
  endif()
endforeach()
# INSTALL_RPATH would keep the toolchain's folder, which conda's compiler adds by itself.
file(RPATH_SET FILE "${destination}/bin/graphlensd" NEW_RPATH "$ORIGIN/../${library_folder}")
foreach(name graphlens-worker libgraphlens_plugin.so)
  file(RPATH_SET FILE "${destination}/${library_folder}/${name}" NEW_RPATH "$ORIGIN")
endforeach()

# onnxruntime, if ./dev has linked it from its wheel.
if(EXISTS "${runtime}")
  file(REAL_PATH "${runtime}" real)
  file(INSTALL "${real}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${library_folder}" TYPE PROGRAM RENAME libonnxruntime.so)
  cmake_path(GET real PARENT_PATH folder)
  file(INSTALL "${folder}/../LICENSE" "${folder}/../ThirdPartyNotices.txt" DESTINATION "${licence_folder}/onnxruntime")
endif()

# install_licence_of(RECORD FOLDER PATTERN). A conda package's record says where it was unpacked.
function(install_licence_of record folder pattern)
  string(JSON unpacked GET "${record}" extracted_package_dir)
  file(GLOB_RECURSE texts "${unpacked}/info/licenses/${pattern}")
  if(NOT texts)
    message(FATAL_ERROR "The licence of ${folder} has gone from conda's cache. Delete ${toolchain} to fetch it again.")
  endif()
  file(INSTALL ${texts} DESTINATION "${licence_folder}/${folder}")
endfunction()

set(compiled_in asio cli11 nlohmann_json tomlplusplus xxhash)
list(TRANSFORM libraries REPLACE ".*/" "")
file(GLOB record_files "${toolchain}/conda-meta/*.json")
foreach(record_file IN LISTS record_files)
  file(READ "${record_file}" record)
  string(JSON package GET "${record}" name)
  string(REGEX MATCHALL "\"lib/[^/\"]+" own_libraries "${record}")
  list(TRANSFORM own_libraries REPLACE ".*/" "")
  set(others ${libraries})
  list(REMOVE_ITEM others ${own_libraries})

  if(package MATCHES "^(libgcc|libstdcxx)$")
    file(INSTALL "${toolchain}/share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION" DESTINATION "${licence_folder}/gcc")
  elseif(package MATCHES "^binutils_impl")
    # GCC's packages lack the licence that their exception amends.
    install_licence_of("${record}" gcc COPYING3)
  elseif(package MATCHES "^sysroot")
    # The CLI is linked statically.
    file(GLOB glibc "${toolchain}/*/sysroot/usr/share/licenses/glibc")
    file(INSTALL "${glibc}" DESTINATION "${licence_folder}")
  elseif(package IN_LIST compiled_in OR NOT others STREQUAL libraries)
    install_licence_of("${record}" "${package}" *)
  endif()
endforeach()
