#pragma once

#include <cstdint>
#include <string_view>

#include "frontends/protobuf/lookup.h"

/// Field numbers of TensorFlow's messages. text/schema.cpp has all of them, with their names.
namespace graphlens::tensorflow {

using proto::all_in;
using proto::bytes_in;
using proto::bytes_tag;
using proto::Field;
using proto::Fields;
using proto::integer_in;
using proto::take_field;
using proto::varint_tag;

namespace saved_model_field {
constexpr std::uint32_t schema_version = 1, meta_graphs = 2;
}

namespace meta_graph_field {
constexpr std::uint32_t meta_info = 1, graph = 2, saver = 3, collection = 4, signature = 5, asset = 6,
                        object_graph = 7;
}

namespace meta_info_field {
constexpr std::uint32_t op_list = 2, tags = 4, tensorflow_version = 5;
}

namespace signature_field {
constexpr std::uint32_t inputs = 1, outputs = 2, method = 3;
}

namespace tensor_info_field {
constexpr std::uint32_t name = 1, dtype = 2, shape = 3, sparse = 4, composite = 5;
}

namespace graph_field {
constexpr std::uint32_t node = 1, library = 2, version = 3, versions = 4;
}

namespace versions_field {
constexpr std::uint32_t producer = 1;
}

namespace library_field {
constexpr std::uint32_t function = 1, gradient = 2, registered_gradient = 3;
}

/// Of a GradientDef, and the function of a RegisteredGradient.
namespace gradient_field {
constexpr std::uint32_t function = 1, gradient = 2, registered = 1;
}

namespace function_field {
constexpr std::uint32_t signature = 1, node = 3, ret = 4, attr = 5, control_ret = 6, arg_attr = 7;
}

namespace arg_attrs_field {
constexpr std::uint32_t attr = 1;
}

namespace op_def_field {
constexpr std::uint32_t name = 1, input = 2, output = 3, attr = 4;
}

namespace arg_def_field {
constexpr std::uint32_t name = 1, type = 3, number_attr = 5, type_list_attr = 6;
}

namespace attr_def_field {
constexpr std::uint32_t name = 1, default_value = 3;
}

namespace node_field {
constexpr std::uint32_t name = 1, op = 2, input = 3, device = 4, attr = 5;
}

/// Of an AttrValue, and but for `func` also of the list in one.
namespace attr_field {
constexpr std::uint32_t list = 1, s = 2, i = 3, f = 4, b = 5, type = 6, shape = 7, tensor = 8,
                        placeholder = 9, func = 10, func_in_list = 9;
}

namespace shape_field {
constexpr std::uint32_t dim = 2, unknown_rank = 3, size_of_dim = 1;
}

namespace tensor_field {
constexpr std::uint32_t dtype = 1, shape = 2, content = 4, float_val = 5, double_val = 6, int_val = 7,
                        string_val = 8, scomplex_val = 9, int64_val = 10, bool_val = 11, dcomplex_val = 12,
                        half_val = 13, uint32_val = 16, uint64_val = 17, float8_val = 18;
}

/// A map's entry; and a function's name with its attributes.
namespace entry_field {
constexpr std::uint32_t key = 1, value = 2;
}

/// Of an ArgDef.
inline bool is_list_port(std::string_view port) {
  return !bytes_in(port, arg_def_field::number_attr).empty() ||
         !bytes_in(port, arg_def_field::type_list_attr).empty();
}

// Attributes that the IR holds elsewhere.
constexpr std::string_view output_shapes_attribute = "_output_shapes";
constexpr std::string_view domain_attribute = "_domain";

}  // namespace graphlens::tensorflow
