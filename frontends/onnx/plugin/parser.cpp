#include "frontends/onnx/plugin/parser.h"

#include <fmt/format.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <deque>
#include <optional>

#include "core/support/limits.h"
#include "frontends/onnx/plugin/values.h"
#include "frontends/onnx/text/recovery.h"
#include "frontends/onnx/text/terminals.h"

namespace graphlens::onnx::text {
namespace {

using ::onnx::FunctionProto;
using ::onnx::GraphProto;
using ::onnx::ModelProto;
using ::onnx::NodeProto;
using ::onnx::ValueInfoProto;
template <class Element>
using Repeated = google::protobuf::RepeatedPtrField<Element>;

/// Recovery reads text again, so this also keeps the time linear.
constexpr std::size_t most_errors = 100;
constexpr std::size_t nodes_between_checkpoints = 4096;

/// `type name`, `name`, or `type name = values`.
struct Declaration {
  ValueInfoProto info;
  std::optional<::onnx::TensorProto> tensor;
  TextRange name_range;
  TextRange type_range;
  TextRange whole;
  /// It is broken, but seems to have been given values.
  bool has_lost_values = false;
};

/// Where a graph's parts stand.
struct Places {
  GraphRanges ranges;
  GraphOutline outline;

  void add_input(const Declaration& input) {
    ranges.inputs.push_back(input.name_range);
    outline.inputs.push_back(input.whole);
  }

  void add_output(const Declaration& output) {
    ranges.outputs.push_back(output.name_range);
    outline.outputs.push_back(output.whole);
  }

  void add_statement(const Declaration& statement) {
    outline.references.push_back({statement.info.name(), statement.name_range, statement.whole});
  }
};

class Parser final : SubgraphParser {
 public:
  Parser(std::string_view text, const Task& task) : in_(text), task_(task) {}

  TextModel parse(ModelProto& model) {
    Outline outline;
    outline.header = parse_header([&](const Token& key) { parse_model_field(key, model); });
    const Insertion next_opset = next_opset_;
    parse_graph(*model.mutable_graph());
    places_.front().outline.next_opset = next_opset;
    while (!in_.at_end()) parse_function_or_skip(model);

    std::ranges::stable_sort(errors_, {}, [](const SyntaxError& error) { return error.where.begin; });
    for (Places& places : places_) {
      outline.graphs.push_back(std::move(places.ranges));
      outline.details.push_back(std::move(places.outline));
    }
    return {.encoded = model.SerializeAsString(),
            .source_map = std::move(outline),
            .syntax_errors = std::move(errors_)};
  }

 private:
  // Mistakes

  void report(SyntaxError error) {
    if (std::ranges::contains(errors_, error.where, &SyntaxError::where)) return;
    if (errors_.size() == most_errors) {
      throw Refusal(
          {fmt::format("{} (the first of more than {} syntax errors)", errors_.front().message, most_errors),
           errors_.front().where});
    }
    errors_.push_back(std::move(error));
  }

  /// In a subgraph's signature, a missing symbol more likely means that this is no subgraph.
  void expect_in_signature(std::string_view symbol) {
    if (depth_ > 0) {
      expect(in_, symbol);
    } else if (!in_.accept(symbol)) {
      report(expected(in_, fmt::format("'{}'", symbol)));
      Lexer ahead = in_;
      while (!ahead.at_end() && !ahead.at(symbol) && !ahead.at("(") && !ahead.at("{")) ahead.advance();
      if (ahead.accept(symbol) || symbol == "=>") in_ = ahead;
    }
  }

  /// Like `parse_list`, but a broken element spoils no other. `salvage` is given the name that it declared.
  template <class Element, class Salvage>
  void parse_tolerant_list(std::string_view closer, Element element, Salvage salvage) {
    if (in_.accept(closer)) return;
    while (true) {
      const Lexer start = in_;
      bool is_intact = true;
      try {
        element();
      } catch (const Mistake& mistake) {
        is_intact = false;
        report(mistake.error);
        in_ = start;
        if (const auto name = skip_element(in_)) salvage(*name);
      }
      if (in_.accept(closer)) return;
      if (in_.accept(",")) continue;
      if (is_intact) report(expected(in_, fmt::format("',' or '{}'", closer)));
      if (!resume_list(closer)) return;
    }
  }

  /// After an element that neither a comma nor the closer follows. Returns whether another element does.
  bool resume_list(std::string_view closer) {
    if (in_.at("{")) return false;
    if (in_.token().kind == TokenKind::identifier) return !in_.peek().is("(") || closer == ")";
    skip_element(in_);
    if (in_.accept(",")) return true;
    in_.accept(closer);
    return false;
  }

  // Headers

  template <class Field>
  TextRange parse_header(Field field) {
    const TextPosition begin = in_.token().range.begin;
    next_opset_ = {begin, "<opset_import: [", "]>\n"};
    if (!in_.accept("<")) return {};
    next_opset_ = {in_.token().range.begin, "opset_import: [", in_.at(">") ? "]" : "], "};
    const auto entry = [&] {
      const Token key = in_.token();
      parse_word(in_, "", "a field of the header");
      expect(in_, ":");
      field(key);
    };
    parse_tolerant_list(">", entry, [](const Token&) {});
    return in_.range_from(begin);
  }

  void parse_model_field(const Token& key, ModelProto& model) {
    if (key.is("ir_version")) {
      model.set_ir_version(parse_int64(in_));
    } else if (key.is("opset_import")) {
      parse_opsets(*model.mutable_opset_import());
    } else if (key.is("producer_name")) {
      model.set_producer_name(parse_string(in_));
    } else if (key.is("producer_version")) {
      model.set_producer_version(parse_string(in_));
    } else if (key.is("domain")) {
      model.set_domain(parse_string(in_));
    } else if (key.is("model_version")) {
      model.set_model_version(parse_int64(in_));
    } else if (key.is("doc_string")) {
      model.set_doc_string(parse_string(in_));
    } else if (key.is("metadata_props")) {
      parse_metadata(model);
    } else {
      fail(fmt::format("a model's header has no field '{}'; it has ir_version, opset_import, producer_name, "
                       "producer_version, domain, model_version, doc_string and metadata_props",
                       key.text),
           key.range);
    }
  }

  void parse_function_field(const Token& key, FunctionProto& function) {
    if (key.is("opset_import")) {
      parse_opsets(*function.mutable_opset_import());
    } else if (key.is("domain")) {
      function.set_domain(parse_string(in_));
    } else if (key.is("overload")) {
      function.set_overload(parse_string(in_));
    } else if (key.is("doc_string")) {
      function.set_doc_string(parse_string(in_));
    } else {
      fail(fmt::format(
               "a function's header has no field '{}'; it has domain, opset_import, overload and doc_string",
               key.text),
           key.range);
    }
  }

  void parse_opsets(Repeated<::onnx::OperatorSetIdProto>& opsets) {
    expect(in_, "[");
    parse_list(in_, "]", [&] {
      ::onnx::OperatorSetIdProto opset;
      opset.set_domain(parse_string(in_));
      expect(in_, ":");
      opset.set_version(parse_int64(in_));
      opsets.Add(std::move(opset));
      next_opset_ = {in_.previous().range.end, ", "};
    });
    if (opsets.empty()) next_opset_ = {in_.previous().range.begin};
  }

  void parse_metadata(ModelProto& model) {
    expect(in_, "[");
    parse_list(in_, "]", [&] {
      auto& entry = *model.add_metadata_props();
      entry.set_key(parse_string(in_));
      expect(in_, ":");
      entry.set_value(parse_string(in_));
    });
  }

  // Signatures

  Declaration parse_declaration(bool may_have_values) {
    Declaration declaration;
    const TextPosition begin = in_.token().range.begin;
    if (at_type(in_)) {
      parse_type(in_, *declaration.info.mutable_type());
      declaration.type_range = in_.range_from(begin);
    }
    declaration.name_range = in_.token().range;
    declaration.info.set_name(parse_name(in_, "a name"));
    const TextRange typed_name = in_.range_from(begin);
    if (may_have_values && in_.accept("=")) {
      auto& tensor = declaration.tensor.emplace();
      tensor.set_name(declaration.info.name());
      parse_tensor(in_, declaration.info.type(), typed_name, tensor);
    }
    declaration.whole = in_.range_from(begin);
    return declaration;
  }

  /// A broken declaration is kept as a bare name, so that what reads it still finds it.
  template <class Keep>
  void parse_declarations(std::string_view closer, bool may_have_values, Keep keep) {
    const auto salvage = [&](const Token& name) {
      Declaration declaration{.name_range = name.range};
      declaration.info.set_name(name.value());
      declaration.has_lost_values =
          in_.previous().is("}") || in_.previous().is("]") || in_.previous().is_number();
      keep(std::move(declaration));
    };
    parse_tolerant_list(closer, [&] { keep(parse_declaration(may_have_values)); }, salvage);
  }

  // Graphs

  void parse_subgraph(GraphProto& graph) override {
    check_nesting(in_, ++depth_);
    parse_graph(graph);
    --depth_;
  }

  void parse_graph(GraphProto& graph) {
    Places& places = places_.emplace_back();
    const TextPosition begin = in_.token().range.begin;
    const auto keep_initializer = [&](Declaration& declaration) {
      if (!declaration.tensor) return false;
      *graph.add_initializer() = std::move(*declaration.tensor);
      places.ranges.initializers.push_back(declaration.name_range);
      places.outline.initializers.push_back(declaration.whole);
      return true;
    };

    if (in_.token().is_name()) {
      places.outline.name = in_.token().range;
      graph.set_name(in_.advance().value());
    } else {
      report(expected(in_, "the graph's name"));
      while (!in_.at_end() && !in_.at("(")) in_.advance();
      if (in_.at_end()) return;
    }
    if (!in_.at("=>")) {
      expect_in_signature("(");
      parse_declarations(")", true, [&](Declaration declaration) {
        keep_initializer(declaration);
        places.add_input(declaration);
        *graph.add_input() = std::move(declaration.info);
      });
    }
    expect_in_signature("=>");
    expect_in_signature("(");
    parse_declarations(")", false, [&](Declaration declaration) {
      places.add_output(declaration);
      places.outline.output_types.push_back(declaration.type_range);
      *graph.add_output() = std::move(declaration.info);
    });
    if (in_.accept("<")) {
      parse_declarations(">", true, [&](Declaration declaration) {
        if (declaration.has_lost_values) {
          // A tensor cannot say that its shape is unknown, but a broken node's output can.
          graph.add_node()->add_output(declaration.info.name());
          places.ranges.nodes.push_back(
              {.whole = declaration.name_range, .outputs = {declaration.name_range}});
          places.outline.nodes.emplace_back();
        } else if (!keep_initializer(declaration)) {
          places.add_statement(declaration);
          *graph.add_value_info() = std::move(declaration.info);
        }
      });
    }
    parse_body(*graph.mutable_node(), places);
    places.outline.whole = in_.range_from(begin);
  }

  void parse_body(Repeated<NodeProto>& nodes, Places& places) {
    expect_in_signature("{");
    while (!in_.accept("}")) {
      if (in_.at_end() || at_function_header(in_)) {
        report(expected(in_, "'}'"));
        return;
      }
      count_node();
      parse_node_or_salvage(*nodes.Add(), places.ranges.nodes.emplace_back(),
                            places.outline.nodes.emplace_back());
    }
  }

  void count_node() {
    if (++node_count_ % nodes_between_checkpoints == 0) task_.checkpoint(in_.share_done());
    if (node_count_ <= limits::nodes) return;
    throw Refusal(
        {fmt::format("the model has more nodes than the limit of {}", limits::nodes), in_.token().range});
  }

  // Functions

  void parse_function_or_skip(ModelProto& model) {
    if (in_.at("<") || (in_.token().is_name() && (in_.peek().is("(") || in_.peek().is("<")))) {
      parse_function(*model.add_functions());
      return;
    }
    report(expected(in_, "a function or the end of the file"));
    while (!in_.at_end() && !at_function_header(in_)) in_.advance();
  }

  void parse_function(FunctionProto& function) {
    Places& places = places_.emplace_back();
    const TextPosition begin = in_.token().range.begin;
    parse_header([&](const Token& key) { parse_function_field(key, function); });
    places.outline.next_opset = next_opset_;
    if (in_.token().is_name()) {
      places.outline.name = in_.token().range;
      function.set_name(in_.advance().value());
    } else {
      report(expected(in_, "the function's name"));
    }
    if (in_.accept("<")) parse_function_attributes(function);
    parse_function_ports(function, *function.mutable_input(),
                         [&](const Declaration& port) { places.add_input(port); });
    expect_in_signature("=>");
    parse_function_ports(function, *function.mutable_output(),
                         [&](const Declaration& port) { places.add_output(port); });
    if (in_.accept("<")) {
      parse_declarations(">", false, [&](Declaration declaration) {
        places.add_statement(declaration);
        *function.add_value_info() = std::move(declaration.info);
      });
    }
    parse_body(*function.mutable_node(), places);
    places.outline.whole = in_.range_from(begin);
  }

  void parse_function_attributes(FunctionProto& function) {
    const std::size_t graph_count = places_.size();
    const auto attribute = [&] {
      std::string name = parse_attribute_name(in_);
      if (in_.at(":") || in_.at("=")) {
        ::onnx::AttributeProto with_default;
        with_default.set_name(std::move(name));
        parse_attribute_value(in_, with_default, *this);
        *function.add_attribute_proto() = std::move(with_default);
      } else {
        function.add_attribute(std::move(name));
      }
    };
    parse_tolerant_list(">", attribute, [&](const Token& name) { function.add_attribute(name.value()); });
    // A graph that is only a default value is no graph of the model.
    places_.resize(graph_count);
    depth_ = 0;
  }

  template <class NotePlace>
  void parse_function_ports(FunctionProto& function, Repeated<std::string>& names, NotePlace note_place) {
    expect_in_signature("(");
    parse_declarations(")", false, [&](Declaration declaration) {
      *names.Add() = declaration.info.name();
      note_place(declaration);
      if (declaration.info.has_type()) *function.add_value_info() = std::move(declaration.info);
    });
  }

  // Nodes

  void parse_node_or_salvage(NodeProto& node, NodeRanges& ranges, NodeOutline& outline) {
    const Lexer start = in_;
    const std::size_t graph_count = places_.size();
    const std::size_t depth = depth_;
    try {
      parse_node(node, ranges, outline);
    } catch (const Mistake& mistake) {
      in_ = start;
      places_.resize(graph_count);
      depth_ = depth;
      salvage_node(node, ranges);
      outline.attribute_names.clear();
      report(place_within_node(mistake.error));
    }
    ranges.whole = in_.range_from(start.token().range.begin);
  }

  /// A mistake that showed only in the next node is moved back to the end of the one that has it.
  [[nodiscard]] SyntaxError place_within_node(SyntaxError error) const {
    const TextPosition next_node = in_.token().range.begin;
    if (error.where.begin < next_node) return error;
    return {error.where.begin == next_node ? std::move(error.message) : "the node is not finished",
            in_.previous().range};
  }

  void salvage_node(NodeProto& node, NodeRanges& ranges) {
    const BrokenNode broken = skip_node(in_);
    node.Clear();
    ranges = {};
    if (broken.name) node.set_name(broken.name->value());
    if (broken.op) ranges.op = broken.op->range;
    for (const Token& output : broken.outputs) {
      node.add_output(output.value());
      ranges.outputs.push_back(output.range);
    }
    for (const Token& input : broken.inputs) {
      node.add_input(input.value());
      ranges.inputs.push_back(input.range);
    }
  }

  void parse_node(NodeProto& node, NodeRanges& ranges, NodeOutline& outline) {
    if (in_.accept("[")) {
      if (in_.token().is_name()) outline.name = in_.token().range;
      node.set_name(in_.token().is_name() ? in_.advance().value() : "");
      expect(in_, "]");
    }
    parse_value_names(*node.mutable_output(), ranges.outputs);
    if (!in_.accept("=")) fail_expecting(in_, node.output().empty() ? "a node" : "',' or '='");
    parse_operator(node, ranges);
    parse_attributes(node, ranges, outline);
    expect(in_, "(");
    parse_value_names(*node.mutable_input(), ranges.inputs);
    expect_closer(in_, ")");
    if (node.attribute().empty()) parse_attributes(node, ranges, outline);
  }

  /// Nothing before a comma is an absent optional value; nothing after the last comma is nothing.
  void parse_value_names(Repeated<std::string>& names, std::vector<TextRange>& ranges) {
    while (in_.token().is_name() || in_.at(",")) {
      const bool is_absent = in_.at(",");
      const TextRange range = in_.token().range;
      ranges.push_back({range.begin, is_absent ? range.begin : range.end});
      *names.Add() = is_absent ? "" : in_.advance().value();
      if (!in_.accept(",")) return;
    }
  }

  /// `domain.of.Op:overload`
  void parse_operator(NodeProto& node, NodeRanges& ranges) {
    const TextPosition begin = in_.token().range.begin;
    std::string domain;
    std::string_view op = in_.accept_word("-/") ? in_.previous().text : "";
    while (in_.accept(".")) {
      domain.append(domain.empty() ? "" : ".").append(op);
      op = parse_word(in_, "-/", "an operator");
    }
    if (op.empty() && !in_.at("(") && !in_.at("<") && !in_.at(":")) fail_expecting(in_, "an operator");
    node.set_domain(std::move(domain));
    node.set_op_type(op);
    if (in_.accept(":")) node.set_overload(parse_word(in_, "-./", "the name of an overload"));
    ranges.op = op.empty() ? TextRange{begin, begin} : in_.range_from(begin);
  }

  void parse_attributes(NodeProto& node, NodeRanges& ranges, NodeOutline& outline) {
    if (at_function_header(in_) || !in_.accept("<")) return;
    parse_list(in_, ">", [&] {
      const TextPosition begin = in_.token().range.begin;
      auto& attribute = *node.add_attribute();
      attribute.set_name(parse_attribute_name(in_));
      outline.attribute_names.push_back(in_.range_from(begin));
      parse_attribute_value(in_, attribute, *this);
      ranges.attributes.push_back(in_.range_from(begin));
    });
  }

  Lexer in_;
  const Task& task_;
  /// In `GraphId` order. A graph fills its entry while its subgraphs add theirs, so entries must not move.
  std::deque<Places> places_;
  /// Of the header that was parsed last.
  Insertion next_opset_;
  std::vector<SyntaxError> errors_;
  std::size_t depth_ = 0;
  std::size_t node_count_ = 0;
};

}  // namespace

std::expected<TextModel, ReadError> parse_onnx_syntax(std::string_view text, const Task& task) {
  google::protobuf::Arena arena;
  try {
    return Parser(text, task).parse(*google::protobuf::Arena::Create<ModelProto>(&arena));
  } catch (const Refusal& refusal) {
    return std::unexpected(ReadError{.message = refusal.error.message, .where = refusal.error.where});
  }
}

}  // namespace graphlens::onnx::text
