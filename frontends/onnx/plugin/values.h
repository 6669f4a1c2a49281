#pragma once

#include <cstddef>
#include <string>

#include "frontends/onnx/text/lexer.h"

namespace onnx {
class AttributeProto;
class GraphProto;
class TensorProto;
class TypeProto;
}  // namespace onnx

/// The grammar of types, tensors and attributes. Each function throws `Mistake` and `Refusal`.
namespace graphlens::onnx::text {

/// An attribute may hold a graph, which is for the caller to parse.
class SubgraphParser {
 public:
  virtual ~SubgraphParser() = default;
  virtual void parse_subgraph(::onnx::GraphProto& graph) = 0;
};

void parse_type(Lexer& in, ::onnx::TypeProto& type, std::size_t depth = 0);

/// The values of a tensor whose type was written at `type_range`.
void parse_tensor(Lexer& in, const ::onnx::TypeProto& type, TextRange type_range,
                  ::onnx::TensorProto& tensor);

std::string parse_attribute_name(Lexer& in);
/// What follows the name: `= value` or `: type = value`.
void parse_attribute_value(Lexer& in, ::onnx::AttributeProto& attribute, SubgraphParser& subgraphs);

}  // namespace graphlens::onnx::text
