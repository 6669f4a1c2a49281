file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/onnx/plugin/[^/]+$")
add_library(graphlens_onnx STATIC ${sources})
batch_sources(graphlens_onnx "ops contrib" "text writer" passes "passes/expansions retarget" "passes/batch run"
              CHECKING rest ops)
target_link_libraries(graphlens_onnx PUBLIC graphlens_protobuf)
