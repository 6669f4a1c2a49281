#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// A ge_onnx dump is a GE graph dressed as ONNX for viewers. These undo that, from wire format to wire
/// format.
namespace graphlens::ge {

constexpr std::string_view viewer_op_prefix = "ge:";
/// The type of a node that only holds a subgraph.
constexpr std::string_view subgraph_holder = "subgraph";

namespace viewer_field {
constexpr std::uint32_t graph = 7;
constexpr std::uint32_t node = 1, graph_name = 2, graph_input = 11, graph_output = 12, value_name = 1;
constexpr std::uint32_t input = 1, name = 3, op_type = 4, attribute = 5;
constexpr std::uint32_t attribute_name = 1, f = 2, i = 3, s = 4, g = 6, floats = 7, ints = 8, strings = 9,
                        type = 20;
}  // namespace viewer_field

/// The op for a node.
std::string op_of_viewer_node(std::string_view node);

/// A graph's own fields, without its ops.
std::string header_of_viewer_graph(std::string_view graph);

/// The model's own fields, without its graphs.
std::string header_of_viewer_model();

}  // namespace graphlens::ge
