# The programs that the first `./dev run check` uses: only what checking an ONNX model needs, compiled in a hurry.
# tools/check_only stands in for the rest. If their link fails, a source that checking has come to need is missing here.

# check_only_part(TARGET SOURCES PATTERN... [EXCEPT REGEX...] BATCHES BATCH...)
function(check_only_part target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;EXCEPT;BATCHES")
  list(TRANSFORM given_SOURCES APPEND .cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${given_SOURCES})
  foreach(pattern IN LISTS given_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "/${pattern}[.]cpp$")
  endforeach()
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${sources})
  batch_sources(${target} ${given_BATCHES})
  # The full build has these sources too, and gives the warnings and clang-tidy's commands.
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(${target} PRIVATE -Og -w -ffunction-sections -fdata-sections)
  target_compile_definitions(${target} PRIVATE GRAPHLENS_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${target} PUBLIC nlohmann_json::nlohmann_json)
endfunction()

# check_only_program(NAME STAND_IN LIBRARY...)
function(check_only_program name stand_in)
  add_executable(check_only_${name} EXCLUDE_FROM_ALL tools/check_only/${stand_in}.cpp)
  set_target_properties(check_only_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/check-only")
  # With OUTPUT_NAME, Ninja would take this program for the target of that name.
  add_custom_command(TARGET check_only_${name} POST_BUILD
                     COMMAND "${CMAKE_COMMAND}" -E create_hardlink check-only/check_only_${name} check-only/${name})
  target_compile_options(check_only_${name} PRIVATE -Og)
  # Code that a check never reaches may then refer to what is left out.
  target_link_options(check_only_${name} PRIVATE LINKER:--gc-sections,--build-id)
  target_link_libraries(check_only_${name} PRIVATE check_only_base Threads::Threads ${ARGN})
endfunction()

foreach(package CLI11 mimalloc nlohmann_json spdlog tomlplusplus)
  find_package(${package} CONFIG REQUIRED)
endforeach()

check_only_part(check_only_base SOURCES os/* protocol/* EXCEPT os/child os/library)

check_only_part(
  check_only_core
  SOURCES core/analysis/* core/checks/* core/config/* core/diagnostics/* core/index/* core/io/* core/ir/* core/ops/*
          core/ops/kinds/* core/policy/* core/query/* core/support/* core/symbolic/* core/text/* core/types/*
  EXCEPT "io/(atomic_file|equal_weights|file_users|output_files)" "query/(equal_weights|find|lookup|summary|tensor_reading|trace)"
         "text/(completion|listing|model_text|node_.*|signature|source_.*|text_view)"
  BATCHES "core/ops core/symbolic" "core/analysis core/checks" "core/policy core/text core/query")
target_include_directories(check_only_core SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(check_only_core PUBLIC fmt::fmt "${XXHASH_ARCHIVE}")

check_only_part(
  check_only_onnx
  SOURCES frontends/foreign/* frontends/onnx/* frontends/onnx/checks/* frontends/onnx/contrib/* frontends/onnx/ops/*
          frontends/onnx/plugin/* frontends/onnx/reader/* frontends/onnx/text/* frontends/protobuf/*
          frontends/protobuf/plugin/*
  EXCEPT "onnx/(backend|cost_rules)" "plugin/(printing|syntax_printer)" "text/(own_cursor|syntaxes)"
         "protobuf/(list_layout|message|part_matching|plugin|text_merge|text_parts|text_syntax)"
  BATCHES "frontends/onnx/ops frontends/onnx/contrib" "frontends/onnx/plugin frontends/onnx/text frontends/protobuf/plugin")
target_link_libraries(check_only_onnx PUBLIC fmt::fmt ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)

check_only_part(
  check_only_daemon
  SOURCES daemon/* daemon/config/* daemon/methods/check daemon/methods/convert daemon/methods/file_excerpt
          daemon/methods/lifecycle daemon/methods/waste daemon/rpc/* daemon/server/* daemon/workspace/*
          frontends/targets/version frontends/toml/*
  EXCEPT "workspace/(dumps|known_models)"
  BATCHES "daemon/config frontends")
target_include_directories(check_only_daemon SYSTEM PRIVATE "${ASIO_INCLUDE_DIR}")
target_link_libraries(check_only_daemon PUBLIC mimalloc spdlog::spdlog tomlplusplus::tomlplusplus)

check_only_part(check_only_cli SOURCES clients/cli/* clients/cli/commands/check clients/cli/report/ci
                clients/cli/report/paragraph clients/cli/report/table clients/cli/report/targets clients/cli/report/text)
target_link_libraries(check_only_cli PUBLIC fmt::fmt CLI11::CLI11)

check_only_program(graphlensd daemon check_only_core check_only_onnx check_only_daemon)
check_only_program(graphlens cli check_only_cli)
add_custom_target(check_only DEPENDS check_only_graphlens check_only_graphlensd)
