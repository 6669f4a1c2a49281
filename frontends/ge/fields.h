#pragma once

#include <cstdint>

/// The field numbers of GE's messages. text/schemas.cpp has all of them, with their names in text.
namespace graphlens::ge {

namespace model_field {
constexpr std::uint32_t name = 1, version = 2, custom_version = 3, graph = 7, attr = 11;
}
namespace graph_field {
constexpr std::uint32_t name = 1, input = 4, output = 5, op = 6, attr = 11;
}
namespace op_field {
constexpr std::uint32_t name = 1, type = 2, input = 5, attr = 10, has_out_attr = 20, id = 21, stream_id = 22,
                        input_name = 23, src_name = 24, src_index = 25, dst_name = 26, dst_index = 27,
                        input_i = 28, output_i = 29, workspace = 30, workspace_bytes = 31,
                        is_input_const = 32, input_desc = 33, output_desc = 34, subgraph_name = 35;
}
namespace desc_field {
constexpr std::uint32_t name = 1, dtype = 2, shape = 3, layout = 4, attr = 5, size = 10, weight_size = 11,
                        reuse_input = 12, output_tensor = 13, device_type = 14, input_tensor = 15,
                        real_dim_cnt = 16, data_offset = 18, cmps_size = 19, cmps_tab = 20,
                        cmps_tab_offset = 21;
}
namespace tensor_field {
constexpr std::uint32_t desc = 1, data = 2;
}
/// Of an entry of a map of attributes.
namespace entry_field {
constexpr std::uint32_t key = 1, value = 2;
}
namespace group_field {
constexpr std::uint32_t name = 1, attr = 2;
}
/// Of an attribute's value. A list has the same numbers for strings, integers, floats, flags and bytes.
namespace value_field {
constexpr std::uint32_t list = 1, s = 2, i = 3, f = 4, b = 5, bt = 7, func = 10, td = 11, t = 12, g = 13,
                        list_list_int = 14, dt = 15, list_list_float = 16, expression = 17;
}
namespace list_field {
constexpr std::uint32_t td = 8, t = 9, g = 10, na = 11, dt = 12, val_type = 20;
}
/// The one field of a shape, of a list of lists, and of a list within that.
constexpr std::uint32_t item_field = 1;

/// Dimensions that are no sizes.
constexpr std::int64_t unknown_size = -1, unknown_rank = -2, dummy_shape = -3;

}  // namespace graphlens::ge
