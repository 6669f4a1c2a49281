#include "daemon/lsp/hover.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/analysis/size_report.h"
#include "core/index/labels.h"
#include "core/ir/description.h"
#include "core/ops/dialect.h"
#include "core/query/tensor_reading.h"
#include "core/query/weight.h"
#include "core/text/node_mentions.h"
#include "core/text/signature.h"
#include "daemon/lsp/wording.h"

namespace graphlens::lsp {
namespace {

/// A pointer that rests on a name should not have gigabytes read.
constexpr std::uint64_t most_bytes_read = 256UZ << 20U;
constexpr std::size_t most_shown_values = 5;
constexpr std::size_t most_shown_readers = 3;
constexpr std::size_t most_described = 64;

struct ElementText {
  std::string operator()(double real) const { return fmt::format("{:.6g}", real); }
  std::string operator()(std::complex<double> number) const {
    return fmt::format("({:.6g}, {:.6g})", number.real(), number.imag());
  }
  std::string operator()(const std::string& text) const { return fmt::format("{:?}", text.substr(0, 80)); }
  std::string operator()(auto whole) const { return fmt::to_string(whole); }
};

std::string text_of(const Element& element) { return std::visit(ElementText(), element); }

std::string statistics_text(const TensorStatistics& statistics) {
  std::vector<std::string> parts;
  if (statistics.min) parts.push_back("min " + text_of(*statistics.min));
  if (statistics.max) parts.push_back("max " + text_of(*statistics.max));
  if (statistics.mean) parts.push_back("mean " + text_of(*statistics.mean));
  if (statistics.deviation) parts.push_back("std " + text_of(*statistics.deviation));
  parts.push_back(counted(statistics.zeros, "zero"));
  if (statistics.nans > 0) parts.push_back(fmt::format("**{}**", counted(statistics.nans, "NaN")));
  if (statistics.infinities > 0) parts.push_back(fmt::format("**{} infinite**", statistics.infinities));
  return fmt::to_string(fmt::join(parts, ", "));
}

class Hover {
 public:
  Hover(const Analysis& analysis, const Task& task)
      : analysis_(analysis), index_(analysis.index()), task_(task) {}

  std::string about(const Mention& mention) && {
    if (mention.value) {
      add_value(mention);
    } else if (const NodeId awaited = awaited_at(index_, mention)) {
      add_node(awaited);
    } else if (mention.names_value()) {
      add(fmt::format("Nothing in scope produces {}.", inline_code(mention.at.value.text())));
    } else if (mention.at.part == Part::op) {
      add_op(mention.at.node);
    } else if (mention.at.part == Part::attribute) {
      add_attribute(mention.at.node, index_[mention.at.node].attributes[mention.at.slot]);
    } else if (mention.at.node) {
      add_node(mention.at.node);
    }
    return fmt::to_string(fmt::join(paragraphs_, "\n\n"));
  }

 private:
  void add(std::string paragraph) {
    if (!paragraph.empty()) paragraphs_.push_back(std::move(paragraph));
  }

  [[nodiscard]] std::string label(NodeId id) const {
    const Node& node = index_[id];
    return inline_code(node.op.text()) + ' ' +
           inline_code(node.name.empty() ? id_of(index_, id) : std::string(node.name.text()));
  }

  /// For an input of the model: the conditions on its open sizes.
  void add_size_conditions(ValueId value) {
    const std::vector<SizeSymbol>& symbols = analysis_.sizes().symbols();
    const auto is_its_own = [&](const SizeSymbol& symbol) {
      return std::ranges::contains(symbol.places, value, &InputAxisPlace::input);
    };
    if (std::ranges::none_of(symbols, is_its_own)) return;
    std::vector<SizeCondition> conditions = size_conditions(analysis_);
    conditions.append_range(mixed_rows(analysis_));
    std::vector<std::string> lines;
    for (const SizeCondition& condition : conditions) {
      const auto is_about_it = [&](std::size_t symbol) { return is_its_own(symbols[symbol]); };
      if (condition.graph == main_graph && lines.size() < most_described &&
          (condition.never_holds || std::ranges::any_of(condition.symbols, is_about_it)))
        lines.push_back(fmt::format("- {}, for {}", inline_code(condition.words), label(condition.node)));
    }
    add(lines.empty() ? "No condition on its sizes was found."
                      : fmt::format("Its sizes are limited:\n{}", fmt::join(lines, "\n")));
    if (const std::size_t count = undecided_sizes(analysis_).size(); count > 0)
      add(fmt::format("For {}, what the sizes must be is not decided.", counted(count, "node")));
  }

  void add_value(const Mention& mention) {
    const ValueEntry& entry = index_[mention.value];
    const Fact& fact = analysis_.fact(mention.value);
    add(code_block(fmt::format("{}: {}", spell_name(entry.name.text()), spell_type(fact.type))));
    add(origin_sentence(entry) + readers_sentence(mention.value) + port_sentence(mention.at));
    if (const auto weight = Weight::of(index_, mention.value)) {
      add_weight(*weight);
    } else if (fact.elements) {
      add("Its elements are " + inline_code(to_string(*fact.elements)) + '.');
    } else if (fact.reals) {
      add(fmt::format("Its elements are `[{:.6g}]`.", fmt::join(*fact.reals, ", ")));
    }
    add_size_conditions(mention.value);
    if (entry.producer && mention.defines_value()) add_description(entry.producer);
    if (entry.producer) add_source(entry.producer);
  }

  [[nodiscard]] std::string port_line(NodeId node, Part part, std::size_t slot,
                                      const Declaration& port) const {
    std::string line = fmt::format("{} {}", part == Part::input ? "input" : "output", slot);
    if (const std::string_view name = port_name(analysis_, node, part, slot); !name.empty())
      line += " " + spell_name(name);
    const TensorDescription* description = port.description;
    if (const PortKind kind = port_kind(analysis_, node, part, slot);
        description != nullptr && kind != PortKind::required)
      line += kind == PortKind::optional ? " (optional)" : " (dynamic)";
    line += ": " + (port.type.kind == TypeKind::unknown ? "not set" : spell_port(port));
    if (description != nullptr && description->offset)
      line += fmt::format(", at offset {}", *description->offset);
    return line;
  }

  static void add_placement_lines(const Placement& placement, std::vector<std::string>& lines) {
    lines.push_back(fmt::format("stream {}", placement.stream));
    if (!placement.attached_streams.empty())
      lines.back() += fmt::format(", attached {}", fmt::join(placement.attached_streams, ", "));
    for (const ScratchMemory& workspace : placement.workspaces) {
      lines.emplace_back("workspace");
      if (workspace.size) lines.back() += fmt::format(" of {} bytes", *workspace.size);
      if (workspace.offset) lines.back() += fmt::format(" at offset {}", *workspace.offset);
    }
  }

  /// What the node itself states, in a format whose nodes do.
  void add_description(NodeId id) {
    const NodeDetails& details = *index_[id].details;
    if (!details.device.empty()) add(fmt::format("On the device {}.", inline_code(details.device)));
    if (!analysis_.model().dialect->wiring_rules().stated_types_hold) return;
    std::vector<std::string> lines;
    for (const Part part : {Part::input, Part::output}) {
      const auto ports = part == Part::input ? details.input_ports : details.output_ports;
      for (std::size_t slot = 0; slot < std::min(ports.size(), most_described); ++slot)
        lines.push_back(port_line(id, part, slot, ports[slot]));
      if (ports.size() > most_described)
        lines.push_back(fmt::format("... {} more", ports.size() - most_described));
    }
    for (const Name name : details.subgraph_names) lines.push_back("subgraph " + spell_name(name.text()));
    if (details.placement != nullptr) add_placement_lines(*details.placement, lines);
    for (const Attribute& attribute : index_[id].attributes)
      lines.push_back(fmt::format("{}={}", spell_name(attribute.name.text()), spell_value(attribute)));
    if (!lines.empty()) add(code_block(lines));
  }

  [[nodiscard]] std::string origin_sentence(const ValueEntry& entry) const {
    if (entry.producer) return fmt::format("Produced by {}.", label(entry.producer));
    const std::string graph = inline_code(path_of(index_, entry.graph));
    if (entry.kind == ValueKind::initializer) return fmt::format("A weight of {}.", graph);
    return fmt::format("An input of {}{}.", graph, entry.initializer != nullptr ? ", with a default" : "");
  }

  [[nodiscard]] std::string readers_sentence(ValueId value) const {
    std::vector<std::string> readers;
    std::size_t count = 0;
    for (NodeId last; const Use& use : index_.uses(value)) {
      if (std::exchange(last, use.node) != use.node && count++ < most_shown_readers)
        readers.push_back(label(use.node));
    }
    const std::string_view output =
        index_[value].reads > index_.uses(value).size() ? " A graph's output." : "";
    if (count == 0) return std::string(output.empty() ? " Never read." : output);
    const std::string rest =
        count > readers.size() ? fmt::format(" and {} more", count - readers.size()) : "";
    return fmt::format(" Read by {}{}.{}", fmt::join(readers, ", "), rest, output);
  }

  [[nodiscard]] std::string port_sentence(const Anchor& at) const {
    const std::string_view port =
        at.node && at.part != Part::control_input ? port_name(analysis_, at.node, at.part, at.slot) : "";
    if (port.empty()) return {};
    return fmt::format(" Here it is the {} {}.", at.part == Part::input ? "input" : "output",
                       inline_code(port));
  }

  void add_weight(const Weight& weight) {
    Tensor tensor = weight.tensor();
    tensor.name = index_[weight.value()].name;
    const std::string place = tensor.place == DataPlace::external_file
                                  ? " in " + inline_code(tensor.external->location.text())
                                  : "";
    add(fmt::format("{}, {}{}", counted(weight.elements(), "element"), counted(weight.bytes(), "byte"),
                    place));
    if (weight.bytes() > most_bytes_read) {
      add("Too large to read here; `graphlens tensor` gives its statistics.");
      return;
    }
    try {
      const TensorReading reading = read_tensor(analysis_.model(), tensor, 0, most_shown_values, task_);
      if (reading.statistics && weight.elements() > 1) add(statistics_text(*reading.statistics));
      add(inline_code(fmt::format("[{}{}]", fmt::join(std::views::transform(reading.values, text_of), ", "),
                                  weight.elements() > reading.values.size() ? ", ..." : "")));
    } catch (const FileChanged&) {
      throw;
    } catch (const IoError& error) {
      add("Its data cannot be read: " + inline_code(error.what()));
    }
  }

  void add_source(NodeId node) {
    const SourceOrigin origin = analysis_.model().dialect->origin_of(index_[node]);
    const std::string module = origin.module.empty() ? "" : " module " + inline_code(origin.module);
    if (!origin.file.empty()) {
      const std::string place =
          origin.line != 0 ? fmt::format("{}:{}", origin.file, origin.line) : origin.file;
      add(fmt::format("Exported from {}{}{}", inline_code(place), module.empty() ? "" : ", in", module));
    } else if (!module.empty()) {
      add("Exported from" + module);
    }
    if (!origin.code.empty()) add(code_block(origin.code, "python"));
  }

  void add_node(NodeId node) {
    std::string line;
    append_line(analysis_, line_of(index_, node), line);
    add(code_block(line));
    add(fmt::format("Node {} of {}.", inline_code(id_of(index_, node)),
                    inline_code(path_of(index_, index_.graph_of(node)))));
    if (const std::string_view doc = index_[node].details->doc; !doc.empty()) add(inline_code(doc));
    add_description(node);
    add_source(node);
  }

  void add_op(NodeId node) {
    const OpSchema* schema = analysis_.schema(node);
    if (const Function* callee = analysis_.callee(node)) {
      add(code_block(signature_of(*callee)));
      add(fmt::format("A function of this model, with {}.", counted(callee->body->nodes.size(), "node")));
    } else if (schema != nullptr) {
      add(code_block(signature_of(*schema)));
      if (index_.rules().has_opsets)
        add(fmt::format("As of opset {}{}; the model uses opset {}.", schema->since_version,
                        schema->domain.empty() ? "" : " of " + inline_code(schema->domain),
                        analysis_.opset_version(node)));
      const auto attributes = std::views::transform(schema->attributes, [](const AttributeSchema& attribute) {
        return inline_code(attribute.name) + (attribute.is_required ? " (required)" : "");
      });
      if (!attributes.empty()) add(fmt::format("Attributes: {}", fmt::join(attributes, ", ")));
    } else {
      add(fmt::format("graphlens has no schema for {}.", inline_code(index_[node].op.text())));
    }
    add_description(node);
    add_source(node);
    if (const std::string doc = schema != nullptr ? schema->documentation() : ""; !doc.empty())
      add("---\n\n" + op_documentation(doc));
  }

  void add_attribute(NodeId node, const Attribute& attribute) {
    add(code_block(fmt::format("{}={}", spell_name(attribute.name.text()), spell_value(attribute))));
    const OpSchema* schema = analysis_.schema(node);
    const AttributeSchema* known = schema != nullptr ? schema->attribute(attribute.name.text()) : nullptr;
    if (known == nullptr) return;
    add(fmt::format("{} attribute of {}{}.", known->is_required ? "A required" : "An optional",
                    inline_code(schema->name),
                    known->type.kind == AttributeKind::undefined ? "" : fmt::format(": {}", known->type)));
    if (!known->default_value.empty()) add(fmt::format("By default {}.", inline_code(known->default_value)));
    const auto allows = [&](const std::string& text) {
      add(fmt::format("It allows {}.", inline_code(text)));
    };
    if (!known->allowed_dtypes.empty()) allows(format_as(known->allowed_dtypes));
    if (!known->allowed_strings.empty()) allows(fmt::to_string(fmt::join(known->allowed_strings, ", ")));
    if (known->minimum)
      allows(fmt::format("at least {}{}", *known->minimum, known->type.is_list ? " long" : ""));
  }

  const Analysis& analysis_;
  const Index& index_;
  const Task& task_;
  std::vector<std::string> paragraphs_;
};

}  // namespace

std::string hover_text(const Analysis& analysis, const Mention& mention, const Task& task) {
  return Hover(analysis, task).about(mention);
}

}  // namespace graphlens::lsp
