#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "core/index/interface.h"
#include "core/index/labels.h"
#include "core/ops/dialect.h"
#include "core/query/find.h"
#include "core/query/summary.h"
#include "core/query/trace.h"
#include "core/support/parsing.h"
#include "core/support/spelling.h"
#include "core/text/text_view.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/cost.h"
#include "daemon/methods/entities.h"
#include "daemon/methods/methods.h"
#include "daemon/rpc/request.h"

namespace graphlens {
namespace {

constexpr std::size_t default_matches = 100;
constexpr std::size_t default_traced_nodes = 1000;
constexpr std::size_t default_reach = 2;
constexpr std::size_t default_lines = 50'000;
/// Of nodes or lines in one answer.
constexpr std::int64_t largest_page = 200'000;

std::size_t count_param(const Request& request, std::string_view field, std::size_t otherwise) {
  const auto count = request.params().integer(field);
  return count ? static_cast<std::size_t>(*count) : otherwise;
}

std::size_t page_size(const Request& request, std::size_t otherwise) {
  return std::min<std::size_t>(count_param(request, "limit", otherwise), largest_page);
}

Json next_offset(std::size_t offset, std::size_t count, std::size_t total) {
  return offset + count < total ? Json(offset + count) : Json();
}

Json signatures_json(const Analysis& analysis) {
  const auto entries_json = [&](const std::vector<Declaration>& entries) {
    Json list = Json::array();
    for (const Declaration& entry : entries) {
      list.push_back(value_json(
          entry.name, refine(analysis.type(analysis.index().value_of(entry)), type_of(entry.type))));
      list.back()["key"] = entry.alias.text();
    }
    return list;
  };
  Json signatures = Json::array();
  for (const ModelSignature& signature : analysis.model().signatures) {
    signatures.push_back({{"name", signature.name.text()},
                          {"method", name_json(signature.method)},
                          {"inputs", entries_json(signature.inputs)},
                          {"outputs", entries_json(signature.outputs)}});
  }
  return signatures;
}

/// Where there are signatures, the other input nodes serve saving and training.
std::vector<ValueId> served_inputs(const Index& index) {
  std::vector<ValueId> inputs;
  for (const ModelSignature& signature : index.model().signatures) {
    for (const Declaration& entry : signature.inputs) {
      if (const ValueId value = index.value_of(entry); value && !std::ranges::contains(inputs, value))
        inputs.push_back(value);
    }
  }
  return inputs.empty() ? inputs_of(index, main_graph) : inputs;
}

void add_ports(const Analysis& analysis, Json& json) {
  const Index& index = analysis.index();
  const GraphEntry& main = index[main_graph];
  Json& inputs = json["inputs"] = Json::array();
  std::size_t with_defaults = 0;
  for (const ValueId input : served_inputs(index)) {
    if (index[input].initializer != nullptr) {
      ++with_defaults;
    } else {
      inputs.push_back(value_json(index[input].name, analysis.type(input)));
    }
  }
  json["inputsWithDefaults"] = with_defaults;
  Json& outputs = json["outputs"] = Json::array();
  for (std::size_t i = 0; i < main.outputs.size(); ++i) {
    outputs.push_back(value_json(main.graph->outputs[i]->name, output_type(analysis, main_graph, i)));
  }
  if (index.rules().lists_inputs_and_outputs) return;
  json["outputsAreStated"] = states_outputs(index, main_graph);
  json["signatures"] = signatures_json(analysis);
  if (!main.outputs.empty()) return;
  for (const ValueId output : outputs_of(index, main_graph)) {
    if (output) outputs.push_back(value_json(index[output].name, analysis.type(output)));
  }
}

Json info(Request& request) {
  const Analysis& analysis = *request.analysis();
  const Model& model = analysis.model();
  const ModelSummary summary = summarise_model(analysis.index());
  Json json{{"path", request.params().model_path()},
            {"format", model.dialect->name()},
            {"irVersion", model.ir_version},
            {"producer", name_json(model.producer)},
            {"producerVersion", name_json(model.producer_version)},
            {"nodes", summary.nodes},
            {"subgraphs", summary.subgraphs},
            {"functions", std::ranges::count(model.functions, false, &Function::is_detached_graph)},
            {"ops", summary.ops}};
  json.update(cost_summary_json(request));
  Json& opsets = json["opsets"] = Json::object();
  for (const OpsetImport& opset : model.opsets) opsets[opset.domain.text()] = opset.version;
  if (!model.container.empty()) json["container"] = model.container;
  for (const Property& property : model.properties) json["properties"][property.key] = property.value;
  add_ports(analysis, json);
  return json;
}

Json listed_node_json(const Analysis& analysis, NodeId node) {
  Json json = node_brief_json(analysis.index(), node);
  json["text"] = mark_line(analysis, line_of(analysis.index(), node), 0).text;
  return json;
}

NodeFilter filter_of(Request& request) {
  const Params& params = request.params();
  NodeFilter filter{.attributes = params.texts("attr")};
  for (const std::string& list : params.texts("op")) {
    if (list.empty()) filter.ops.emplace_back();
    for (const auto op : std::views::split(list, ',')) filter.ops.emplace_back(trimmed(std::string_view(op)));
  }
  if (params.has("name")) filter.name = request.name("name");
  if (const auto dtype = params.optional_text("dtype")) {
    filter.dtype = dtype_named(*dtype);
    if (!filter.dtype)
      Params::reject("dtype", fmt::format("must be a NumPy name such as float32, not '{}'", *dtype));
  }
  return filter;
}

/// What a search that found nothing may have meant: an op that the model has, or a name that holds the
/// pattern.
Json suggestions_json(const Index& index, const NodeFilter& filter) {
  Json suggestions = Json::object();
  std::vector<std::string> meant = filter.ops;
  for (std::string& op : meant) {
    Speller speller(op, 3);
    bool is_there = false;
    for (const NodeId node : index.nodes()) {
      speller.consider(index[node].op.text());
      is_there = is_there || index[node].op == op;
    }
    if (!is_there && !speller.nearest().empty()) op = speller.nearest().front();
  }
  if (meant != filter.ops) suggestions["op"] = fmt::to_string(fmt::join(meant, ","));
  const auto holds_it = [&](NodeId node) {
    return index[node].name.text().contains(*filter.name) && index[node].name != *filter.name;
  };
  if (filter.name && std::ranges::any_of(index.nodes(), holds_it))
    suggestions["name"] = "*" + *filter.name + "*";
  return suggestions;
}

Json find(Request& request) {
  const std::size_t offset = count_param(request, "offset", 0);
  const NodeFilter filter = filter_of(request);
  const Analysis& analysis = *request.analysis();
  const FoundNodes found = find_nodes(analysis, filter, offset, page_size(request, default_matches));
  Json json{{"total", found.total},
            {"offset", offset},
            {"nextOffset", next_offset(offset, found.page.size(), found.total)}};
  Json& nodes = json["nodes"] = Json::array();
  for (const NodeId node : found.page) nodes.push_back(listed_node_json(analysis, node));
  if (found.total == 0) json["suggestions"] = suggestions_json(analysis.index(), filter);
  return json;
}

std::vector<TracedNode> traced_nodes(Request& request, Entity start) {
  const Params& params = request.params();
  const Index& index = request.analysis()->index();
  const bool has_reach = params.has("up") || params.has("down");
  if (params.has("to")) {
    if (has_reach) Params::reject("to", "cannot be given with 'up' or 'down'");
    return path_between(index, start, entity_named(request, "to"));
  }
  const std::size_t reach = has_reach ? 0 : default_reach;
  return neighbourhood(index, start, count_param(request, "up", reach), count_param(request, "down", reach));
}

Json trace(Request& request) {
  std::vector<TracedNode> traced = traced_nodes(request, entity_named(request, "name"));
  Json json{{"total", traced.size()}};
  traced.resize(std::min(traced.size(), page_size(request, default_traced_nodes)));
  std::ranges::sort(traced, {}, [](const TracedNode& step) { return std::pair(step.distance, step.node); });
  Json& nodes = json["nodes"] = Json::array();
  for (const TracedNode& step : traced) {
    nodes.push_back(listed_node_json(*request.analysis(), step.node));
    nodes.back()["distance"] = step.distance;
  }
  return json;
}

Json text(Request& request) {
  const TextView view(*request.analysis());
  const std::size_t total = view.line_count();
  const std::size_t offset = std::min(count_param(request, "offset", 0), total);
  const std::size_t count = page_size(request, default_lines);
  Json json{{"revision", request.revision()},
            {"total", total},
            {"offset", offset},
            {"nextOffset", next_offset(offset, count, total)}};
  json["text"] = view.page(static_cast<std::uint32_t>(offset + 1), static_cast<std::uint32_t>(count));
  return json;
}

}  // namespace

Methods query_methods() {
  return {{"model/info", info}, {"model/cost", describe_cost}, {"model/node", describe_node},
          {"model/find", find}, {"model/trace", trace},        {"model/tensor", describe_tensor},
          {"model/text", text}};
}

}  // namespace graphlens
