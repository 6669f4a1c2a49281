#pragma once

#include <algorithm>
#include <array>
#include <string_view>

/// An op's file form names its ports in attributes. The IR has that on the ports.
namespace graphlens::ge {

/// Names and numbers, in parallel lists.
struct ListPair {
  std::string_view keys;
  std::string_view values;
};

constexpr ListPair input_slots{"_input_name_key", "_input_name_value"};
constexpr ListPair older_input_slots{"_input_name_idx_key", "_input_name_idx_value"};
constexpr ListPair output_slots{"_output_name_key", "_output_name_value"};
constexpr ListPair input_kinds{"_ir_inputs_key", "_ir_inputs_value"};
constexpr ListPair output_kinds{"_ir_outputs_key", "_ir_outputs_value"};
constexpr std::string_view optional_inputs = "_opt_input";
/// For each input, its rank among the readers of its producer.
constexpr std::string_view reader_ranks = "_src_out_peer_index_for_ge_txt_load";

inline bool is_port_attribute(std::string_view name) {
  const auto has_it = [&](const ListPair& pair) { return pair.keys == name || pair.values == name; };
  return name == optional_inputs || name == reader_ranks ||
         std::ranges::any_of(
             std::array{input_slots, older_input_slots, output_slots, input_kinds, output_kinds}, has_it);
}

}  // namespace graphlens::ge
