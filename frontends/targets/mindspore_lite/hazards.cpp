// The search for hazards, and those that belong to no one op.

#include "frontends/targets/mindspore_lite/hazards.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "core/index/labels.h"
#include "core/index/order.h"
#include "core/io/weights.h"
#include "core/ir/elements.h"
#include "frontends/targets/mindspore_lite/quantization.h"
#include "frontends/targets/mindspore_lite/survey.h"

namespace graphlens::onnx::lite {
namespace {

auto words_of(std::string_view text) {
  return std::views::split(text, ' ') |
         std::views::transform([](auto word) { return std::string_view(word); });
}

void look_at_graphs(Survey& survey) {
  const Index& index = survey.index();
  for (const GraphId graph : survey.graphs()) {
    const GraphEntry& entry = index[graph];
    if (entry.nodes.empty() && entry.owner) {
      survey.refuses(entry.owner, hazard::empty_graph,
                     fmt::format("has no node in its {}", entry.attribute->name));
    } else if (entry.nodes.empty()) {
      survey.add(Severity::error, {}, hazard::empty_graph,
                 "the graph has no node, which MindSpore Lite's converter refuses");
    }
    std::size_t omitted = 0;
    for (const ValueId value : entry.values) {
      const Tensor* stored = index[value].initializer;
      if (stored != nullptr && stored->sparse != nullptr && index[value].reads > 0) {
        survey.add(Severity::error, at_value(index, value), hazard::sparse_initializer,
                   fmt::format("initializer '{}' is sparse, which MindSpore Lite's converter refuses",
                               index[value].name));
      }
      if (!index[value].producer || !index[value].name.empty() || ++omitted != 2) continue;
      survey.refuses(index[value].producer, hazard::omitted_outputs,
                     "omits an output, as its graph has done once before");
    }
  }
}

void look_at_unused_inputs(Survey& survey) {
  const Index& index = survey.index();
  std::set<ValueId> unused(std::from_range, index[main_graph].inputs);
  for (const NodeId node : index[main_graph].nodes) {
    if (!survey.is_needed(node)) continue;
    for (const std::span<const ValueId> read : {index.inputs(node), index.captures(node)}) {
      for (const ValueId value : read) unused.erase(value);
    }
  }
  for (const ValueId input : unused) {
    if (index[input].initializer != nullptr || survey.is_output(input)) continue;
    survey.add(Severity::error, at_value(index, input), hazard::unused_input,
               fmt::format("no output needs input '{}', which MindSpore Lite refuses", index[input].name));
  }
}

void look_at_inputs(Survey& survey) {
  const Index& index = survey.index();
  std::vector<ValueId> defaults;
  for (const ValueId input : index[main_graph].inputs) {
    const ValueEntry& entry = index[input];
    if (entry.reads == 0) continue;
    if (entry.initializer != nullptr) {
      if (!is_weight(index, input)) defaults.push_back(input);
    } else if (entry.declaration->type.kind == TypeKind::tensor && !entry.declaration->type.has_shape) {
      survey.add(
          Severity::warning, at_value(index, input), hazard::shapeless_input,
          fmt::format("input '{}' states no shape, and MindSpore Lite's converter takes it for a scalar",
                      entry.name));
    }
  }
  if (defaults.empty()) return;
  const std::string others =
      defaults.size() == 1 ? "" : fmt::format(" (as have {} more)", defaults.size() - 1);
  survey.add(Severity::warning, at_value(index, defaults.front()), hazard::input_default,
             fmt::format("input '{}' has a default{}, and MindSpore Lite's converter makes it that constant",
                         index[defaults.front()].name, others));
}

/// The ends of int64 stand for "as far as it goes", and so do those of int32.
bool is_too_wide(std::int64_t number) {
  return !std::in_range<std::int32_t>(number) && number > -INT64_MAX && number < INT64_MAX;
}

/// The first element that 32 bits cannot hold, if there is one.
std::string first_too_wide(const Model& model, const Tensor& tensor) {
  std::string found;
  const auto look = [&](std::string_view raw) {
    for (std::size_t at = 0; at < raw.size() / 8 && found.empty(); ++at) {
      if (tensor.dtype == DType::float64) {
        const double real = real_at(raw, tensor.dtype, at);
        if (std::isfinite(real) && std::abs(real) > std::numeric_limits<float>::max())
          found = fmt::to_string(real);
      } else if (const std::int64_t number = integer_at(raw, tensor.dtype, at); is_too_wide(number)) {
        found = fmt::to_string(number);
      }
    }
  };
  try {
    stream_weights(model, tensor, look);
  } catch (const FileChanged&) {
    throw;
  } catch (const IoError&) {
    return {};  // A check reports data that cannot be read.
  }
  return found;
}

/// Likewise, if the value is stored and would be narrowed.
std::string first_too_wide(const Survey& survey, ValueId value) {
  const Index& index = survey.index();
  const DType dtype = survey.analysis().type(value).dtype;
  if (dtype != DType::float64 && (dtype != DType::int64 || survey.modes().keeps_dtype)) return {};
  const Tensor* tensor = index[value].initializer;
  if (const NodeId producer = index[value].producer; producer && is_onnx(index[producer], {"Constant"})) {
    const auto listed = integers_of(index[producer], "value_ints");
    if (const auto wide = std::ranges::find_if(listed, is_too_wide); wide != listed.end())
      return fmt::to_string(*wide);
    const Attribute* literal = index[producer].attribute("value");
    if (literal != nullptr && !literal->tensors().empty()) tensor = literal->tensors().front();
  }
  if (tensor == nullptr || tensor->dtype != dtype || tensor->sparse != nullptr || !tensor->flaw.empty())
    return {};
  return first_too_wide(index.model(), *tensor);
}

void look_at_wide_constants(Survey& survey) {
  const Index& index = survey.index();
  std::map<ValueId, std::string> seen;
  const auto look = [&](NodeId node, ValueId value, std::string_view verb, const Anchor& at) {
    const DType dtype = survey.analysis().type(value).dtype;
    if (!value || (dtype != DType::int64 && dtype != DType::float64)) return;
    const auto [entry, is_new] = seen.try_emplace(value);
    if (is_new) entry->second = first_too_wide(survey, value);
    if (entry->second.empty()) return;
    survey
        .changes(node, hazard::wide_constant,
                 fmt::format("{} the constant {}, which saturates in {}", verb, entry->second,
                             dtype == DType::int64 ? "int32" : "float32"))
        .at = at;
  };
  for (const NodeId node : survey.nodes()) {
    const Node& record = index[node];
    // Our If and While only hand on what was looked at in the graphs that they stand for.
    if (!survey.is_needed(node) || (record.domain == own_domain && record.has_subgraphs)) continue;
    // A slice's bounds are clamped anyway.
    const bool is_slice = is_named(record, {"Slice"}) || is_own(record, "StridedSlice");
    for (std::size_t slot = 0; slot < (is_slice ? 1 : record.inputs.size()); ++slot)
      look(node, survey.input(node, slot), "reads", at_node(index, node, Part::input, slot));
  }
  for (const ValueId output : index[main_graph].outputs) {
    if (const NodeId producer = output ? index[output].producer : NodeId())
      look(producer, output, "gives", at_node(index, producer));
  }
}

void look_at_quant_source(Survey& survey, NodeId node, const QuantSource& source) {
  const Index& index = survey.index();
  for (const auto& [value, dtype] :
       {std::pair(source.scale, DType::float32), std::pair(source.zero_point, DType::int64)}) {
    if (!value) continue;
    const ValueEntry& entry = index[value];
    if (entry.initializer == nullptr) {
      // It sees only the values that it has converted so far.
      if (entry.producer && (entry.producer >= node || index.graph_of(node) != main_graph)) continue;
      survey.refuses(
          node, hazard::quant_storage,
          fmt::format("has a port whose quantization parameter '{}' is no initializer", entry.name));
    } else if (entry.initializer->dtype != dtype) {
      survey.changes(node, hazard::quant_storage,
                     fmt::format("has the quantization parameter '{}' of {}, whose bytes are read as {}",
                                 entry.name, entry.initializer->dtype, dtype));
    } else if (element_count(entry.initializer->dims) > 1) {
      survey.changes(
          node, hazard::quant_storage,
          fmt::format("has the quantization parameter '{}', of which only the first element is read",
                      entry.name));
    }
  }
}

void look_at_quant_params(Survey& survey) {
  const Index& index = survey.index();
  const QuantSources sources(index);
  if (sources.empty()) return;
  for (const NodeId node : survey.nodes()) {
    // A subgraph whose captures were made explicit no longer has the names that parameters go by.
    const GraphEntry& graph = index[index.graph_of(node)];
    if (index[node].has_subgraphs || (graph.owner && !index[graph.owner].domain.empty())) continue;
    for (const auto& [side, names] :
         {std::pair("input", index[node].inputs), std::pair("output", index[node].outputs)}) {
      std::size_t stored = 0;
      for (std::size_t slot = 0; slot < names.size(); ++slot) {
        const QuantSource source = sources.of(names[slot]);
        if (!source) continue;
        look_at_quant_source(survey, node, source);
        if (stored++ == slot) continue;
        survey.changes(node, hazard::quant_port,
                       fmt::format("has quantization parameters for {0} {1}, which are stored for {0} {2}",
                                   side, slot, stored - 1));
      }
    }
  }
}

void look_at_ops(Survey& survey, Stage stage, const Task& task) {
  std::multimap<std::uint32_t, const OpHazard*> by_op;
  for (const OpHazard& entry : op_hazards()) {
    for (const std::string_view op : words_of(entry.ops)) {
      const Name name = survey.index().model().store.find(op);
      if (!name.empty() && (stage == Stage::all || stage == entry.stage)) by_op.emplace(name.id(), &entry);
    }
  }
  for (const NodeId node : survey.nodes()) {
    task.throw_if_cancelled();
    const Node& record = survey.index()[node];
    if (record.domain == own_domain || record.outputs.empty()) continue;
    const auto [first, last] = by_op.equal_range(record.op.id());
    for (auto at = first; at != last; ++at) at->second->look(survey, node);
  }
}

}  // namespace

Survey::Survey(const Analysis& analysis, Modes modes)
    : analysis_(&analysis),
      modes_(modes),
      is_needed_(find_needed_nodes(index())),
      is_output_(index().values().size()) {
  for (const ValueId output : index()[main_graph].outputs) {
    if (output) is_output_[output] = true;
  }
  IdVector<NodeId, bool> is_faulty(index().nodes().size());
  for (const Diagnostic& fault : analysis.diagnostics()) {
    if (fault.at.node && fault.severity == Severity::error && fault.code != Code::unknown_op &&
        fault.quirk.empty())
      is_faulty[fault.at.node] = true;
  }
  for (const GraphId graph : index().graphs()) {
    const GraphEntry& entry = index()[graph];
    if (!is_imported(index(), graph)) continue;
    graphs_.push_back(graph);
    for (const NodeId node : entry.nodes) {
      if (!is_faulty[node] && !analysis.may_differ_from_builtin(node) && analysis.callee(node) == nullptr)
        nodes_.push_back(node);
    }
  }
}

ValueId Survey::input(NodeId node, std::size_t slot) const {
  return slot < index().inputs(node).size() ? index().inputs(node)[slot] : ValueId();
}

const Tensor* Survey::own_constant(NodeId node, std::size_t slot) const {
  const ValueId value = input(node, slot);
  return value && index()[value].graph == index().graph_of(node) ? constant(node, slot) : nullptr;
}

const Tensor* Survey::constant(NodeId node, std::size_t slot) const {
  const ValueId value = input(node, slot);
  if (!value) return nullptr;
  const ValueEntry& entry = index()[value];
  if (!entry.producer) return entry.initializer;
  const Attribute* stored = index()[entry.producer].attribute("value");
  const bool is_literal =
      is_named(index()[entry.producer], {"Constant"}) && stored != nullptr && !stored->tensors().empty();
  return is_literal && entry.graph == index().graph_of(node) ? stored->tensors().front() : nullptr;
}

Diagnostic& Survey::refuses(NodeId node, const CodedRule& rule, std::string_view what) {
  return add(Severity::error, at_node(index(), node), rule,
             fmt::format("MindSpore Lite's converter refuses {}: it {}", describe(index()[node]), what));
}

Diagnostic& Survey::changes(NodeId node, const CodedRule& rule, std::string_view what) {
  return add(Severity::warning, at_node(index(), node), rule,
             fmt::format("MindSpore Lite's converter changes {}: it {}", describe(index()[node]), what));
}

Diagnostic& Survey::add(Severity severity, const Anchor& at, const CodedRule& rule, std::string message) {
  return found_.emplace_back(Diagnostic{.code = Code::converter_hazard,
                                        .severity = severity,
                                        .at = at,
                                        .message = std::move(message),
                                        .help = std::string(rule.cure),
                                        .rule = std::string(rule.name)});
}

std::span<const CodedRule> hazard_rules() {
  static constexpr std::array all{
      hazard::empty_graph,         hazard::omitted_outputs,   hazard::unused_input,
      hazard::shapeless_input,     hazard::input_default,     hazard::input_transpose,
      hazard::wide_constant,       hazard::empty_input,       hazard::captured_input,
      hazard::control_name,        hazard::softmax_import,    hazard::one_hot_values,
      hazard::pad_amounts,         hazard::einsum_form,       hazard::deform_conv_weight,
      hazard::quant_storage,       hazard::quant_port,        hazard::quantize_inputs,
      hazard::quantize_per_tensor, hazard::quantize_unpaired, hazard::sparse_initializer};
  return all;
}

bool may_have_hazards(const Model& model, Stage stage) {
  if (stage == Stage::all || stage == Stage::inputs || stage == Stage::quant_params) return true;
  return std::ranges::any_of(op_hazards(), [&](const OpHazard& entry) {
    return entry.stage == stage && std::ranges::any_of(words_of(entry.ops), [&](std::string_view op) {
             return mentions(model, {op});
           });
  });
}

std::vector<Diagnostic> find_hazards(const Analysis& analysis, Stage stage, Modes modes, const Task& task) {
  Survey survey(analysis, modes);
  const auto covers = [&](Stage part) { return stage == Stage::all || stage == part; };
  if (covers(Stage::parsing)) {
    look_at_graphs(survey);
    look_at_unused_inputs(survey);
  }
  if (covers(Stage::quant_params)) look_at_quant_params(survey);
  if (covers(Stage::inputs)) {
    look_at_inputs(survey);
    look_at_wide_constants(survey);
  }
  look_at_ops(survey, stage, task);

  std::vector<Diagnostic> found = survey.take();
  std::set<std::pair<NodeId, std::string>> seen;
  std::erase_if(found, [&](const Diagnostic& one) { return !seen.emplace(one.at.node, one.message).second; });
  sort_diagnostics(found);
  return found;
}

}  // namespace graphlens::onnx::lite
