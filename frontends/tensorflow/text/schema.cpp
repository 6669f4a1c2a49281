#include "frontends/tensorflow/text/schema.h"

#include <fmt/format.h>

#include <array>
#include <string>

namespace graphlens::tensorflow {
namespace {

/// In the order of their numbers, from 1.
constexpr auto dtype_words = std::to_array<std::string_view>({"FLOAT",
                                                              "DOUBLE",
                                                              "INT32",
                                                              "UINT8",
                                                              "INT16",
                                                              "INT8",
                                                              "STRING",
                                                              "COMPLEX64",
                                                              "INT64",
                                                              "BOOL",
                                                              "QINT8",
                                                              "QUINT8",
                                                              "QINT32",
                                                              "BFLOAT16",
                                                              "QINT16",
                                                              "QUINT16",
                                                              "UINT16",
                                                              "COMPLEX128",
                                                              "HALF",
                                                              "RESOURCE",
                                                              "VARIANT",
                                                              "UINT32",
                                                              "UINT64",
                                                              "FLOAT8_E5M2",
                                                              "FLOAT8_E4M3FN",
                                                              "FLOAT8_E4M3FNUZ",
                                                              "FLOAT8_E4M3B11FNUZ",
                                                              "FLOAT8_E5M2FNUZ",
                                                              "INT4",
                                                              "UINT4",
                                                              "INT2",
                                                              "UINT2",
                                                              "FLOAT4_E2M1FN"});

constexpr std::string_view graph_messages = R"(
syntax = "proto3";
package tensorflow;
import "google/protobuf/any.proto";

message GraphDef {
  repeated NodeDef node = 1; FunctionDefLibrary library = 2; int32 version = 3; VersionDef versions = 4;
  GraphDebugInfo debug_info = 5;
}
message VersionDef { int32 producer = 1; int32 min_consumer = 2; repeated int32 bad_consumers = 3; }
message NodeDef {
  message DebugInfo { repeated string original_node_names = 1; repeated string original_func_names = 2; }
  string name = 1; string op = 2; repeated string input = 3; string device = 4; repeated AttrEntry attr = 5;
  DebugInfo experimental_debug_info = 6; FullTypeDef experimental_type = 7;
}
message AttrEntry { string key = 1; AttrValue value = 2; }
message StringEntry { string key = 1; string value = 2; }
message AttrValue {
  message ListValue {
    repeated bytes s = 2; repeated int64 i = 3; repeated float f = 4; repeated bool b = 5;
    repeated DataType type = 6; repeated TensorShapeProto shape = 7; repeated TensorProto tensor = 8;
    repeated NameAttrList func = 9;
  }
  oneof value {
    ListValue list = 1; bytes s = 2; int64 i = 3; float f = 4; bool b = 5; DataType type = 6;
    TensorShapeProto shape = 7; TensorProto tensor = 8; string placeholder = 9; NameAttrList func = 10;
  }
}
message NameAttrList { string name = 1; repeated AttrEntry attr = 2; }
message TensorShapeProto {
  message Dim { int64 size = 1; string name = 2; }
  repeated Dim dim = 2; bool unknown_rank = 3;
}
message TensorProto {
  message Variant { string type_name = 1; bytes metadata = 2; repeated TensorProto tensors = 3; }
  message ResourceHandle {
    string device = 1; string container = 2; string name = 3; uint64 hash_code = 4; string maybe_type_name = 5;
    repeated DtypeAndShape dtypes_and_shapes = 6;
  }
  DataType dtype = 1; TensorShapeProto tensor_shape = 2; int32 version_number = 3; bytes tensor_content = 4;
  repeated float float_val = 5; repeated double double_val = 6; repeated int32 int_val = 7;
  repeated bytes string_val = 8; repeated float scomplex_val = 9; repeated int64 int64_val = 10;
  repeated bool bool_val = 11; repeated double dcomplex_val = 12; repeated int32 half_val = 13;
  repeated ResourceHandle resource_handle_val = 14; repeated Variant variant_val = 15;
  repeated uint32 uint32_val = 16; repeated uint64 uint64_val = 17; bytes float8_val = 18;
}
message DtypeAndShape { DataType dtype = 1; TensorShapeProto shape = 2; }
message FullTypeDef {
  enum Id {
    TFT_UNSET = 0; TFT_VAR = 1; TFT_ANY = 2; TFT_PRODUCT = 3; TFT_NAMED = 4; TFT_FOR_EACH = 20;
    TFT_CALLABLE = 100; TFT_BOOL = 200; TFT_UINT8 = 201; TFT_UINT16 = 202; TFT_UINT32 = 203; TFT_UINT64 = 204;
    TFT_INT8 = 205; TFT_INT16 = 206; TFT_INT32 = 207; TFT_INT64 = 208; TFT_HALF = 209; TFT_FLOAT = 210;
    TFT_DOUBLE = 211; TFT_COMPLEX64 = 212; TFT_COMPLEX128 = 213; TFT_STRING = 214; TFT_BFLOAT16 = 215;
    TFT_TENSOR = 1000; TFT_ARRAY = 1001; TFT_OPTIONAL = 1002; TFT_LITERAL = 1003; TFT_ENCODED = 1004;
    TFT_SHAPE_TENSOR = 1005; TFT_DATASET = 10102; TFT_RAGGED = 10103; TFT_ITERATOR = 10104;
    TFT_MUTEX_LOCK = 10202; TFT_LEGACY_VARIANT = 10203;
  }
  Id type_id = 1; repeated FullTypeDef args = 2; oneof attr { string s = 3; int64 i = 4; }
}
message FunctionDefLibrary {
  message Gradient { string function_name = 1; string gradient_func = 2; }
  message RegisteredGradient { string gradient_func = 1; string registered_op_type = 2; }
  repeated FunctionDef function = 1; repeated Gradient gradient = 2;
  repeated RegisteredGradient registered_gradients = 3;
}
message FunctionDef {
  message ArgAttrs { repeated AttrEntry attr = 1; }
  message ArgEntry { optional uint32 key = 1; ArgAttrs value = 2; }
  message IdEntry { optional uint32 key = 1; optional uint32 value = 2; }
  OpDef signature = 1; repeated NodeDef node_def = 3; repeated StringEntry ret = 4; repeated AttrEntry attr = 5;
  repeated StringEntry control_ret = 6; repeated ArgEntry arg_attr = 7;
  repeated IdEntry resource_arg_unique_id = 8;
}
message OpDef {
  message ArgDef {
    string name = 1; string description = 2; DataType type = 3; string type_attr = 4; string number_attr = 5;
    string type_list_attr = 6; repeated DtypeAndShape handle_data = 7; bool is_ref = 16;
    FullTypeDef experimental_full_type = 17;
  }
  message AttrDef {
    string name = 1; string type = 2; AttrValue default_value = 3; string description = 4; bool has_minimum = 5;
    int64 minimum = 6; AttrValue allowed_values = 7;
  }
  message Deprecation { int32 version = 1; string explanation = 2; }
  string name = 1; repeated ArgDef input_arg = 2; repeated ArgDef output_arg = 3; repeated AttrDef attr = 4;
  string summary = 5; string description = 6; Deprecation deprecation = 8; bool is_aggregate = 16;
  bool is_stateful = 17; bool is_commutative = 18; bool allows_uninitialized_input = 19;
  repeated string control_output = 20; bool is_distributed_communication = 21;
}
message GraphDebugInfo {
  message Frame {
    optional int32 file_index = 1; optional int32 line = 2; optional int32 col = 3; optional string func = 4;
    optional string code = 5;
  }
  message Trace { repeated Frame file_line_cols = 1; repeated fixed64 frame_id = 2; }
  message TraceByName { string key = 1; Trace value = 2; }
  message FrameById { fixed64 key = 1; Frame value = 2; }
  message IdByName { string key = 1; fixed64 value = 2; }
  message TraceById { fixed64 key = 1; Trace value = 2; }
  repeated string files = 1; repeated TraceByName traces = 2; repeated FrameById frames_by_id = 4;
  repeated IdByName name_to_trace_id = 5; repeated TraceById traces_by_id = 6;
}
)";

constexpr std::string_view meta_graph_messages = R"(
message SavedModel { int64 saved_model_schema_version = 1; repeated MetaGraphDef meta_graphs = 2; }
message MetaGraphDef {
  message OpList { repeated OpDef op = 1; }
  message MetaInfoDef {
    string meta_graph_version = 1; OpList stripped_op_list = 2; google.protobuf.Any any_info = 3;
    repeated string tags = 4; string tensorflow_version = 5; string tensorflow_git_version = 6;
    bool stripped_default_attrs = 7; repeated StringEntry function_aliases = 8;
  }
  message CollectionEntry { string key = 1; CollectionDef value = 2; }
  message SignatureEntry { string key = 1; SignatureDef value = 2; }
  MetaInfoDef meta_info_def = 1; GraphDef graph_def = 2; SaverDef saver_def = 3;
  repeated CollectionEntry collection_def = 4; repeated SignatureEntry signature_def = 5;
  repeated AssetFileDef asset_file_def = 6; SavedObjectGraph object_graph_def = 7;
}
message SaverDef {
  enum Version { LEGACY = 0; V1 = 1; V2 = 2; }
  string filename_tensor_name = 1; string save_tensor_name = 2; string restore_op_name = 3;
  int32 max_to_keep = 4; bool sharded = 5; float keep_checkpoint_every_n_hours = 6; Version version = 7;
}
message CollectionDef {
  message Nodes { repeated string value = 1; }
  message Bytes { repeated bytes value = 1; }
  message Integers { repeated int64 value = 1; }
  message Floats { repeated float value = 1; }
  message Messages { repeated google.protobuf.Any value = 1; }
  oneof kind {
    Nodes node_list = 1; Bytes bytes_list = 2; Integers int64_list = 3; Floats float_list = 4;
    Messages any_list = 5;
  }
}
message SignatureDef {
  message TensorEntry { string key = 1; TensorInfo value = 2; }
  message DefaultEntry { string key = 1; TensorProto value = 2; }
  repeated TensorEntry inputs = 1; repeated TensorEntry outputs = 2; string method_name = 3;
  repeated DefaultEntry defaults = 4;
}
message TensorInfo {
  message Sparse {
    string values_tensor_name = 1; string indices_tensor_name = 2; string dense_shape_tensor_name = 3;
  }
  message Composite { TypeSpec type_spec = 1; repeated TensorInfo components = 2; }
  oneof encoding { string name = 1; Sparse coo_sparse = 4; Composite composite_tensor = 5; }
  DataType dtype = 2; TensorShapeProto tensor_shape = 3;
}
message AssetFileDef { TensorInfo tensor_info = 1; string filename = 2; }
)";

/// Nothing here is looked into, but a text cannot be read or written without the names.
constexpr std::string_view object_graph_messages = R"(
message SavedObjectGraph {
  message Function {
    repeated int32 bound_inputs = 2; StructuredValue canonicalized_input_signature = 3;
    StructuredValue output_signature = 4;
  }
  message FunctionEntry { string key = 1; Function value = 2; }
  repeated SavedObject nodes = 1; repeated FunctionEntry concrete_functions = 2;
}
message SavedObject {
  message Reference { int32 node_id = 1; string local_name = 2; }
  message Slot { int32 original_variable_node_id = 1; string slot_name = 2; int32 slot_variable_node_id = 3; }
  message UserObject { string identifier = 1; VersionDef version = 2; string metadata = 3; }
  message Asset { int32 asset_file_def_index = 1; }
  message Function { repeated string concrete_functions = 1; FunctionSpec function_spec = 2; }
  message BareFunction {
    string concrete_function_name = 1; repeated string argument_keywords = 2;
    int64 allowed_positional_arguments = 3; FunctionSpec function_spec = 4;
  }
  message Constant { string operation = 1; }
  message Resource { string device = 1; }
  message Captured { string name = 1; string concrete_function = 2; }
  message Saveable { int32 save_function = 2; int32 restore_function = 3; }
  message SaveableEntry { string key = 1; Saveable value = 2; }
  repeated Reference children = 1; repeated Slot slot_variables = 3;
  oneof kind {
    UserObject user_object = 4; Asset asset = 5; Function function = 6; SavedVariable variable = 7;
    BareFunction bare_concrete_function = 8; Constant constant = 9; Resource resource = 10;
    Captured captured_tensor = 12;
  }
  repeated SaveableEntry saveable_objects = 11; string registered_name = 13;
  google.protobuf.Any serialized_user_proto = 14; repeated Reference dependencies = 15;
  string registered_saver = 16;
}
message SavedVariable {
  enum Synchronization {
    VARIABLE_SYNCHRONIZATION_AUTO = 0; VARIABLE_SYNCHRONIZATION_NONE = 1; VARIABLE_SYNCHRONIZATION_ON_WRITE = 2;
    VARIABLE_SYNCHRONIZATION_ON_READ = 3;
  }
  enum Aggregation {
    VARIABLE_AGGREGATION_NONE = 0; VARIABLE_AGGREGATION_SUM = 1; VARIABLE_AGGREGATION_MEAN = 2;
    VARIABLE_AGGREGATION_ONLY_FIRST_REPLICA = 3;
  }
  DataType dtype = 1; TensorShapeProto shape = 2; bool trainable = 3; Synchronization synchronization = 4;
  Aggregation aggregation = 5; string name = 6; string device = 7;
  repeated SavedVariable experimental_distributed_variable_components = 8;
}
message FunctionSpec {
  enum JitCompile { DEFAULT = 0; ON = 1; OFF = 2; }
  StructuredValue fullargspec = 1; bool is_method = 2; StructuredValue input_signature = 5;
  JitCompile jit_compile = 6;
}
message StructuredValue {
  message None {}
  message TensorSpec {
    string name = 1; TensorShapeProto shape = 2; DataType dtype = 3; TensorProto minimum = 4;
    TensorProto maximum = 5;
  }
  message Values { repeated StructuredValue values = 1; }
  message Pair { string key = 1; StructuredValue value = 2; }
  message Dict { repeated Pair fields = 1; }
  message NamedTuple { string name = 1; repeated Pair values = 2; }
  oneof kind {
    None none_value = 1; double float64_value = 11; sint64 int64_value = 12; string string_value = 13;
    bool bool_value = 14; TensorShapeProto tensor_shape_value = 31; DataType tensor_dtype_value = 32;
    TensorSpec tensor_spec_value = 33; TypeSpec type_spec_value = 34; TensorSpec bounded_tensor_spec_value = 35;
    Values list_value = 51; Values tuple_value = 52; Dict dict_value = 53; NamedTuple named_tuple_value = 54;
    TensorProto tensor_value = 55; TensorProto numpy_value = 56;
  }
}
message TypeSpec {
  enum Class {
    UNKNOWN = 0; SPARSE_TENSOR_SPEC = 1; INDEXED_SLICES_SPEC = 2; RAGGED_TENSOR_SPEC = 3; TENSOR_ARRAY_SPEC = 4;
    DATA_DATASET_SPEC = 5; DATA_ITERATOR_SPEC = 6; OPTIONAL_SPEC = 7; PER_REPLICA_SPEC = 8; VARIABLE_SPEC = 9;
    ROW_PARTITION_SPEC = 10; REGISTERED_TYPE_SPEC = 12; EXTENSION_TYPE_SPEC = 13;
  }
  Class type_spec_class = 1; StructuredValue type_state = 2; string type_spec_class_name = 3;
  int32 num_flat_components = 4;
}
)";

std::string schema_source() {
  std::string dtypes;
  int number = 0;
  for (const std::string_view word : dtype_words) {
    ++number;
    dtypes += fmt::format("DT_{0} = {1}; DT_{0}_REF = {2}; ", word, number, number + 100);
  }
  return fmt::format("{}{}{}enum DataType {{ DT_INVALID = 0; {}}}", graph_messages, meta_graph_messages,
                     object_graph_messages, dtypes);
}

}  // namespace

const proto::MessageType& message_type_of(Container container) {
  const std::string source = schema_source();
  switch (container) {
    case Container::graph_def: return proto::message_type(source, "tensorflow.GraphDef");
    case Container::meta_graph: return proto::message_type(source, "tensorflow.MetaGraphDef");
    case Container::saved_model: break;
  }
  return proto::message_type(source, "tensorflow.SavedModel");
}

}  // namespace graphlens::tensorflow
