#include "frontends/ge/reader/model_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "core/io/record_matcher.h"
#include "core/ir/port_name.h"
#include "core/ir/walk.h"
#include "core/support/limits.h"
#include "frontends/ge/op_kinds.h"
#include "frontends/ge/ops/catalogue.h"
#include "frontends/ge/reader/attribute_tables.h"
#include "frontends/ge/reader/nesting.h"
#include "frontends/ge/reader/record_parser.h"
#include "frontends/protobuf/reading.h"

namespace graphlens::ge {
namespace {

constexpr proto::MessageKind op_message = 1, entry_message = 2, value_message = 3, list_message = 4,
                             tensor_message = 5;
constexpr auto nestings = std::to_array<proto::Nesting>({{op_message, op_field::attr, entry_message},
                                                         {entry_message, entry_field::value, value_message},
                                                         {value_message, value_field::t, tensor_message},
                                                         {value_message, value_field::list, list_message},
                                                         {list_message, list_field::t, tensor_message}});
constexpr std::array data_fields{tensor_field::data};

/// A dump of nodes and edges alone does not say how many outputs each has; its readers do. By name.
std::unordered_map<std::string_view, std::size_t> outputs_in_use(const Graph& graph) {
  // A number that lies must not be paid for in memory.
  std::size_t allowance = 4096;
  for (const Node* node : graph.nodes) allowance += 4 * node->inputs.size();
  std::unordered_map<std::string_view, std::size_t> counts;
  for (const Node* node : graph.nodes) {
    for (const Name input : node->inputs) {
      const PortName port = split_port(input.text());
      std::size_t& count = counts[port.node];
      if (port.port < count || port.port - count >= allowance) continue;
      allowance -= port.port + 1 - count;
      count = port.port + 1;
    }
  }
  return counts;
}

std::size_t usual_output_count(const Node& node) {
  const OpSchema* schema = find_schema(node.op.text());
  if (schema == nullptr) return 1;
  return static_cast<std::size_t>(std::ranges::count(schema->outputs, PortKind::required, &Port::kind));
}

void list_graphs(const Graph& graph, std::unordered_map<std::string_view, const Graph*>& by_name) {
  for_each_graph(graph, [&](const Graph& inner) {
    if (&inner != &graph) by_name.emplace(inner.name.text(), &inner);
  });
}

class ModelReader {
 public:
  ModelReader(const ReadRequest& request, const Container& container)
      : request_(request),
        container_(container),
        previous_(proto::worth_reusing(request.previous)),
        walker_(*request.source, {nestings, tensor_message, data_fields}),
        parser_(read_.model) {}

  std::expected<BinaryModel, ReadError> read() {
    std::optional<ReadError> error;
    try {
      if (!read_model())
        error = {"the file is no GE model: it holds no graph", "Check that the path names the model."};
    } catch (...) {
      error = proto::error_from_exception(request_.source->size(), "GE model", position_);
    }
    walker_.verify_unchanged();
    if (error) return std::unexpected(std::move(*error));
    return std::move(read_);
  }

 private:
  /// False if there is no graph.
  bool read_model() {
    std::string header;
    std::vector<ByteRange> graphs;
    for (ByteRange rest = container_.model; rest.size > 0;) {
      position_ = rest.offset;
      const proto::FileField field = walker_.take_field(rest);
      if (field.tag == proto::bytes_tag(model_field::graph)) {
        graphs.push_back(field.content);
      } else {
        header += walker_.read(field.whole);
      }
    }
    if (graphs.empty()) return false;

    Model& model = read_.model;
    start_model();
    if (container_.kind == "om") tables_ = AttributeTables::take_from(header, container_.model.size);
    read_header(model.store.copy_text(header));
    std::vector<ListedGraph> listed;
    for (const ByteRange range : graphs) {
      parser_.use_weights(listed.empty() || !container_.has_more_models ? container_.weights : std::nullopt);
      listed.push_back(read_graph(range, listed.empty()));
      read_.facts.graph_names.push_back(listed.back().graph.name);
    }
    read_.graph_order = nest_graphs(std::move(listed), model);
    proto::locate_external_files(model);
    if (previous_ == nullptr) model.fresh_store_bytes = model.store.bytes();
    return true;
  }

  void start_model() {
    Model& model = read_.model;
    proto::start_model(model, request_, previous_);
    model.container = container_.kind;
    read_.facts.weights = container_.weights;
    if (previous_ == nullptr) return;
    list_graphs(previous_->main, graphs_before_);
    for (const Function& function : previous_->functions) {
      graphs_before_.emplace(function.name.text(), function.body);
      list_graphs(*function.body, graphs_before_);
    }
  }

  void read_header(std::string_view header) {
    Model& model = read_.model;
    position_ = container_.model.offset;
    model.encoded = header;
    const auto add = [&](std::string_view key, std::string_view value) {
      if (!value.empty()) model.properties.push_back({key, model.store.copy_text(value)});
    };
    add("name", proto::bytes_in(header, model_field::name));
    add("platform", container_.platform);
    constexpr auto shown = std::to_array<std::string_view>(
        {"soc_version", "stream_num", "event_num", "memory_size", "weight_size"});
    for (const Attribute& attribute : parser_.parse_attributes(header, model_field::attr)) {
      read_.facts.has_partial_attributes |= attribute.name == partial_attributes_key;
      if (!std::ranges::contains(shown, attribute.name.text()) || attribute.type.is_list) continue;
      for (const std::int64_t number : attribute.integers())
        add(attribute.name.text(), fmt::to_string(number));
      for (const std::string_view text : attribute.strings()) add(attribute.name.text(), text);
    }
  }

  ListedGraph read_graph(ByteRange range, bool is_root) {
    Store& store = read_.model.store;
    std::string own_fields;
    std::vector<ByteRange> ops;
    while (range.size > 0) {
      position_ = range.offset;
      const proto::FileField field = walker_.take_field(range);
      if (field.tag != proto::bytes_tag(graph_field::op)) {
        own_fields += walker_.read(field.whole);
        continue;
      }
      ops.push_back(field.content);
      if (++node_count_ > limits::nodes)
        throw proto::PastLimit(fmt::format("the model is past the limit of {} nodes", limits::nodes));
    }

    ListedGraph listed;
    Graph& graph = listed.graph;
    graph.encoded = store.copy_text(own_fields);
    graph.name = store.intern(proto::bytes_in(graph.encoded, graph_field::name));
    parser_.expect_payloads({});
    graph.attributes = store.copy(parser_.parse_attributes(graph.encoded, graph_field::attr));
    if (previous_ != nullptr && is_root) {
      listed.before = &previous_->main;
    } else if (const auto found = graphs_before_.extract(graph.name.text())) {
      listed.before = found.mapped();
    }

    static const Graph none;
    const Graph& before = listed.before != nullptr ? *listed.before : none;
    RecordMatcher<Node> matcher(before.nodes);
    graph.nodes.reserve(ops.size());
    for (const ByteRange op : ops) graph.nodes.push_back(read_op(op, matcher));
    count_outputs(graph);
    read_interface(graph, before);
    return listed;
  }

  const Node* read_op(ByteRange range, RecordMatcher<Node>& before) {
    constexpr std::size_t ops_between_checkpoints = 1024;
    position_ = range.offset;
    if (++steps_ % ops_between_checkpoints == 0)
      request_.task.checkpoint(static_cast<double>(position_) / static_cast<double>(request_.source->size()));
    const proto::Skeleton& skeleton = walker_.read_skeleton(range, op_message);
    const std::string expanded = tables_ ? tables_->expand_op(skeleton.bytes) : std::string();
    const std::string_view bytes = tables_ ? expanded : skeleton.bytes;
    if (const Node* same = before.take(bytes); same != nullptr && move_payloads(*same, skeleton.payloads))
      return same;
    ++read_.parsed_nodes;
    parser_.expect_payloads(skeleton.payloads);
    return parser_.parse_op(read_.model.store.copy_text(bytes));
  }

  /// Points a reused node's payloads at where they lie now. False if that cannot be told without parsing it.
  bool move_payloads(const Node& node, std::span<const ByteRange> ranges) {
    std::vector<PayloadId> ids;
    bool may_use_weights = false;
    for (const Attribute& attribute : node.attributes) {
      for (const Tensor* tensor : attribute.tensors()) {
        if (tensor->payload) ids.push_back(tensor->payload);
        may_use_weights |= tensor->bytes.empty();
      }
    }
    if (may_use_weights && (container_.weights || facts_of(*previous_).weights)) return false;
    if (ids.size() != ranges.size()) return false;
    // Ids were given out in the order of the markers.
    std::ranges::sort(ids);
    for (std::size_t at = 0; at < ids.size(); ++at) read_.model.payloads[ids[at]] = ranges[at];
    return true;
  }

  void count_outputs(Graph& graph) {
    Store& store = read_.model.store;
    const bool is_described =
        std::ranges::any_of(graph.nodes, [](const Node* node) { return has_descriptors(*node); });
    std::unordered_map<std::string_view, std::size_t> in_use;
    if (!is_described) in_use = outputs_in_use(graph);
    for (const Node*& node : graph.nodes) {
      const std::size_t count =
          is_described ? node->details->output_ports.size()
                       : std::max(std::exchange(in_use[node->name.text()], 0), usual_output_count(*node));
      if (count == node->outputs.size()) continue;
      std::vector<Name> outputs(count);
      for (std::size_t slot = 0; slot < count; ++slot) outputs[slot] = output_name(store, node->name, slot);
      Node copy = *node;
      copy.outputs = store.copy(outputs);
      node = store.add(copy);
    }
  }

  void read_interface(Graph& graph, const Graph& before) {
    Store& store = read_.model.store;
    std::unordered_map<std::string_view, const Node*> nodes;
    for (const proto::Field& field : proto::Fields(graph.encoded)) {
      const bool is_input = field.tag == proto::bytes_tag(graph_field::input);
      if (!is_input && field.tag != proto::bytes_tag(graph_field::output)) continue;
      const Edge edge = parse_edge(field.content);
      if (edge.node.empty()) continue;
      if (nodes.empty()) {
        for (const Node* node : graph.nodes) nodes.emplace(node->name.text(), node);
      }
      const auto found = nodes.find(edge.node);
      const Node* node = found != nodes.end() ? found->second : nullptr;
      const Name name = store.intern(edge.node);
      if (is_input) {
        if (node == nullptr) read_.facts.lost_inputs.push_back({graph.name, name});
      } else if (node != nullptr && (edge.is_control || is_sink(*node))) {
        graph.kept_nodes.push_back(name);
      } else {
        add_output(graph, output_name(store, name, edge.port), before);
      }
    }
  }

  void add_output(Graph& graph, Name value, const Graph& before) {
    const std::size_t slot = graph.outputs.size();
    const bool is_same = slot < before.outputs.size() && before.outputs[slot]->name == value;
    graph.outputs.push_back(is_same ? before.outputs[slot]
                                    : read_.model.store.add(Declaration{.name = value}));
  }

  const ReadRequest& request_;
  const Container& container_;
  const Model* previous_;
  BinaryModel read_;
  proto::FileWalker walker_;
  RecordParser parser_;
  std::optional<AttributeTables> tables_;
  std::unordered_map<std::string_view, const Graph*> graphs_before_;
  std::size_t node_count_ = 0;
  std::size_t steps_ = 0;
  /// Where the record being read starts.
  std::uint64_t position_ = 0;
};

/// Other formats have a graph in the same field, but none has these fields in it.
Recognition recognise_graph(std::string_view head) {
  while (!head.empty()) {
    const proto::FieldHead field = proto::take_head(head);
    if (field.tag == proto::bytes_tag(graph_field::op) || field.tag == proto::bytes_tag(graph_field::input))
      return Recognition::certain;
    if (field.tag != proto::bytes_tag(graph_field::name) &&
        field.tag != proto::bytes_tag(graph_field::output))
      break;
    head.remove_prefix(std::min<std::uint64_t>(field.size, head.size()));
  }
  return Recognition::no;
}

}  // namespace

Recognition recognise_binary(std::string_view head) {
  constexpr std::array before_graph{proto::bytes_tag(model_field::name),
                                    proto::varint_tag(model_field::version),
                                    proto::bytes_tag(model_field::custom_version)};
  try {
    while (!head.empty()) {
      const proto::FieldHead field = proto::take_head(head);
      if (field.tag == proto::bytes_tag(model_field::graph))
        return recognise_graph(head.substr(0, field.size));
      if (!std::ranges::contains(before_graph, field.tag)) break;
      head.remove_prefix(std::min<std::uint64_t>(field.size, head.size()));
    }
  } catch (const proto::Malformed&) {
    return Recognition::no;
  }
  return Recognition::no;
}

std::expected<BinaryModel, ReadError> read_binary(const ReadRequest& request, const Container& container) {
  return ModelReader(request, container).read();
}

}  // namespace graphlens::ge
