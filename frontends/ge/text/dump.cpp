#include "frontends/ge/text/dump.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/support/lines.h"
#include "frontends/ge/fields.h"
#include "frontends/ge/message_parts.h"
#include "frontends/ge/text/op_blocks.h"
#include "frontends/ge/text/places.h"
#include "frontends/ge/text/schemas.h"
#include "frontends/ge/text/viewer_dump.h"

namespace graphlens::ge {

struct ParsedText {
  struct Op {
    /// In the wire format of a GE op.
    std::string encoded;
    OpPlaces places;
  };

  DumpForm form = DumpForm::ge_proto;
  std::string text;
  /// By their texts.
  std::unordered_map<std::string_view, std::shared_ptr<const Op>> ops;
};

namespace {

using ParsedOp = ParsedText::Op;

/// Turns a dump into the wire format of a GE model, which is all that the reader knows.
class DumpParser {
 public:
  DumpParser(ParsedText& now, const ParsedText* before)
      : now_(now),
        text_(without_bom(now.text)),
        found_(find_op_blocks(text_, op_field_name())),
        known_(found_.blocks.size()) {
    for (std::size_t at = 0; before != nullptr && before->form == now.form && at < known_.size(); ++at) {
      if (const auto same = before->ops.find(found_.blocks[at].text); same != before->ops.end())
        known_[at] = same->second;
    }
  }

  std::vector<GraphPlaces> graphs;
  std::size_t parsed_ops = 0;

  std::expected<std::string, ReadError> parse(const Task& task) {
    parse_new_ops(task);
    const std::string shortened = without_known_ops();
    const auto encoded = proto::parse_text(message_type(), shortened.empty() ? text_ : shortened,
                                           [&](const proto::Located& root) { locate_graphs(root); });
    if (!encoded) return std::unexpected(explained(encoded.error()));

    proto::WireMessage model;
    if (is_onnx()) {
      for (const std::string_view graph : proto::all_in(*encoded, viewer_field::graph))
        add_viewer_graph(model, graph);
      model.append(header_of_viewer_model());
    } else {
      for (const proto::Field& field : proto::Fields(*encoded)) {
        if (field.number() == model_field::graph) {
          model.add_message(model_field::graph, with_ops(field.content));
        } else {
          model.append(field.whole);
        }
      }
    }
    return proto::flatten(model, nullptr);
  }

 private:
  /// `fresh` is null for an op that is known.
  struct PendingOp {
    std::shared_ptr<const ParsedOp> op;
    ParsedOp* fresh = nullptr;
  };

  [[nodiscard]] bool is_onnx() const { return now_.form == DumpForm::ge_onnx; }
  [[nodiscard]] const proto::MessageType& message_type() const {
    return is_onnx() ? viewer_model_message() : model_message();
  }
  [[nodiscard]] std::string encode_op(std::string_view parsed) const {
    return is_onnx() ? op_of_viewer_node(parsed) : std::string(parsed);
  }
  [[nodiscard]] std::string_view op_field_name() const { return is_onnx() ? "node" : "op"; }

  /// A few at a time, since a parsed text takes ten times its size. What is left out here, as it has a syntax
  /// error or holds a subgraph, is parsed with the rest of the file.
  void parse_new_ops(const Task& task) {
    constexpr std::size_t batch_size = 1U << 17U;
    for (std::size_t at = 0; at < known_.size();) {
      task.checkpoint(static_cast<double>(at) / static_cast<double>(known_.size()));
      std::vector<std::size_t> batch;
      std::string text = "graph {\n";
      for (; at < known_.size() && text.size() < batch_size; ++at) {
        const std::string_view block = found_.blocks[at].text;
        if (known_[at] || (is_onnx() && block.contains(R"(op_type: "subgraph")"))) continue;
        batch.push_back(at);
        text.append(block).push_back('\n');
      }
      if (!batch.empty() && !parse_batch(text + '}', batch)) return;
    }
  }

  bool parse_batch(const std::string& text, std::span<const std::size_t> batch) {
    std::vector<OpPlaces> places;
    const auto encoded = proto::parse_text(message_type(), text, [&](const proto::Located& root) {
      const proto::Located graph = is_onnx() ? root.one("graph") : root.all("graph").front();
      for (const proto::Located& op : graph.all(op_field_name()))
        places.push_back(places_of_op(op, now_.form));
    });
    if (!encoded || places.size() != batch.size()) return false;
    const std::vector<std::string_view> ops =
        is_onnx() ? proto::all_in(proto::bytes_in(*encoded, viewer_field::graph), viewer_field::node)
                  : proto::all_in(proto::bytes_in(*encoded, model_field::graph), graph_field::op);
    for (std::size_t at = 0; at < batch.size(); ++at) {
      const std::string_view op = ops.at(at);
      if (is_onnx() && proto::bytes_in(op, viewer_field::op_type) == subgraph_holder) continue;
      known_[batch[at]] = std::make_shared<const ParsedOp>(encode_op(op), std::move(places[at]));
      ++parsed_ops;
    }
    return true;
  }

  /// The text with each known op emptied, and all else in its place; nothing if none is known.
  [[nodiscard]] std::string without_known_ops() const {
    std::string shortened;
    const char* done = text_.data();
    for (std::size_t at = 0; at < known_.size(); ++at) {
      if (!known_[at]) continue;
      const auto& [block, range] = found_.blocks[at];
      const std::size_t opening = block.find('{') + 1;
      const std::size_t lines = range.end.line - range.begin.line;
      shortened.append(done, block.data() + opening).append(lines, '\n');
      shortened.append(lines > 0 ? range.end.column - 2 : block.size() - opening - 1, ' ').push_back('}');
      done = block.data() + block.size();
    }
    if (!shortened.empty()) shortened.append(done, text_.data() + text_.size());
    return shortened;
  }

  [[nodiscard]] ReadError explained(ReadError error) const {
    const std::string_view content = text_.substr(0, text_.find_last_not_of(" \t\r\n") + 1);
    if (found_.is_cut_off && std::cmp_greater(error.where.begin.line, std::ranges::count(content, '\n'))) {
      error.message = "the file is cut off: it ends before all of its braces are closed";
      error.help = "A dump or a copy did not finish, or a closing brace was deleted.";
    }
    return error;
  }

  void locate_graphs(const proto::Located& root) {
    if (!is_onnx()) {
      for (const proto::Located& graph : root.all("graph")) locate_graph(graph);
    } else if (const proto::Located graph = root.one("graph")) {
      locate_graph(graph);
    }
  }

  void locate_graph(const proto::Located& graph) {
    GraphPlaces places = places_of_graph(graph, now_.form);
    std::vector<proto::Located> subgraphs;
    for (const proto::Located& op : graph.all(op_field_name())) {
      if (!is_onnx() || op.one("op_type").text() != subgraph_holder) {
        places.ops.push_back({&locate_op(op).places, op.whole.begin});
        continue;
      }
      for (const proto::Located& attribute : op.all("attribute")) {
        if (const proto::Located inner = attribute.one("g")) subgraphs.push_back(inner);
      }
    }
    graphs.push_back(std::move(places));
    for (const proto::Located& inner : subgraphs) locate_graph(inner);
  }

  const ParsedOp& locate_op(const proto::Located& op) {
    const auto block = std::ranges::lower_bound(found_.blocks, op.whole.begin, {},
                                                [](const OpBlock& b) { return b.range.begin; });
    const bool is_block = block != found_.blocks.end() && block->range.begin == op.whole.begin;
    PendingOp& pending = pending_.emplace_back();
    if (is_block) pending.op = known_[block - found_.blocks.begin()];
    if (!pending.op) {
      auto fresh = std::make_shared<ParsedOp>(ParsedOp{.places = places_of_op(op, now_.form)});
      pending = {fresh, fresh.get()};
      ++parsed_ops;
    }
    if (is_block) now_.ops.emplace(block->text, pending.op);
    return *pending.op;
  }

  /// Ops must come in the order in which they were located.
  void add_op(proto::WireMessage& graph, std::string_view parsed) {
    const PendingOp& pending = pending_.at(next_++);
    if (pending.fresh != nullptr) pending.fresh->encoded = encode_op(parsed);
    graph.add_bytes(graph_field::op, pending.op->encoded);
  }

  proto::WireMessage with_ops(std::string_view parsed) {
    proto::WireMessage graph;
    for (const proto::Field& field : proto::Fields(parsed)) {
      if (field.number() == graph_field::op) {
        add_op(graph, field.content);
      } else {
        graph.append(field.whole);
      }
    }
    return graph;
  }

  void add_viewer_graph(proto::WireMessage& model, std::string_view parsed) {
    proto::WireMessage graph;
    graph.append(header_of_viewer_graph(parsed));
    std::vector<std::string_view> subgraphs;
    for (const std::string_view node : proto::all_in(parsed, viewer_field::node)) {
      if (proto::bytes_in(node, viewer_field::op_type) != subgraph_holder) {
        add_op(graph, node);
        continue;
      }
      for (const std::string_view attribute : proto::all_in(node, viewer_field::attribute))
        subgraphs.append_range(proto::all_in(attribute, viewer_field::g));
    }
    model.add_message(model_field::graph, std::move(graph));
    for (const std::string_view inner : subgraphs) add_viewer_graph(model, inner);
  }

  ParsedText& now_;
  std::string_view text_;
  OpBlocks found_;
  /// Parallel to the blocks; null for one that has not been parsed.
  std::vector<std::shared_ptr<const ParsedOp>> known_;
  std::vector<PendingOp> pending_;
  std::size_t next_ = 0;
};

}  // namespace

std::expected<BinaryModel, ReadError> read_dump(const ReadRequest& request, DumpForm form) {
  if (auto error = proto::text_size_error(request.source->size())) {
    error->help = "Dump the graph without its weights, with DUMP_GE_GRAPH=2.";
    return std::unexpected(std::move(*error));
  }
  const auto text =
      std::make_shared<ParsedText>(form, read_range(*request.source, {0, request.source->size()}));
  DumpParser parser(*text, request.previous != nullptr ? facts_of(*request.previous).text.get() : nullptr);
  auto encoded = parser.parse(request.task);
  if (!encoded) return std::unexpected(std::move(encoded.error()));
  request.task.throw_if_cancelled();

  ReadRequest binary = request;
  binary.source = memory_source(std::move(*encoded));
  auto read = read_binary(binary, {.kind = form == DumpForm::ge_onnx ? "ge_onnx" : "ge_proto",
                                   .model = {0, binary.source->size()}});
  if (!read) return read;
  read->model.source_map = make_outline(*read, parser.graphs);
  read->facts.text = text;
  read->parsed_nodes = std::max(read->parsed_nodes, parser.parsed_ops);
  return read;
}

}  // namespace graphlens::ge
