# Fails the build when a layer includes what it must not know. Every header can be reached from the top
# folder, so the targets' links alone would not notice.
#
# Included, this file adds the target `graphlens_layers`; that runs it as a script, with ROOT set.

set(layers core frontends lowering protocol daemon clients)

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

# What each layer may not include, as the start of a path. A frontend may include itself, and so may a client.
# Every frontend may also include the shared folders, which know none of them.
set(shared "frontends/(foreign|protobuf|toml)/")
set(formats "onnx/|google/protobuf/")
set(plumbing "asio|spdlog/|CLI/|sys/socket")
set(banned_in_core "frontends/|lowering/|protocol/|daemon/|clients/|${formats}|${plumbing}|nlohmann/|toml")
set(banned_in_frontends "frontends/|lowering/|protocol/|daemon/|clients/|${plumbing}")
set(banned_in_lowering "frontends/onnx/|protocol/|daemon/|clients/|${formats}|${plumbing}")
set(banned_in_protocol "core/|frontends/|lowering/|daemon/|clients/|${formats}")
set(banned_in_daemon "clients/|${formats}")
set(banned_in_clients "core/|frontends/|lowering/|daemon/|clients/|${formats}")

foreach(layer IN LISTS layers)
  file(GLOB_RECURSE files RELATIVE "${ROOT}" "${ROOT}/${layer}/*.h" "${ROOT}/${layer}/*.cpp")
  foreach(file IN LISTS files)
    string(REGEX MATCH "^[^/]+/[^/]+/" own_folder "${file}")
    file(STRINGS "${ROOT}/${file}" lines REGEX "^ *# *include *[<\"](\\.\\./|tests/|${banned_in_${layer}})")
    if(own_folder)
      list(FILTER lines EXCLUDE REGEX "\"${own_folder}")
    endif()
    if(layer STREQUAL "frontends")
      list(FILTER lines EXCLUDE REGEX "\"${shared}")
    endif()
    foreach(line IN LISTS lines)
      message(SEND_ERROR "${file} breaks the rule of its layer: ${line}")
    endforeach()
  endforeach()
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
endforeach()
