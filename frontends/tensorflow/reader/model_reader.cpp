#include "frontends/tensorflow/reader/model_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "core/io/record_matcher.h"
#include "core/ir/port_name.h"
#include "frontends/protobuf/reading.h"
#include "frontends/protobuf/record_stream.h"
#include "frontends/tensorflow/reader/meta_graph.h"
#include "frontends/tensorflow/reader/parse_function.h"

namespace graphlens::tensorflow {
namespace {

namespace message_kind {
constexpr proto::MessageKind function = 1, node = 2, entry = 3, attribute = 4, list = 5, tensor = 6;
}

constexpr auto tensor_nestings = std::to_array<proto::Nesting>({
    {message_kind::function, function_field::node, message_kind::node},
    {message_kind::node, node_field::attr, message_kind::entry},
    {message_kind::entry, entry_field::value, message_kind::attribute},
    {message_kind::attribute, attr_field::tensor, message_kind::tensor},
    {message_kind::attribute, attr_field::list, message_kind::list},
    {message_kind::list, attr_field::tensor, message_kind::tensor},
});

constexpr std::array number_fields{
    tensor_field::content,    tensor_field::float_val,    tensor_field::double_val,
    tensor_field::int_val,    tensor_field::scomplex_val, tensor_field::int64_val,
    tensor_field::bool_val,   tensor_field::dcomplex_val, tensor_field::half_val,
    tensor_field::uint32_val, tensor_field::uint64_val,   tensor_field::float8_val};

constexpr std::array graph_records{proto::RecordField{graph_field::node, message_kind::node,
                                                      proto::field_set(node_field::name, node_field::input)}};

std::string_view signature_of(std::string_view function) {
  return bytes_in(function, function_field::signature);
}

class ModelReader {
 public:
  ModelReader(const ReadRequest& request, Container container)
      : request_(request),
        previous_(proto::worth_reusing(request.previous)),
        walker_(*request.source, {tensor_nestings, message_kind::tensor, number_fields}),
        parser_(model_),
        wrapping_{.container = container} {}

  std::expected<BinaryModel, ReadError> read() {
    std::optional<ReadError> error;
    try {
      if (!read_model()) error = {fmt::format("the {} holds no graph", name_of(wrapping_.container))};
    } catch (...) {
      error = proto::error_from_exception(
          request_.source->size(), fmt::format("TensorFlow {}", name_of(wrapping_.container)), position_);
    }
    walker_.verify_unchanged();
    if (error) return std::unexpected(std::move(*error));
    return BinaryModel{std::move(model_), parsed_nodes_};
  }

 private:
  /// A node whose op does not tell how many outputs it has.
  struct Uncounted {
    std::size_t position = 0;
    /// The same node in the revision before, or null.
    const Node* before = nullptr;
    OpenNode open;
  };

  struct FunctionRecord {
    std::uint64_t position = 0;
    std::string_view bytes;
    std::vector<ByteRange> payloads;
    /// The same function in the revision before, or null.
    const Function* before = nullptr;
  };

  /// False if there is no graph.
  bool read_model() {
    start_model();
    const std::vector<ByteRange> graphs = unwrap();
    if (graphs.empty()) return false;
    parse_meta_graph(model_, parser_);
    read_graph(graphs);
    read_functions();
    count_outputs();
    position_ = 0;
    note_gradients();
    model_.main.kept_nodes = nodes_referred_to(model_);
    wrapping_.references = model_.signatures.size() + model_.main.kept_nodes.size();
    model_.frontend_data = std::make_shared<const Wrapping>(wrapping_);
    if (previous_ == nullptr) model_.fresh_store_bytes = model_.store.bytes();
    return true;
  }

  void start_model() {
    proto::start_model(model_, request_, previous_);
    model_.container = name_of(wrapping_.container);
    if (previous_ != nullptr) model_.main.nodes.reserve(previous_->main.nodes.size());
  }

  proto::FileField next_field(ByteRange& rest) {
    position_ = rest.offset;
    return walker_.take_field(rest);
  }

  std::string_view keep(std::string_view bytes, std::string_view kept_before) {
    return bytes == kept_before ? kept_before : model_.store.copy_text(bytes);
  }

  /// Where the GraphDef lies. Protobuf merges a message that is given in several parts.
  std::vector<ByteRange> unwrap() {
    ByteRange rest{0, request_.source->size()};
    if (wrapping_.container == Container::graph_def) return {rest};
    if (wrapping_.container == Container::saved_model) rest = first_meta_graph(rest);
    std::vector<ByteRange> graphs;
    std::string own_fields;
    while (rest.size > 0) {
      const proto::FileField field = next_field(rest);
      if (field.tag == bytes_tag(meta_graph_field::graph)) {
        graphs.push_back(field.content);
      } else {
        own_fields += walker_.read(field.whole);
      }
    }
    model_.encoded = keep(own_fields, previous_ != nullptr ? previous_->encoded : "");
    position_ = 0;
    return graphs;
  }

  ByteRange first_meta_graph(ByteRange rest) {
    ByteRange first;
    std::size_t count = 0;
    while (rest.size > 0) {
      const proto::FileField field = next_field(rest);
      if (field.tag != bytes_tag(saved_model_field::meta_graphs) || ++count > 1) continue;
      first = field.content;
      wrapping_.before = {0, field.whole.offset};
      wrapping_.after = rest;
    }
    if (count > 1) {
      model_.unread_graphs = count - 1;
      model_.properties.push_back(
          {"meta graphs", model_.store.copy_text(fmt::format("{}, of which only the first is read", count))});
    }
    return first;
  }

  void read_graph(const std::vector<ByteRange>& ranges) {
    RecordMatcher<Node> before(previous_ != nullptr ? previous_->main.nodes : std::span<const Node* const>());
    std::string own_fields;
    proto::RecordStream stream(walker_, ranges, graph_records, request_, model_.store, previous_ == nullptr,
                               position_);
    while (const auto* item = stream.next()) {
      const proto::FileField& field = item->field;
      if (field.tag == bytes_tag(graph_field::node)) {
        read_node(stream, *item, before);
      } else if (field.tag == bytes_tag(graph_field::library)) {
        find_functions(field.content, own_fields);
      } else {
        own_fields += walker_.read(field.whole);
      }
    }
    model_.main.encoded = keep(own_fields, previous_ != nullptr ? previous_->main.encoded : "");
    const std::string_view versions = bytes_in(model_.main.encoded, graph_field::versions);
    model_.opsets.push_back({.version = integer_in(versions, versions_field::producer)});
  }

  void read_node(proto::RecordStream& stream, const proto::RecordStream::Item& skeleton,
                 RecordMatcher<Node>& before) {
    std::vector<const Node*>& nodes = model_.main.nodes;
    if (const Node* same = before.take(skeleton.bytes);
        same != nullptr && proto::move_payloads(model_, same->attributes, skeleton.payloads)) {
      std::size_t position = nodes.size();
      nodes.push_back(same);
      stream.take_unchanged(before, nodes);
      for (; position < nodes.size(); ++position) {
        const Node* taken = nodes[position];
        if (!outputs_.count_of_registered(*taken, taken->attributes)) uncounted_.push_back({position, taken});
      }
      return;
    }
    ++parsed_nodes_;
    parser_.expect_payloads(skeleton.payloads);
    parser_.parse_node(stream.keep(), /*is_in_function=*/false, open_);
    const std::optional<std::size_t> count = outputs_.count_of_registered(open_.node, open_.attributes);
    if (!count) uncounted_.push_back({nodes.size(), nullptr, open_});
    nodes.push_back(count ? parser_.close_node(open_, *count) : nullptr);
  }

  /// The rest of the library stays among the graph's own fields.
  void find_functions(ByteRange library, std::string& own_fields) {
    std::string others;
    while (library.size > 0) {
      const proto::FileField field = next_field(library);
      if (field.tag == bytes_tag(library_field::function)) {
        function_ranges_.push_back(field.content);
      } else {
        others += walker_.read(field.whole);
      }
    }
    proto::append_varint(own_fields, bytes_tag(graph_field::library));
    proto::append_varint(own_fields, others.size());
    own_fields += others;
  }

  std::vector<FunctionRecord> load_functions() {
    std::unordered_map<std::string_view, const Function*> before;
    if (previous_ != nullptr) {
      for (const Function& function : previous_->functions) before.emplace(function.whole_encoded, &function);
    }
    std::vector<FunctionRecord> records;
    for (const ByteRange range : function_ranges_) {
      position_ = range.offset;
      const proto::Skeleton& skeleton = walker_.read_skeleton(range, message_kind::function);
      const auto same = before.extract(skeleton.bytes);
      records.push_back({position_, keep(skeleton.bytes, same ? same.key() : ""), skeleton.payloads,
                         same ? same.mapped() : nullptr});
      outputs_.add_function(signature_of(records.back().bytes));
    }
    return records;
  }

  /// The names of the functions that have come, gone, or got another signature since the revision before.
  /// How a body was read depends on those that it calls.
  [[nodiscard]] std::vector<bool> changed_functions(const std::vector<FunctionRecord>& records) const {
    if (previous_ == nullptr) return {};
    std::unordered_map<std::string_view, int> balance;
    for (const FunctionRecord& record : records) ++balance[signature_of(record.bytes)];
    for (const Function& function : previous_->functions) --balance[signature_of(function.encoded)];
    std::vector<bool> is_changed(model_.store.name_count());
    for (const auto& [signature, difference] : balance) {
      if (difference != 0) is_changed[model_.store.find(bytes_in(signature, op_def_field::name)).id()] = true;
    }
    return is_changed;
  }

  void read_functions() {
    const std::vector<FunctionRecord> records = load_functions();
    const std::vector<bool> is_changed = changed_functions(records);
    const auto calls_changed = [&](const Node* node) -> bool { return is_changed[node->op.id()]; };
    for (const FunctionRecord& record : records) {
      position_ = record.position;
      request_.task.throw_if_cancelled();
      if (record.before != nullptr && std::ranges::none_of(record.before->body->nodes, calls_changed) &&
          proto::move_payloads(model_, *record.before, record.payloads)) {
        model_.functions.push_back(*record.before);
      } else {
        parser_.expect_payloads(record.payloads);
        model_.functions.push_back(parse_function(record.bytes, parser_, outputs_));
      }
      model_.functions.back().opsets = model_.opsets;
    }
  }

  /// TensorFlow refuses a library that lacks a function which its gradients name, called or not.
  void note_gradients() {
    std::vector<AttributeGroup> functions;
    const auto note = [&](std::string_view entry, std::uint32_t number) {
      functions.push_back({.name = model_.store.intern(bytes_in(entry, number))});
    };
    for (const std::string_view library : all_in(model_.main.encoded, graph_field::library)) {
      for (const std::string_view entry : all_in(library, library_field::gradient)) {
        note(entry, gradient_field::function);
        note(entry, gradient_field::gradient);
      }
      for (const std::string_view entry : all_in(library, library_field::registered_gradient))
        note(entry, gradient_field::registered);
    }
    if (functions.empty()) return;
    model_.main.attributes = {model_.store.add(Attribute{.name = model_.store.intern("gradients"),
                                                         .type = {AttributeKind::function, true},
                                                         .values = model_.store.copy(functions)}),
                              1};
  }

  /// For each of the uncounted nodes' names, how many outputs its readers take it to have.
  [[nodiscard]] std::unordered_map<std::string_view, std::size_t> outputs_read() const {
    std::unordered_map<std::string_view, std::size_t> counts;
    for (const Uncounted& each : uncounted_)
      counts[(each.before != nullptr ? each.before->name : each.open.node.name).text()] = 1;
    const auto note = [&](Name value) {
      const PortName port = split_port(value.text());
      if (port.port == 0 || port.port >= most_ports) return;
      if (const auto count = counts.find(port.node); count != counts.end())
        count->second = std::max<std::size_t>(count->second, port.port + 1);
    };
    for (const Node* node : model_.main.nodes) {
      if (node != nullptr) std::ranges::for_each(node->inputs, note);
    }
    for (const Uncounted& each : uncounted_) std::ranges::for_each(each.open.node.inputs, note);
    for (const ModelSignature& signature : model_.signatures) {
      std::ranges::for_each(signature.inputs, note, &Declaration::name);
      std::ranges::for_each(signature.outputs, note, &Declaration::name);
    }
    return counts;
  }

  /// A call has its function's outputs; any other node those that it states, or that are read.
  void count_outputs() {
    if (uncounted_.empty()) return;
    const std::unordered_map<std::string_view, std::size_t> read = outputs_read();
    const auto count_of = [&](const Node& node, std::span<const Attribute> attributes, std::size_t stated) {
      return outputs_.count(node, attributes).value_or(std::max(stated, read.at(node.name.text())));
    };
    for (auto& [position, before, open] : uncounted_) {
      if (before != nullptr) {
        const std::size_t stated =
            std::max(before->details->output_ports.size(), stated_outputs(before->attributes));
        if (count_of(*before, before->attributes, stated) == before->outputs.size()) continue;
        reopen(*before, open);
      }
      const std::size_t count = count_of(open.node, open.attributes, stated_outputs(open.attributes));
      model_.main.nodes[position] = parser_.close_node(open, count);
    }
  }

  void reopen(const Node& node, OpenNode& open) {
    std::vector<ByteRange> payloads;
    for (const PayloadId id : proto::payloads_of(node.attributes)) payloads.push_back(model_.payloads[id]);
    ++parsed_nodes_;
    parser_.expect_payloads(payloads);
    parser_.parse_node(node.encoded, /*is_in_function=*/false, open);
  }

  const ReadRequest& request_;
  const Model* previous_;
  Model model_;
  proto::FileWalker walker_;
  RecordParser parser_;
  OutputTable outputs_;
  Wrapping wrapping_;
  OpenNode open_;
  std::vector<Uncounted> uncounted_;
  std::vector<ByteRange> function_ranges_;
  std::size_t parsed_nodes_ = 0;
  /// Where the record being read starts.
  std::uint64_t position_ = 0;
};

}  // namespace

std::expected<BinaryModel, ReadError> read_binary(const ReadRequest& request, Container container) {
  return ModelReader(request, container).read();
}

}  // namespace graphlens::tensorflow
