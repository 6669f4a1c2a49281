#pragma once

#include <cstdint>

#include "frontends/protobuf/wire.h"

/// Field numbers of onnx.proto.
namespace graphlens::onnx {

using namespace proto;

namespace model_field {
constexpr std::uint32_t ir_version = 1, producer_name = 2, producer_version = 3, domain = 4,
                        model_version = 5, doc_string = 6, graph = 7, opset_import = 8, metadata_props = 14,
                        training_info = 20, functions = 25, configuration = 26;
}

namespace graph_field {
constexpr std::uint32_t node = 1, name = 2, initializer = 5, input = 11, output = 12, value_info = 13,
                        quantization_annotation = 14, sparse_initializer = 15;
}

namespace function_field {
constexpr std::uint32_t name = 1, input = 4, output = 5, attribute = 6, node = 7, opset_import = 9,
                        domain = 10, attribute_proto = 11, value_info = 12, overload = 13;
}

namespace node_field {
constexpr std::uint32_t input = 1, output = 2, name = 3, op_type = 4, attribute = 5, doc_string = 6,
                        domain = 7, overload = 8, metadata_props = 9;
}

namespace attribute_field {
constexpr std::uint32_t name = 1, f = 2, i = 3, s = 4, t = 5, g = 6, floats = 7, ints = 8, strings = 9,
                        tensors = 10, graphs = 11, tp = 14, type_protos = 15, type = 20, ref_attr_name = 21,
                        sparse_tensor = 22, sparse_tensors = 23;
}

namespace tensor_field {
constexpr std::uint32_t dims = 1, data_type = 2, float_data = 4, int32_data = 5, string_data = 6,
                        int64_data = 7, name = 8, raw_data = 9, double_data = 10, uint64_data = 11,
                        external_data = 13, data_location = 14;
}

namespace sparse_tensor_field {
constexpr std::uint32_t values = 1, indices = 2, dims = 3;
}

namespace value_info_field {
constexpr std::uint32_t name = 1, type = 2;
}

namespace type_field {
constexpr std::uint32_t tensor = 1, sequence = 4, map = 5, opaque = 7, sparse_tensor = 8, optional = 9;
}

/// The messages that are a pair: a key and its value, a domain and its version, a size or else a symbol,
/// a dtype and a shape, a map's key type and its value type, a tensor's name and its parameters.
namespace pair_field {
constexpr std::uint32_t first = 1, second = 2;
}

}  // namespace graphlens::onnx
