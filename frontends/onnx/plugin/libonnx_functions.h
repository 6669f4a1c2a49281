#pragma once

#include <string>
#include <string_view>

namespace graphlens::onnx {

/// Takes an encoded ModelProto whose graph has one node, and makes that node a call of the function that
/// defines its op. Empty if libonnx has none.
std::string with_function_body(std::string_view model);

}  // namespace graphlens::onnx
