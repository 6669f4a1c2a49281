#include "daemon/methods/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/index/labels.h"
#include "core/io/file.h"
#include "core/run/comparison.h"
#include "core/run/inspection.h"
#include "core/support/parsing.h"
#include "daemon/config/settings.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/methods.h"
#include "daemon/rpc/request.h"
#include "daemon/run/worker_runtime.h"
#include "frontends/formats.h"
#include "frontends/numpy/arrays.h"
#include "os/process.h"

namespace graphlens {
namespace {

std::optional<double> tolerance_in(const Params& params, std::string_view field) {
  const Json* given = params.find(field);
  if (given == nullptr) return std::nullopt;
  const std::optional<double> number = given->is_number()   ? std::optional(given->get<double>())
                                       : given->is_string() ? parse_number<double>(given->get<std::string>())
                                                            : std::nullopt;
  if (!number || !std::isfinite(*number) || *number < 0) Params::reject(field, "must be a number, 0 or more");
  return number;
}

/// Each item is "/FILE.npz" or "NAME=/FILE.npy". Names and paths may both hold "=" and "/".
std::vector<Feed> feeds_in(const Params& params) {
  std::vector<Feed> feeds;
  for (const std::string& item : params.texts("feed")) {
    const std::size_t equals = item.starts_with('/') && stamp_of(item) ? std::string::npos : item.find("=/");
    const std::string path = equals == std::string::npos ? item : item.substr(equals + 1);
    if (!path.starts_with('/'))
      Params::reject("feed", "must hold absolute paths, as FILE.npz or NAME=FILE.npy");
    std::vector<Feed> arrays = numpy::read_arrays(*file_source(path), path);
    if (equals != std::string::npos) {
      if (arrays.size() > 1)
        throw OptionError(fmt::format("{} holds several arrays; feed it without a name", path));
      arrays.front().name = item.substr(0, equals);
    } else if (arrays.front().name.empty()) {
      throw OptionError(fmt::format("{} does not say which input it is for; feed it as NAME=FILE.npy", path));
    }
    feeds.append_range(std::views::as_rvalue(arrays));
  }
  return feeds;
}

InputOptions input_options_in(const Params& params) {
  return {.feeds = feeds_in(params), .seed = static_cast<std::uint64_t>(params.integer("seed").value_or(0))};
}

Format::MakeProgram program_maker_for(const Model& model) {
  if (!model.syntax_errors.empty()) {
    const SyntaxError& first = model.syntax_errors.front();
    throw RpcError(ErrorCode::model_has_errors,
                   fmt::format("{} cannot be run while it has a syntax error, as on line {}: {}", model.path,
                               first.where.begin.line, first.message));
  }
  for (const Format& format : formats()) {
    if (&format.backend->dialect() == model.dialect && format.make_program != nullptr)
      return format.make_program;
  }
  throw RpcError(ErrorCode::request_failed,
                 fmt::format("{} cannot be run: only ONNX models can", model.path));
}

/// Calls `work` with the runtime that the request names.
auto with_runtime(const Params& params, const Task& task, const auto& work) {
  constexpr std::int64_t longest_timeout = 1'000'000;
  // Not from graphlens.toml: a folder of models must not choose a library for us to load.
  RuntimeOptions options{
      .library =
          params.has("runtime") ? params.path("runtime") : std::string(environment("GRAPHLENS_RUNTIME")),
      .provider = params.optional_text("provider").value_or(std::string(environment("GRAPHLENS_PROVIDER")))};
  if (const auto seconds = params.integer("timeout", 1, longest_timeout))
    options.time_limit = std::chrono::seconds(*seconds);
  try {
    return work(*start_runtime(std::move(options), task));
  } catch (const RuntimeLost& lost) {
    throw RpcError(ErrorCode::request_failed, lost.what());
  } catch (const RuntimeRefusal& refusal) {
    throw RpcError(ErrorCode::request_failed, fmt::format("onnxruntime failed: {}", refusal.what()));
  }
}

/// JSON has no numbers for these.
Json element_json(double number) {
  return std::isfinite(number) ? Json(number) : Json(fmt::to_string(number));
}

Json run_inputs_json(std::span<const InputReport> inputs) {
  Json list = Json::array();
  for (const InputReport& input : inputs)
    list.emplace_back(value_json(input.name, input.type))["origin"] = input.origin;
  return list;
}

Json run_output_json(const OutputReport& output) {
  Json json = value_json(output.name, output.type);
  if (!output.statistics) return json;
  const Statistics& numbers = *output.statistics;
  const auto finite = static_cast<double>(numbers.count - numbers.nans - numbers.infinities());
  const auto if_any = [&](double number) { return finite > 0 ? Json(number) : Json(); };
  json["min"] = if_any(numbers.least);
  json["max"] = if_any(numbers.most);
  json["mean"] = if_any(numbers.sum / finite);
  json["nans"] = numbers.nans;
  json["infinities"] = numbers.infinities();
  Json& values = json["values"] = Json::array();
  for (const double element : output.first_elements) values.push_back(element_json(element));
  return json;
}

void add_not_run(Json& list, const Index& index, std::span<const NotRun> graphs,
                 const char* model = nullptr) {
  for (const NotRun& graph : graphs) {
    Json& entry = list.emplace_back();
    entry["graph"] = path_of(index, graph.graph);
    entry["reason"] = graph.reason;
    if (model != nullptr) entry["model"] = model;
  }
}

Json run_model(Request& request) {
  const AnalysisPtr& analysis = request.analysis();
  const auto make_program = program_maker_for(analysis->model());
  const InputOptions options = input_options_in(request.params());
  return with_runtime(request.params(), request.task(), [&](Runtime& runtime) {
    Inspection inspection = inspect_run(*make_program(*analysis, runtime), options);
    apply_overrides(request.settings().policy, analysis->index(), inspection.diagnostics);
    Json result;
    result["path"] = analysis->model().path;
    result["runtime"] = runtime.name();
    result["runs"] = inspection.runs;
    result["inputs"] = run_inputs_json(inspection.inputs);
    result["outputs"] = Json::array();
    for (const OutputReport& output : inspection.outputs)
      result["outputs"].push_back(run_output_json(output));
    result["diagnostics"] = diagnostics_json(*analysis, inspection.diagnostics);
    add_not_run(result["notRun"] = Json::array(), analysis->index(), inspection.not_run);
    return result;
  });
}

Json compared_output_json(const OutputComparison& output) {
  const Deviation& deviation = output.deviation;
  const bool has_measure = output.is_compared && deviation.has_same_shape &&
                           deviation.shared_nans + deviation.unequal_non_finite == 0;
  Json json = value_json(output.name, output.type);
  json["oldName"] = name_json(output.old_name);
  json["agree"] = output.agrees;
  json["compared"] = output.is_compared;
  json["maxError"] = has_measure ? Json(deviation.max_error) : Json();
  json["cosine"] = has_measure ? Json(deviation.cosine()) : Json();
  json["error"] = has_measure || !output.is_compared ? deviation.error() : Deviation::worst;
  if (deviation.part_error > 0) json["partError"] = deviation.part_error;
  if (!output.is_compared) json["message"] = "had no finite element in any run";
  if (output.agrees || !output.is_compared) return json;
  const auto dims = output.type.shape ? numbers_of(*output.type.shape) : std::nullopt;
  json["message"] = deviation.has_same_shape ? describe(deviation, dims.value_or(std::vector<std::int64_t>()))
                                             : fmt::format("is {}, and was {}", output.type, output.old_type);
  return json;
}

Json culprit_json(const Analysis& before, const Analysis& after, const Culprit& culprit) {
  const Index& index = after.index();
  Json json = node_fields_json(index, culprit.node);
  json["graph"] = path_of(index, index.graph_of(culprit.node));
  json["oldNode"] = culprit.old_node ? name_json(before.index()[culprit.old_node].name) : Json();
  json["error"] = culprit.harm;
  json["estimated"] = culprit.is_estimate;
  json["reads"] = culprit.is_reader;
  json["localError"] = culprit.deviation.largest_error();
  json["value"] = culprit.value ? name_json(index[culprit.value].name) : Json();
  json["message"] = culprit.value ? describe(culprit.deviation, culprit.dims) : "cannot be run";
  if (Json source = source_json(after.model(), index[culprit.node]); !source.is_null())
    json["source"] = std::move(source);
  return json;
}

Json remedy_json(const Index& old_index, const Remedy& remedy) {
  Json nodes = Json::array();
  for (const NodeId node : remedy.nodes)
    nodes.push_back(old_index[node].name.empty() ? Json(id_of(old_index, node))
                                                 : name_json(old_index[node].name));
  return {{"nodes", std::move(nodes)},
          {"error", remedy.deviation.error()},
          {"cosine", remedy.deviation.cosine()},
          {"quantized", remedy.quantized},
          {"stillQuantized", remedy.still_quantized}};
}

Json comparison_json(const Analysis& before, const Analysis& after, const RunComparison& comparison) {
  Json result;
  result["oldPath"] = before.model().path;
  result["path"] = after.model().path;
  result["agree"] = comparison.agree;
  result["verdict"] = comparison.verdict;
  result["runs"] = comparison.runs;
  result["tolerance"] = nullptr;
  if (!comparison.precision.empty())
    result["tolerance"] = {{"precision", comparison.precision}, {"error", comparison.allowed_error}};
  result["inputs"] = run_inputs_json(comparison.inputs);
  for (const char* list : {"outputs", "culprits", "notRun"}) result[list] = Json::array();
  for (const OutputComparison& output : comparison.outputs)
    result["outputs"].push_back(compared_output_json(output));
  for (const Culprit& culprit : comparison.culprits)
    result["culprits"].push_back(culprit_json(before, after, culprit));
  if (comparison.remedy) result["leaveInFloat"] = remedy_json(before.index(), *comparison.remedy);
  add_not_run(result["notRun"], after.index(), comparison.after.not_run, "new");
  add_not_run(result["notRun"], before.index(), comparison.before.not_run, "old");
  result["diagnostics"] = diagnostics_json(after, comparison.after.diagnostics);
  result["oldDiagnostics"] = diagnostics_json(before, comparison.before.diagnostics);
  return result;
}

Json compare_files(Request& request) {
  const AnalysisPtr before = request.analysis_of(request.params().model_path("oldPath"));
  return compare_by_running(request, *before, *request.analysis());
}

}  // namespace

Json compare_by_running(const Request& request, const Analysis& before, const Analysis& after) {
  const auto make_old = program_maker_for(before.model());
  const auto make_new = program_maker_for(after.model());
  const Params& params = request.params();
  const CompareOptions options{input_options_in(params), tolerance_in(params, "rtol"),
                               tolerance_in(params, "atol"), request.task()};
  return with_runtime(params, request.task(), [&](Runtime& runtime) {
    Json result = comparison_json(
        before, after, compare_runs(*make_old(before, runtime), *make_new(after, runtime), options));
    result["runtime"] = runtime.name();
    return result;
  });
}

bool passes_verification(Request& request, const Analysis& changed, Json& result, bool was_calibrated) {
  const bool is_asked = request.params().flag("verify");
  if (!is_asked && !was_calibrated) return true;
  const Json comparison = compare_by_running(request, *request.analysis(), changed);
  result["verification"] = comparison;
  const auto differs = [](const Json& output) {
    return output["agree"] == false && output["compared"] == true;
  };
  const auto fails = [](const Json& diagnostic) { return diagnostic["code"] == "run-failed"; };
  const bool shows_fault = std::ranges::any_of(comparison["outputs"], differs) ||
                           std::ranges::any_of(comparison["diagnostics"], fails);
  if (is_asked ? comparison["agree"] == true : !shows_fault) return true;
  result.update({{"output", nullptr}, {"files", Json::array()}, {"notWritten", comparison["verdict"]}});
  return false;
}

ValueRanges measure_ranges(const Params& params, const Analysis& analysis, const Task& task) {
  const auto make_program = program_maker_for(analysis.model());
  const InputOptions options = input_options_in(params);
  return with_runtime(params, task, [&](Runtime& runtime) {
    return measure_ranges(*make_program(analysis, runtime), options);
  });
}

Methods run_methods() {
  return {{.name = "model/run", .handle = run_model}, {.name = "model/compare", .handle = compare_files}};
}

}  // namespace graphlens
