#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/index/interface.h"
#include "core/index/labels.h"
#include "core/passes/extract.h"
#include "core/passes/fixes.h"
#include "core/passes/rewriter.h"
#include "core/query/lookup.h"
#include "core/support/spelling.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/methods.h"
#include "daemon/methods/output.h"
#include "daemon/methods/passes.h"
#include "daemon/methods/run.h"

namespace graphlens {
namespace {

Json fix(Request& request) {
  const Output output(request);
  const Backend& backend = backend_for(request.analysis()->model());
  // A stated shape is not stale for disagreeing with one that is only being tried.
  const FixOutcome outcome =
      apply_fixes(with_stated_shapes(request.analysis(), request.task()), backend,
                  {.applies_unsafe = request.params().flag("unsafe"),
                   .review = [&](const Analysis& analysis) { return request.review(analysis); },
                   .task = request.task()});
  Json applied = Json::array();
  for (const AppliedFix& done : outcome.applied) {
    applied.push_back({{"code", name_of(done.code)},
                       {"message", done.message},
                       {"node", name_json(done.node)},
                       {"title", done.title},
                       {"safe", done.is_safe}});
  }
  const std::vector<Diagnostic> faults = request.review(*outcome.result);
  Json result{{"applied", std::move(applied)},
              {"remaining", diagnostics_json(*outcome.result, faults)},
              {"errors", count_errors(faults)}};
  if (passes_verification(request, *outcome.result, result))
    result.update(output.write(outcome.result->model()));
  return result;
}

ValueId main_value_named(const Index& index, const std::string& name) {
  const ValueId value = name.empty() ? ValueId() : index.find_value(name);
  if (!value) {
    Speller speller(name, 3);
    for (const ValueId known : index[main_graph].values) speller.consider(index[known].name.text());
    // Who names a node most likely means what it produces.
    const NodeId node = name.empty() ? NodeId() : index.find_node(name);
    if (!node || index[node].outputs.empty()) throw no_match("value", name, speller.nearest());
    throw no_match("value", name, std::vector{index[node].outputs.front().text()});
  }
  if (index[value].graph != main_graph) {
    throw RpcError(ErrorCode::request_failed, fmt::format("'{}' lies in {}; only the main graph can be cut",
                                                          name, path_of(index, index[value].graph)));
  }
  return value;
}

std::vector<ValueId> values_named(Request& request, std::string_view field) {
  std::vector<ValueId> values;
  for (const std::string& name : request.names(field)) {
    const ValueId value = main_value_named(request.analysis()->index(), name);
    if (!std::ranges::contains(values, value)) values.push_back(value);
  }
  return values;
}

Cut cut_of(Request& request) {
  Cut cut{values_named(request, "inputs"), values_named(request, "outputs")};
  if (cut.inputs.empty() && cut.outputs.empty()) Params::reject("outputs", "or 'inputs' must name a value");
  if (!cut.outputs.empty()) return cut;
  const Index& index = request.analysis()->index();
  for (const Declaration* output : index.model().main.outputs) {
    cut.outputs.push_back(main_value_named(index, std::string(output->name.text())));
  }
  if (!cut.outputs.empty()) return cut;
  for (const ValueId output : outputs_of(index, main_graph)) {
    if (output) cut.outputs.push_back(output);
  }
  return cut;
}

Json ports_json(std::span<const Declaration* const> ports) {
  Json list = Json::array();
  for (const Declaration* port : ports) list.push_back(value_json(port->name, type_of(port->type)));
  return list;
}

/// "inputs", "outputs" and "addedInputs"
Json interface_json(const Analysis& whole, const Cut& cut, const Analysis& part) {
  const Index& index = part.index();
  Json json{{"inputs", ports_json(part.model().main.inputs)},
            {"outputs", ports_json(part.model().main.outputs)},
            {"addedInputs", Json::array()}};
  if (index.rules().lists_inputs_and_outputs) {
    for (const ValueId input : std::span(index[main_graph].inputs).subspan(cut.inputs.size())) {
      if (index[input].initializer == nullptr) json["addedInputs"].push_back(name_json(index[input].name));
    }
    return json;
  }
  std::vector<ValueId> others = inputs_of(whole.index(), main_graph);
  std::erase_if(others, [&](ValueId input) { return std::ranges::contains(cut.inputs, input); });
  for (const ValueId input : inputs_of(index, main_graph)) {
    json["inputs"].push_back(value_json(index[input].name, part.type(input)));
    if (std::ranges::contains(others, whole.index().find_value(index[input].name.text())))
      json["addedInputs"].push_back(name_json(index[input].name));
  }
  json["outputs"].clear();
  for (const ValueId output : cut.outputs)
    json["outputs"].push_back(value_json(whole.index()[output].name, whole.type(output)));
  return json;
}

Json extract_part(Request& request) {
  const Output output(request);
  const AnalysisPtr& whole = request.analysis();
  const Cut cut = cut_of(request);
  ModelPtr model;
  try {
    model = extract(whole, backend_for(whole->model()), cut);
  } catch (const Refusal& refusal) {
    throw RpcError(ErrorCode::request_failed, refusal.what());
  }

  const Analysis part(model, {.custom_ops = whole->options().custom_ops}, whole.get(), request.task());
  const std::vector<Diagnostic> faults = request.review(part);
  Json result{{"nodes", model->main.nodes.size()},
              {"remaining", diagnostics_json(part, faults)},
              {"errors", count_errors(faults)}};
  result.update(interface_json(*whole, cut, part));
  result.update(output.write(*model));
  return result;
}

}  // namespace

Methods rewrite_methods() {
  return {{.name = "pass/list", .handle = list_passes},
          {.name = "pass/preview", .handle = preview_passes},
          {.name = "pass/apply", .handle = apply_passes},
          {.name = "model/fix", .handle = fix},
          {.name = "model/extract", .handle = extract_part}};
}

}  // namespace graphlens
