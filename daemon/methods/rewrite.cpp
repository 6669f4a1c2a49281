#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "core/index/interface.h"
#include "core/index/labels.h"
#include "core/passes/extract.h"
#include "core/passes/fixes.h"
#include "core/passes/rewriter.h"
#include "core/query/lookup.h"
#include "core/retarget/retarget.h"
#include "core/support/spelling.h"
#include "daemon/config/settings.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/methods.h"
#include "daemon/methods/output.h"
#include "daemon/methods/passes.h"
#include "daemon/methods/run.h"
#include "frontends/formats.h"

namespace graphlens {
namespace {

Json applied_json(const AppliedFix& done) {
  return {{"code", name_of(done.code)},
          {"message", done.message},
          {"node", name_json(done.node)},
          {"title", done.title},
          {"safe", done.is_safe}};
}

Json complaint_json(const Complaint& complaint, std::string_view node, std::string_view op,
                    std::size_t count) {
  return {{"code", name_of(complaint.code)}, {"rule", complaint.rule}, {"message", complaint.message},
          {"node", text_or_null(node)},      {"op", text_or_null(op)}, {"count", count}};
}

/// One entry for each kind of complaint, with the reasons of its first node.
Json uncured_json(const Retargeted& outcome) {
  Json list = Json::array();
  std::map<std::string_view, std::size_t> positions;
  for (const Complaint& complaint : outcome.uncured) {
    const auto [entry, is_new] = positions.try_emplace(complaint.kind, list.size());
    if (!is_new) {
      Json& count = list[entry->second]["count"];
      count = count.get<std::size_t>() + 1;
      continue;
    }
    const Node& node = complaint.node ? outcome.result->index()[complaint.node] : Node();
    list.push_back(complaint_json(complaint, node.name.text(), node.op.text(), 1));
    list.back()["reasons"] = complaint.reasons;
  }
  return list;
}

Retargeted for_targets(Request& request, const AnalysisPtr& model) {
  const RetargetRequest wanted{request.settings().policy, request.task()};
  for (const Format& format : formats()) {
    if (&format.backend->dialect() == model->model().dialect && format.retarget != nullptr)
      return format.retarget(model, wanted);
  }
  return {.result = model, .uncured = complaints_of(*model, wanted)};
}

Json fix(Request& request) {
  std::optional<Output> output;
  if (!request.params().flag("dryRun")) {
    if (!request.params().has("output")) Params::reject("output", "is required: give -o OUT, or --dry-run");
    output.emplace(request);
  }
  const Backend& backend = backend_for(request.analysis()->model());
  // A stated shape is not stale for disagreeing with one that is only being tried.
  const FixOutcome fixed =
      apply_fixes(with_stated_shapes(request.analysis(), request.task()), backend,
                  {.applies_unsafe = request.params().flag("unsafe"),
                   .review = [&](const Analysis& analysis) { return request.review(analysis); },
                   .task = request.task()});
  const Retargeted outcome = for_targets(request, fixed.result);

  Json applied = Json::array();
  for (const AppliedFix& done : fixed.applied) applied.push_back(applied_json(done));
  for (const Cure& cure : outcome.cures) {
    applied.push_back(complaint_json(cure.complaint, cure.node_name, cure.op, cure.count));
    applied.back().update({{"title", cure.title}, {"safe", true}});
  }
  const std::vector<Diagnostic> faults = request.review(*outcome.result);
  Json result{{"applied", std::move(applied)},
              {"uncured", uncured_json(outcome)},
              {"remaining", diagnostics_json(*outcome.result, faults)},
              {"errors", count_errors(faults)}};
  if (passes_verification(request, *outcome.result, result)) {
    result.update(output ? output->write(outcome.result->model())
                         : Json{{"output", nullptr}, {"files", Json::array()}});
  }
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
