#include "frontends/ge/text/schemas.h"

#include <fmt/format.h>

#include "frontends/ge/dtypes.h"

namespace graphlens::ge {
namespace {

// Names are bytes: GE does not hold them to UTF-8.
constexpr std::string_view model_source = R"(
message Model {
  bytes name = 1; uint32 version = 2; bytes custom_version = 3; repeated Graph graph = 7;
  repeated Entry attr = 11; Groups attr_groups = 12;
}
message Graph {
  bytes name = 1; repeated bytes input = 4; repeated bytes output = 5; repeated Op op = 6;
  repeated Entry attr = 11; Groups attr_groups = 12;
}
message Op {
  bytes name = 1; bytes type = 2; repeated bytes input = 5; repeated Entry attr = 10; Groups attr_groups = 11;
  bool has_out_attr = 20; int64 id = 21; int64 stream_id = 22; repeated bytes input_name = 23;
  repeated bytes src_name = 24; repeated int64 src_index = 25;
  repeated bytes dst_name = 26; repeated int64 dst_index = 27;
  repeated int64 input_i = 28; repeated int64 output_i = 29;
  repeated int64 workspace = 30; repeated int64 workspace_bytes = 31; repeated bool is_input_const = 32;
  repeated Descriptor input_desc = 33; repeated Descriptor output_desc = 34; repeated bytes subgraph_name = 35;
}
message Descriptor {
  bytes name = 1; DataType dtype = 2; Shape shape = 3; bytes layout = 4; repeated Entry attr = 5;
  Groups attr_groups = 6; bool has_out_attr = 9; int64 size = 10; int64 weight_size = 11; bool reuse_input = 12;
  bool output_tensor = 13; bytes device_type = 14; bool input_tensor = 15; int64 real_dim_cnt = 16;
  int64 reuse_input_index = 17; int64 data_offset = 18; int64 cmps_size = 19; bytes cmps_tab = 20;
  int64 cmps_tab_offset = 21;
}
message Shape { repeated int64 dim = 1; }
message Tensor { Descriptor desc = 1; bytes data = 2; }

message Entry { bytes key = 1; Value value = 2; }
message Named { bytes name = 1; repeated Entry attr = 2; }
message Value {
  oneof value {
    List list = 1; bytes s = 2; int64 i = 3; float f = 4; bool b = 5; bytes bt = 7; Named func = 10;
    Descriptor td = 11; Tensor t = 12; Graph g = 13; IntegerLists list_list_int = 14; int64 dt = 15;
    RealLists list_list_float = 16; bytes expression = 17;
  }
}
message List {
  repeated bytes s = 2; repeated int64 i = 3; repeated float f = 4; repeated bool b = 5; repeated bytes bt = 7;
  repeated Descriptor td = 8; repeated Tensor t = 9; repeated Graph g = 10; repeated Named na = 11;
  repeated int64 dt = 12; ListType val_type = 20;
}
enum ListType {
  VT_LIST_NONE = 0; VT_LIST_STRING = 1; VT_LIST_INT = 2; VT_LIST_FLOAT = 3; VT_LIST_BOOL = 4; VT_LIST_BYTES = 5;
  VT_LIST_TENSOR_DESC = 6; VT_LIST_TENSOR = 7; VT_LIST_GRAPH = 8; VT_LIST_NAMED_ATTRS = 9; VT_LIST_DATA_TYPE = 10;
}
message IntegerLists { message Row { repeated int64 list_i = 1; } repeated Row list_list_i = 1; }
message RealLists { message Row { repeated float list_f = 1; } repeated Row list_list_f = 1; }

// Symbolic shapes, which are only carried along.
message Groups {
  message Scalar { oneof value { bytes s = 1; int64 i = 2; float f = 3; bool b = 4; bytes bt = 5; } }
  message Pair { bytes key = 1; Scalar value = 2; }
  message Others { repeated Pair attr = 1; }
  message OfTensor { repeated bytes origin_symbol_shape = 1; repeated bytes symbolic_value = 2; }
  message Group { OfTensor tensor_attr_group = 3; Symbols shape_env_attr_group = 4; }
  Others other_group_def = 1; repeated Group attr_group_def = 2;
}
message Symbols {
  message Size { bytes key = 1; int64 value = 2; }
  message Names { message Of { repeated bytes symbols = 1; } int64 key = 1; Of value = 2; }
  message Source { message Of { int32 input_data_idx = 1; int64 dim_idx = 2; } bytes key = 1; Of value = 2; }
  message Replacement { message Of { bytes replace_expr = 1; int32 rank = 2; } bytes key = 1; Of value = 2; }
  message Check { bytes expr = 1; bytes file = 2; int64 line = 3; bytes dfx = 4; }
  message Setting { bool specialize_zero_one = 1; int32 dynamic_mode = 2; }
  repeated Size symbol_to_value = 1; repeated Names value_to_symbol = 2; repeated Source symbol_to_source = 3;
  repeated Replacement replacements = 4; repeated Check symbol_check_infos = 5;
  repeated Check symbol_assert_infos = 6; Setting shape_setting = 7; uint64 unique_sym_id = 8;
}
)";

constexpr std::string_view viewer_source = R"(
syntax = "proto3";
message Model {
  message Opset { bytes domain = 1; int64 version = 2; }
  message Property { bytes key = 1; bytes value = 2; }
  int64 ir_version = 1; bytes producer_name = 2; bytes producer_version = 3; bytes domain = 4;
  int64 model_version = 5; bytes doc_string = 6; Graph graph = 7; repeated Opset opset_import = 8;
  repeated Property metadata_props = 14;
}
message Graph {
  repeated Node node = 1; bytes name = 2; bytes doc_string = 10;
  repeated Value input = 11; repeated Value output = 12; repeated Value value_info = 13;
}
message Node {
  repeated bytes input = 1; repeated bytes output = 2; bytes name = 3; bytes op_type = 4;
  repeated Attribute attribute = 5; bytes doc_string = 6; bytes domain = 7;
}
message Attribute {
  enum Type { UNDEFINED = 0; FLOAT = 1; INT = 2; STRING = 3; GRAPH = 5; FLOATS = 6; INTS = 7; STRINGS = 8; }
  bytes name = 1; float f = 2; int64 i = 3; bytes s = 4; Graph g = 6; repeated float floats = 7;
  repeated int64 ints = 8; repeated bytes strings = 9; bytes doc_string = 13; Type type = 20;
}
message Value {
  message Dim { int64 dim_value = 1; bytes dim_param = 2; }
  message Shape { repeated Dim dim = 1; }
  message Tensor { int32 elem_type = 1; Shape shape = 2; }
  message Type { Tensor tensor_type = 1; }
  bytes name = 1; Type type = 2; bytes doc_string = 3;
}
)";

std::string dtype_enumeration() {
  std::string values = "DT_UNDEFINED = 0;";
  for (std::int64_t number = 1; dtype_of_wire(number) != DType::unknown; ++number)
    values += fmt::format(" {} = {};", spelling_of(dtype_of_wire(number)), number);
  return fmt::format("enum DataType {{ {} }}", values);
}

}  // namespace

const proto::MessageType& model_message() {
  static const proto::MessageType& type = proto::message_type(
      fmt::format(R"(syntax = "proto3"; {} {})", dtype_enumeration(), model_source), "Model");
  return type;
}

const proto::MessageType& viewer_model_message() { return proto::message_type(viewer_source, "Model"); }

}  // namespace graphlens::ge
