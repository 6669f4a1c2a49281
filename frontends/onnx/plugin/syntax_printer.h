#pragma once

#include <onnx/onnx_pb.h>

#include <set>
#include <string>
#include <string_view>

namespace graphlens::onnx {

/// Where the syntax has two ways to say the same.
struct SyntaxStyle {
  /// Whether initializers and declared types are sorted by name, as their order means nothing.
  bool sorts_declarations = false;
  /// The inputs whose default stands in the graph's signature, and not among its initializers.
  std::set<std::string, std::less<>> inputs_with_values;
};

/// The style in which to print models that are to be merged into this text.
SyntaxStyle style_of(std::string_view text);

/// The model in ONNX's own syntax. Unlike ONNX's printer, it writes the values of every dtype, and each
/// number in its shortest spelling. Throws `WriteError` for what the syntax cannot say, but leaves out doc
/// strings and metadata that it has no room for.
std::string print_syntax(const ::onnx::ModelProto& model, const SyntaxStyle& style);

}  // namespace graphlens::onnx
