# Fails the build when a layer includes what it must not know, or folders include each other. Every header can
# be reached from the top folder, so the targets' links alone would not notice.
#
# Included, this file adds the target `graphlens_layers`; that runs it as a script, with ROOT set.

set(layers os core frontends protocol daemon clients)

if(NOT CMAKE_SCRIPT_MODE_FILE)
  list(TRANSFORM layers PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE folders)
  list(TRANSFORM folders APPEND "/*.h" OUTPUT_VARIABLE header_patterns)
  list(TRANSFORM folders APPEND "/*.cpp" OUTPUT_VARIABLE source_patterns)
  file(GLOB_RECURSE layered_files CONFIGURE_DEPENDS ${header_patterns} ${source_patterns})
  add_custom_command(
    OUTPUT layers.stamp
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -P "${CMAKE_CURRENT_LIST_FILE}"
    COMMAND "${CMAKE_COMMAND}" -E touch layers.stamp
    DEPENDS ${layered_files} "${CMAKE_CURRENT_LIST_FILE}"
    COMMENT "Checking the layers' includes"
    VERBATIM)
  add_custom_target(graphlens_layers ALL DEPENDS layers.stamp)
  return()
endif()

cmake_minimum_required(VERSION 3.28)

# What each layer may not include, as the start of a path. Any file may include those of its own component.
set(formats "onnx/|google/protobuf/")
set(plumbing "asio|spdlog/|CLI/")
set(banned_in_os "core/|frontends/|protocol/|daemon/|clients/|${formats}|${plumbing}")
set(banned_in_core "frontends/|protocol/|daemon/|clients/|${formats}|${plumbing}|nlohmann/|toml")
set(banned_in_frontends "frontends/|protocol/|daemon/|clients/|${plumbing}")
set(banned_in_protocol "core/|frontends/|daemon/|clients/|${formats}")
set(banned_in_daemon "clients/|frontends/(onnx|tensorflow|ge)/|${formats}")
set(banned_in_clients "core/|frontends/|daemon/|clients/|${formats}")

# Only os/ calls the operating system. Libraries' headers bring in the system's, so calls are looked for too.
set(system_headers "^(sys/|linux/|netinet/|arpa/|(unistd|fcntl|poll|spawn|signal|sched|dirent|pthread|termios)\\.h$)")
set(system_call "(^|[ (!=])::(open|close|p?read|p?write|[fl]?stat|unlink|mkdir|send|recv|poll|kill|fork|getpid)\\(")

# A component is a folder of `core`, a frontend, a target, a client or a whole layer, with its subfolders.
set(component_pattern "^(frontends/targets/[^/]+|(core|frontends|clients)/[^/]+|[^/]+)/")
set(components "")
foreach(layer IN LISTS layers)
  file(GLOB_RECURSE files RELATIVE "${ROOT}" "${ROOT}/${layer}/*.h" "${ROOT}/${layer}/*.cpp")
  foreach(file IN LISTS files)
    string(REGEX MATCH "${component_pattern}" component "${file}")
    list(APPEND components "${component}")
    set(allowed "${component}")
    if(component MATCHES "^frontends/(targets/|$)")
      # Targets and the list of formats know the frontends.
      set(allowed "frontends/")
    elseif(layer STREQUAL "frontends")
      # A frontend knows the shared folders, but no other frontend and no target.
      string(APPEND allowed "|frontends/(foreign|protobuf|toml)/")
    endif()

    file(STRINGS "${ROOT}/${file}" calls REGEX "${system_call}")
    if(calls AND NOT layer STREQUAL "os")
      message(SEND_ERROR "${file} must leave system calls to os/: ${calls}")
    endif()

    file(STRINGS "${ROOT}/${file}" lines REGEX "^ *# *include *[<\"]")
    list(TRANSFORM lines REPLACE "^[^<\"]*[<\"]([^>\"]*).*" "\\1" OUTPUT_VARIABLE headers)
    foreach(header IN LISTS headers)
      if(header MATCHES "^(\\.\\./|tests/|${banned_in_${layer}})" AND NOT header MATCHES "^(${allowed})")
        message(SEND_ERROR "${file} must not include ${header}")
      elseif(header MATCHES "${system_headers}" AND NOT layer STREQUAL "os")
        message(SEND_ERROR "${file} must leave ${header} to os/")
      endif()
      string(REGEX MATCH "${component_pattern}" used "${header}")
      if(NOT used STREQUAL component)
        list(APPEND uses_${component} "${used}")
        set(witness_${component}${used} "${file} includes ${header}")
      endif()
    endforeach()
  endforeach()
endforeach()

# A depth-first search, with the components on the way to this one as further arguments.
function(reject_cycles component)
  get_property(is_done GLOBAL PROPERTY done_${component})
  if(is_done)
    return()
  endif()
  list(FIND ARGN "${component}" start)
  if(start GREATER -1)
    list(SUBLIST ARGN ${start} -1 from)
    set(to ${from} ${component})
    list(POP_FRONT to)
    foreach(edge IN ZIP_LISTS from to)
      string(APPEND cycle "\n  ${witness_${edge_0}${edge_1}}")
    endforeach()
    message(FATAL_ERROR "These folders include each other:${cycle}")
  endif()
  list(REMOVE_DUPLICATES uses_${component})
  foreach(used IN LISTS uses_${component})
    reject_cycles("${used}" ${ARGN} "${component}")
  endforeach()
  set_property(GLOBAL PROPERTY done_${component} TRUE)
endfunction()

list(REMOVE_DUPLICATES components)
foreach(component IN LISTS components)
  reject_cycles("${component}")
endforeach()

# These formats came after `core`, and it does not know even their names.
set(long_names "[Tt]ensor_?[Ff]low|TENSORFLOW|[Aa]scend([^i]|$)|[Gg]raph_?[Dd]ef([^a-z]|$)|[Ss]aved_?[Mm]odel")
set(short_names "GE|ge|TF|tf")
file(GLOB_RECURSE files RELATIVE "${ROOT}" "${ROOT}/core/*.h" "${ROOT}/core/*.cpp")
foreach(file IN LISTS files)
  file(STRINGS "${ROOT}/${file}" lines REGEX "${long_names}|(^|[^A-Za-z])(${short_names})([^A-Za-z]|$)")
  foreach(line IN LISTS lines)
    message(SEND_ERROR "${file} names a format: ${line}")
  endforeach()
  file(STRINGS "${ROOT}/${file}" lines REGEX "values_are_ports")
  if(lines AND NOT file MATCHES "^core/index/")
    message(SEND_ERROR "${file} must ask the index about names, and not read values_are_ports")
  endif()
endforeach()
