#include "frontends/onnx/reader/model_reader.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "core/io/record_matcher.h"
#include "frontends/onnx/reader/external_data.h"
#include "frontends/onnx/reader/fields.h"
#include "frontends/onnx/reader/record_parser.h"
#include "frontends/protobuf/reading.h"
#include "frontends/protobuf/record_stream.h"

namespace graphlens::onnx {
namespace {

bool is_model_field(std::uint32_t tag) {
  using namespace model_field;
  constexpr std::array tags{varint_tag(ir_version),   bytes_tag(producer_name),  bytes_tag(producer_version),
                            bytes_tag(domain),        varint_tag(model_version), bytes_tag(doc_string),
                            bytes_tag(graph),         bytes_tag(opset_import),   bytes_tag(metadata_props),
                            bytes_tag(training_info), bytes_tag(functions),      bytes_tag(configuration)};
  return std::ranges::contains(tags, tag);
}

namespace kind {
constexpr MessageKind graph = 1, function = 2, node = 3, attribute = 4, tensor = 5, sparse_tensor = 6;
}

constexpr auto nestings = std::to_array<Nesting>({
    {kind::graph, graph_field::node, kind::node},
    {kind::graph, graph_field::initializer, kind::tensor},
    {kind::graph, graph_field::sparse_initializer, kind::sparse_tensor},
    {kind::function, function_field::node, kind::node},
    {kind::function, function_field::attribute_proto, kind::attribute},
    {kind::node, node_field::attribute, kind::attribute},
    {kind::attribute, attribute_field::t, kind::tensor},
    {kind::attribute, attribute_field::tensors, kind::tensor},
    {kind::attribute, attribute_field::g, kind::graph},
    {kind::attribute, attribute_field::graphs, kind::graph},
    {kind::attribute, attribute_field::sparse_tensor, kind::sparse_tensor},
    {kind::attribute, attribute_field::sparse_tensors, kind::sparse_tensor},
    {kind::sparse_tensor, sparse_tensor_field::values, kind::tensor},
    {kind::sparse_tensor, sparse_tensor_field::indices, kind::tensor},
});

constexpr std::array data_fields{tensor_field::raw_data,    tensor_field::float_data,
                                 tensor_field::int32_data,  tensor_field::int64_data,
                                 tensor_field::double_data, tensor_field::uint64_data};

constexpr auto graph_records = std::to_array<RecordField>({
    {graph_field::node, kind::node, field_set(node_field::input, node_field::output, node_field::name)},
    {graph_field::initializer, kind::tensor, field_set(tensor_field::name)},
    {graph_field::value_info, holds_no_tensor, field_set(value_info_field::name)},
    {graph_field::input, holds_no_tensor, field_set(value_info_field::name)},
    {graph_field::output, holds_no_tensor, field_set(value_info_field::name)},
    {graph_field::sparse_initializer, kind::sparse_tensor, 0},
});

class ModelReader {
 public:
  explicit ModelReader(const ReadRequest& request)
      : request_(request),
        previous_(worth_reusing(request.previous)),
        walker_(*request.source, {nestings, kind::tensor, data_fields}),
        data_files_(model_),
        parser_(model_, &data_files_) {}

  std::expected<BinaryModel, ReadError> read() {
    std::optional<ReadError> error;
    try {
      if (!read_model())
        error = {"the file is a protobuf message, but not an ONNX model: it holds no graph",
                 "A TensorFlow graph, or a single tensor of test data, looks like this."};
    } catch (...) {
      error = error_from_exception(request_.source->size(), "ONNX model", position_);
    }
    walker_.verify_unchanged();
    if (error) return std::unexpected(std::move(*error));
    return BinaryModel{std::move(model_), parser_.parsed_nodes()};
  }

 private:
  /// False if there is no graph.
  bool read_model() {
    std::vector<ByteRange> header;
    std::vector<ByteRange> graphs;
    std::vector<ByteRange> functions;
    for (ByteRange rest{0, request_.source->size()}; rest.size > 0;) {
      position_ = rest.offset;
      const FileField field = walker_.take_field(rest);
      if (field.tag == varint_tag(model_field::ir_version)) model_.ir_version = field.integer();
      if (field.tag == bytes_tag(model_field::graph)) {
        graphs.push_back(field.content);
      } else if (field.tag == bytes_tag(model_field::functions)) {
        functions.push_back(field.content);
      } else if (!header.empty() && header.back().offset + header.back().size == field.whole.offset) {
        header.back().size += field.whole.size;
      } else {
        header.push_back(field.whole);
      }
    }
    if (graphs.empty()) return false;

    start_model();
    read_header(header);
    read_main_graph(graphs);
    read_functions(functions);
    if (parser_.saw_external_data() || (previous_ != nullptr && !previous_->external_files.empty()))
      data_files_.record();
    if (previous_ == nullptr) model_.fresh_store_bytes = model_.store.bytes();
    return true;
  }

  void start_model() {
    // How an attribute is read depends on the IR version.
    if (previous_ != nullptr && previous_->ir_version != model_.ir_version) previous_ = nullptr;
    proto::start_model(model_, request_, previous_);
    if (previous_ == nullptr) return;
    model_.main.nodes.reserve(previous_->main.nodes.size());
    model_.main.initializers.reserve(previous_->main.initializers.size());
  }

  void read_header(const std::vector<ByteRange>& ranges) {
    std::string bytes;
    for (const ByteRange range : ranges) bytes += walker_.read(range);
    position_ = 0;
    model_.encoded = previous_ != nullptr && previous_->encoded == bytes ? previous_->encoded
                                                                         : model_.store.copy_text(bytes);
    for (const Field& field : Fields(model_.encoded)) {
      switch (field.tag) {
        case bytes_tag(model_field::producer_name):
          model_.producer = model_.store.intern(field.content);
          break;
        case bytes_tag(model_field::producer_version):
          model_.producer_version = model_.store.intern(field.content);
          break;
        case bytes_tag(model_field::opset_import):
          model_.opsets.push_back(parser_.parse_opset_import(field.content));
          break;
        default: break;
      }
    }
  }

  void read_main_graph(const std::vector<ByteRange>& ranges) {
    const Graph none;
    const Graph& before = previous_ != nullptr ? previous_->main : none;
    RecordMatcher<Node> nodes(before.nodes);
    RecordMatcher<Tensor> initializers(before.initializers);
    RecordMatcher<Declaration> inputs(before.inputs);
    RecordMatcher<Declaration> outputs(before.outputs);
    RecordMatcher<Declaration> declarations(before.declarations);
    Graph& graph = model_.main;
    std::string own_fields;
    // A record may then be stale though its bytes are the same; see `take_over_tensors`.
    const bool has_data_files = previous_ != nullptr && !previous_->external_files.empty();

    RecordStream stream(walker_, ranges, graph_records, request_, model_.store, previous_ == nullptr,
                        position_);
    while (const RecordStream::Item* item = stream.next()) {
      const auto read = [&]<class Record>(std::vector<const Record*>& list, RecordMatcher<Record>& matcher,
                                          const Record* (RecordParser::*parse)(std::string_view)) {
        const Record* same = matcher.take(item->bytes);
        parser_.expect_payloads(item->payloads);
        list.push_back(same != nullptr && take_over(*same, item->payloads) ? same
                                                                           : (parser_.*parse)(stream.keep()));
        if (!has_data_files) stream.take_unchanged(matcher, list);
      };
      switch (item->field.tag) {
        case bytes_tag(graph_field::node): read(graph.nodes, nodes, &RecordParser::parse_node); break;
        case bytes_tag(graph_field::initializer):
          read(graph.initializers, initializers, &RecordParser::parse_tensor);
          break;
        case bytes_tag(graph_field::sparse_initializer):
          read(graph.initializers, initializers, &RecordParser::parse_sparse_tensor);
          break;
        case bytes_tag(graph_field::input):
          read(graph.inputs, inputs, &RecordParser::parse_declaration);
          break;
        case bytes_tag(graph_field::output):
          read(graph.outputs, outputs, &RecordParser::parse_declaration);
          break;
        case bytes_tag(graph_field::value_info):
          read(graph.declarations, declarations, &RecordParser::parse_declaration);
          break;
        default:
          std::string_view whole = model_.store.copy_text(walker_.read(item->field.whole));
          parser_.add_graph_field(graph, take_field(whole), own_fields);
      }
    }
    graph.encoded = model_.store.copy_text(own_fields);
  }

  template <class Record>
  bool take_over(const Record& record, std::span<const ByteRange> ranges) {
    if constexpr (std::is_same_v<Record, Node>) {
      return take_over_tensors(record.attributes, ranges);
    } else if constexpr (std::is_same_v<Record, Declaration>) {
      return ranges.empty();
    } else {
      return take_over_tensors(record, ranges);
    }
  }

  /// False if an external tensor that is kept in memory now has other data, though its record is the same.
  template <class Record>
  bool take_over_tensors(const Record& record, std::span<const ByteRange> ranges) {
    bool is_current = true;
    if (!previous_->external_files.empty()) {
      for_each_tensor(record, [&](const Tensor& tensor) {
        if (tensor.external != nullptr) is_current &= data_files_.read_if_small(tensor) == tensor.bytes;
      });
    }
    return is_current && move_payloads(model_, record, ranges);
  }

  void read_functions(const std::vector<ByteRange>& ranges) {
    std::unordered_map<std::string_view, const Function*> before;
    if (previous_ != nullptr) {
      for (const Function& function : previous_->functions) before.emplace(function.whole_encoded, &function);
    }
    for (const ByteRange range : ranges) {
      position_ = range.offset;
      request_.task.throw_if_cancelled();
      const Skeleton& skeleton = walker_.read_skeleton(range, kind::function);
      if (const auto same = before.extract(skeleton.bytes);
          same && take_over_tensors(*same.mapped(), skeleton.payloads)) {
        model_.functions.push_back(*same.mapped());
        continue;
      }
      parser_.expect_payloads(skeleton.payloads);
      model_.functions.push_back(parser_.parse_function(model_.store.copy_text(skeleton.bytes)));
    }
  }

  const ReadRequest& request_;
  const Model* previous_;
  Model model_;
  FileWalker walker_;
  DataFiles data_files_;
  RecordParser parser_;
  /// Where the record being read starts.
  std::uint64_t position_ = 0;
};

}  // namespace

Recognition recognise_binary(std::string_view head) {
  bool starts_right = false;
  bool has_version = false;
  try {
    while (!head.empty()) {
      const FieldHead field = take_head(head);
      if (!is_model_field(field.tag)) break;
      starts_right = true;
      has_version |= field.tag == varint_tag(model_field::ir_version);
      if (field.tag == bytes_tag(model_field::graph) && has_version) return Recognition::yes;
      head.remove_prefix(std::min<std::uint64_t>(field.size, head.size()));
    }
  } catch (const Malformed&) {
    // The head may end in the middle of a field.
    return starts_right ? Recognition::maybe : Recognition::no;
  }
  return starts_right ? Recognition::maybe : Recognition::no;
}

std::expected<BinaryModel, ReadError> read_binary(const ReadRequest& request) {
  return ModelReader(request).read();
}

}  // namespace graphlens::onnx
