#include "clients/cli/report/rewrite.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "clients/cli/client.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/run.h"
#include "clients/cli/wording.h"

namespace graphlens::cli {
namespace {

template <void (*Show)(Terminal&, const Json&)>
void on_output(const Json& result, Invocation& call) {
  Show(call.out, result);
}

bool has_errors_or_refusals(const Json& result) {
  return result["errors"] != 0 || result.contains("notWritten") || !items_of(result, "uncured").empty() ||
         std::ranges::any_of(items_of(result, "skipped"),
                             [](const Json& skip) { return skip["refused"] == true; });
}

/// A full result may be far larger than the model, so for people only what they are shown is asked for.
Exit run_passes(Invocation& call, std::string_view method, void (*show)(Terminal&, const Json&, bool)) {
  Json params = call.params;
  const bool shows_steps = params.erase("steps") > 0;
  const bool in_full = params.erase("all") > 0;
  params["folder"] = std::filesystem::current_path().native();
  params["brief"] = call.format != "json" && !shows_steps && !in_full;
  ProgressBar& progress = call.client.progress();
  if (progress.is_enabled()) progress.begin_step(shown_path(text_of(params, "path")));
  const Json result = call.client.call(method, params);
  progress.hide();
  if (call.format == "json") {
    call.out.json(result);
  } else {
    show(call.out, result, in_full);
  }
  return has_errors_or_refusals(result) ? Exit::findings : Exit::ok;
}

Option passes_option() {
  return {.name = "PASSES",
          .field = "passes",
          .takes = Takes::texts,
          .help = "Passes, with commas between them; each may have options, as in NAME:key=value",
          .required = true};
}

Option output_option() {
  return {.name = "-o,--output",
          .field = "output",
          .takes = Takes::path,
          .help = "The file to write",
          .value_name = "OUT",
          .required = true};
}

Option force_option() {
  return {.name = "--force", .field = "force", .takes = Takes::nothing, .help = "Replace files that exist"};
}

Option external_data_option() {
  return {.name = "--external-data",
          .field = "externalData",
          .help = "Move the weights out to OUT.data, or into the model; by default they stay as they were",
          .choices = {"always", "never"}};
}

Option verify_option() {
  return {.name = "--verify",
          .field = "verify",
          .takes = Takes::nothing,
          .help = "Run the result and the model, and write only if they agree"};
}

Option all_option() {
  return {.name = "--all",
          .field = "all",
          .takes = Takes::nothing,
          .help = "Cut nothing short: the diff, the skipped nodes and the resolved diagnostics"};
}

Command passes_command() {
  Option model = model_option();
  model.required = false;
  return {.name = "passes",
          .summary = "List the passes, and how many places of a model each would change",
          .examples = {"graphlens passes", "graphlens passes net.onnx"},
          .options = {model, input_shape_option(), dim_option()},
          .method = "pass/list",
          .show = on_output<show_passes>};
}

Command preview_command() {
  const Option steps{.name = "--steps",
                     .field = "steps",
                     .takes = Takes::nothing,
                     .help = "Show each step's change separately"};
  return {.name = "preview",
          .summary = "Show what passes would change, and write nothing",
          .examples = {"graphlens preview net.onnx eliminate-identity,eliminate-dead",
                       "graphlens preview net.onnx simplify --steps", "graphlens preview frozen.pb tf-to-ge"},
          .options = with_run_options({model_option(), passes_option(), steps, all_option(),
                                       input_shape_option(), dim_option(), target_option()}),
          .run = [](Invocation& call) {
            return run_passes(call, "pass/preview",
                              call.params.contains("steps") ? show_each_step : show_preview);
          }};
}

Command apply_command() {
  return {.name = "apply",
          .summary = "Run passes, and write the result",
          .examples = {"graphlens apply net.onnx simplify -o small.onnx",
                       "graphlens apply net.onnx set-input-shapes --input-shape x=1,3,224,224 -o fixed.onnx"},
          .options = with_compare_options({model_option(), passes_option(), output_option(), force_option(),
                                           all_option(), external_data_option(), input_shape_option(),
                                           dim_option(), target_option(), verify_option()}),
          .run = [](Invocation& call) { return run_passes(call, "pass/apply", show_applied); }};
}

Command fix_command() {
  const Option unsafe{.name = "--unsafe",
                      .field = "unsafe",
                      .takes = Takes::nothing,
                      .help = "Also apply the fixes that may change what the model computes"};
  const Option dry_run{.name = "--dry-run",
                       .field = "dryRun",
                       .takes = Takes::nothing,
                       .help = "Say what would be done, and write nothing"};
  Option output = output_option();
  output.required = false;
  return {.name = "fix",
          .summary = "Apply every safe fix, and rewrite what a target refuses or gets wrong",
          .examples = {"graphlens fix net.onnx -o fixed.onnx",
                       "graphlens fix net.onnx --target onnxruntime@1.15 -o old.onnx --verify",
                       "graphlens fix net.onnx --unsafe -o net.onnx --force"},
          .options = with_compare_options({model_option(), output, dry_run, force_option(),
                                           external_data_option(), unsafe, target_option(), verify_option()}),
          .method = "model/fix",
          .show = [](const Json& result,
                     Invocation& call) { show_fixed(call.out, result, call.params.contains("unsafe")); },
          .has_findings = has_errors_or_refusals};
}

Command extract_command() {
  const Option inputs{.name = "--inputs",
                      .field = "inputs",
                      .takes = Takes::list,
                      .help = "The values to start from; the model's inputs are added as needed",
                      .value_name = "A,B"};
  const Option outputs{.name = "--outputs",
                       .field = "outputs",
                       .takes = Takes::list,
                       .help = "The values to end at; by default, the model's outputs",
                       .value_name = "C,D"};
  return {.name = "extract",
          .summary = "Write the part between some values as a model",
          .examples = {"graphlens extract net.onnx --inputs hidden --outputs logits -o head.onnx"},
          .options = {model_option(), inputs, outputs, output_option(), force_option(),
                      external_data_option(), input_shape_option(), dim_option()},
          .method = "model/extract",
          .show = on_output<show_extracted>,
          .has_findings = has_errors_or_refusals};
}

}  // namespace

Commands rewrite_commands() {
  return {passes_command(), preview_command(), apply_command(), fix_command(), extract_command()};
}

}  // namespace graphlens::cli
