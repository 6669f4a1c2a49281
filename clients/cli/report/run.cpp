#include "clients/cli/report/run.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "clients/cli/report/table.h"
#include "clients/cli/report/text.h"
#include "clients/cli/wording.h"

namespace graphlens::cli {
namespace {

constexpr std::size_t most_run_rows = 12;

/// Only its first rows.
void show_run_table(Terminal& out, std::string_view heading, std::vector<Row> rows) {
  if (rows.empty()) return;
  const std::size_t hidden = rows.size() - std::min(rows.size(), most_run_rows);
  rows.resize(rows.size() - hidden);
  show_table(out, heading, rows, {Style::accent});
  if (hidden > 0)
    out.line(fmt::format("  ... and {} more; --format json lists them", grouped(hidden)), Style::dim);
}

std::string figure(const Json& number) {
  return number.is_number() ? fmt::format("{:.4g}", number.get<double>()) : "-";
}

void show_run_inputs(Terminal& out, const Json& result) {
  std::vector<Row> rows;
  for (const Json& input : result["inputs"])
    rows.push_back(
        {std::string(text_of(input, "name")), type_text(input), std::string(text_of(input, "origin"))});
  show_run_table(out, "inputs", std::move(rows));
}

void show_not_run(Terminal& out, const Json& result) {
  std::vector<Row> rows;
  for (const Json& graph : result["notRun"]) {
    const std::string_view model = text_of(graph, "model");
    rows.push_back({fmt::format("{}{}{}", model, model.empty() ? "" : ": ", text_of(graph, "graph")),
                    std::string(text_of(graph, "reason"))});
  }
  show_run_table(out, "never run", std::move(rows));
}

/// Returns the counts by severity.
Json show_run_diagnostics(Terminal& out, const Json& diagnostics, std::string_view path) {
  constexpr std::size_t most_of_a_code = 5;
  Json counts = Json::object();
  std::map<std::string_view, std::size_t> codes;
  for (const Json& diagnostic : diagnostics) {
    const std::string_view severity = text_of(diagnostic, "severity");
    counts[severity] = counts.value(severity, 0) + 1;
    if (++codes[text_of(diagnostic, "code")] <= most_of_a_code) show_diagnostic(out, diagnostic, path);
  }
  for (const auto& [code, count] : codes) {
    if (count <= most_of_a_code) continue;
    out.line(fmt::format("... and {} more of {}; --format json lists them", grouped(count - most_of_a_code),
                         code),
             Style::dim)
        .line();
  }
  return counts;
}

std::string numbers_text(const Json& output) {
  if (!output.contains("values")) return {};
  std::string text;
  if (!output["min"].is_null()) {
    text = output["values"].size() == 1 ? figure(output["min"])
                                        : fmt::format("from {} to {}, mean {}", figure(output["min"]),
                                                      figure(output["max"]), figure(output["mean"]));
  }
  for (const auto& [field, word] : {std::pair("nans", "NaN"), {"infinities", "infinite"}}) {
    if (output[field] != 0)
      text += fmt::format("{}{} {}", text.empty() ? "" : "; ", grouped(output[field]), word);
  }
  return text;
}

void show_compared_outputs(Terminal& out, const Json& result) {
  std::vector<Row> rows;
  for (const bool agrees : {false, true}) {
    for (const Json& output : result["outputs"]) {
      if (output["agree"] != agrees) continue;
      std::string measures = output["cosine"].is_null()
                                 ? std::string(text_of(output, "message"))
                                 : fmt::format("error {}, largest {}, cosine {:.6g}", figure(output["error"]),
                                               figure(output["maxError"]), output["cosine"].get<double>());
      if (!agrees && output.contains("partError"))
        measures +=
            fmt::format("; error {} in one of the tensors that it joins", figure(output["partError"]));
      const char* const otherwise = output["compared"] == true ? "differs" : "unknown";
      rows.push_back(
          {std::string(text_of(output, "name")), type_text(output), agrees ? "agrees" : otherwise, measures});
    }
  }
  show_run_table(out, "outputs", std::move(rows));
}

void show_culprits(Terminal& out, const Json& result) {
  std::vector<Row> rows;
  for (const Json& culprit : result["culprits"]) {
    if (culprit["value"].is_null()) continue;
    const std::string_view name = text_of(culprit, culprit["node"].is_null() ? "nodeId" : "node");
    const std::string_view old_name = text_of(culprit, "oldNode");
    rows.push_back(
        {std::string(name), std::string(text_of(culprit, "op")),
         fmt::format("{}{} at the outputs, {} in its {}{}", culprit["estimated"] == true ? "about " : "",
                     figure(culprit["error"]), figure(culprit["localError"]),
                     culprit["reads"] == true ? "quantized input" : "result",
                     old_name.empty() || old_name == name ? "" : fmt::format("; was '{}'", old_name))});
  }
  show_run_table(out, "culprits, by the error that each adds alone", std::move(rows));
}

void show_remedy(Terminal& out, const Json& remedy) {
  out.line(fmt::format(
      "With {} left in float, the error would be {} and the cosine {:.4g}; {} of {} would stay quantized.",
      counted(remedy["nodes"].size(), "node"), figure(remedy["error"]), remedy["cosine"].get<double>(),
      grouped(remedy["stillQuantized"]), counted(remedy["quantized"], "tensor")));
  out.line("--format json lists them for the quantizer, as leaveInFloat.nodes.", Style::dim).line();
}

}  // namespace

void show_run(Terminal& out, const Json& result) {
  const Json counts = show_run_diagnostics(out, result["diagnostics"], text_of(result, "path"));
  show_run_inputs(out, result);
  std::vector<Row> rows;
  for (const Json& output : result["outputs"])
    rows.push_back({std::string(text_of(output, "name")), type_text(output), numbers_text(output)});
  show_run_table(out, "outputs", std::move(rows));
  show_not_run(out, result);
  out.write(shown_path(text_of(result, "path")), Style::bold).write(": ");
  show_counts(out, counts);
  if (result["runs"] != 0)
    out.write(fmt::format(" in {} on {}", counted(result["runs"], "run"), text_of(result, "runtime")));
  if (!result["notRun"].empty())
    out.write(fmt::format("; {} never run", counted(result["notRun"].size(), "subgraph")), Style::warning);
  out.line();
}

void show_comparison(Terminal& out, const Json& result) {
  show_run_diagnostics(out, result["oldDiagnostics"], text_of(result, "oldPath"));
  show_run_diagnostics(out, result["diagnostics"], text_of(result, "path"));
  show_run_inputs(out, result);
  show_compared_outputs(out, result);
  show_culprits(out, result);
  if (result.contains("leaveInFloat")) show_remedy(out, result["leaveInFloat"]);
  show_not_run(out, result);
  out.write(text_of(result, "verdict"), result["agree"] == true ? Style::added : Style::error);
  if (result["runs"] != 0) {
    out.write(fmt::format(": {} on {}", counted(result["runs"], "run"), text_of(result, "runtime")));
    if (const Json& tolerance = result["tolerance"]; !tolerance.is_null())
      out.write(fmt::format("; {} allows an error of {}", text_of(tolerance, "precision"),
                            figure(tolerance["error"])));
  }
  out.line();
}

}  // namespace graphlens::cli
