file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(graphlens_onnx STATIC ${sources})
batch_sources(graphlens_onnx "ops contrib" "text writer" passes "passes/expansions retarget" "passes/batch run")
target_link_libraries(graphlens_onnx PUBLIC graphlens_protobuf PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
