#include "clients/cli/commands/run.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "clients/cli/commands/commands.h"
#include "clients/cli/report/run.h"

namespace graphlens::cli {

std::vector<Option> with_run_options(std::vector<Option> options) {
  options.append_range(
      std::vector<Option>{{.name = "--feed",
                           .field = "feed",
                           .takes = Takes::named_paths,
                           .help = "Data for inputs, as FILE.npz or NAME=FILE.npy; the others are made up",
                           .value_name = "FILE"},
                          {.name = "--seed",
                           .field = "seed",
                           .takes = Takes::integer,
                           .help = "The seed of the made-up inputs (0)",
                           .value_name = "N"},
                          {.name = "--timeout",
                           .field = "timeout",
                           .takes = Takes::integer,
                           .help = "How many seconds one run may take (300)",
                           .value_name = "SECONDS"},
                          {.name = "--runtime",
                           .field = "runtime",
                           .takes = Takes::path,
                           .help = "Another build's libonnxruntime.so",
                           .value_name = "LIBRARY"},
                          {.name = "--provider",
                           .field = "provider",
                           .help = "The execution provider, such as CUDA, in place of the CPU",
                           .value_name = "NAME"}});
  return options;
}

std::vector<Option> with_compare_options(std::vector<Option> options) {
  options = with_run_options(std::move(options));
  options.push_back({.name = "--rtol",
                     .field = "rtol",
                     .help = "The relative tolerance of each element, in place of that of its dtype",
                     .value_name = "X"});
  options.push_back({.name = "--atol",
                     .field = "atol",
                     .help = "The absolute tolerance of each element",
                     .value_name = "X"});
  return options;
}

Commands run_commands() {
  return {
      {.name = "run",
       .summary = "Run a model, and show its outputs and where its numbers go wrong",
       .examples = {"graphlens run net.onnx", "graphlens run net.onnx --feed image=cat.npy"},
       .options = with_run_options({model_option(), input_shape_option(), dim_option()}),
       .method = "model/run",
       .show = [](const Json& result, Invocation& call) { show_run(call.out, result); },
       .has_findings =
           [](const Json& result) {
             return std::ranges::any_of(result["diagnostics"],
                                        [](const Json& fault) { return fault["severity"] == "error"; });
           }},
      {.name = "compare",
       .summary = "Run two models, and show whether they agree and which nodes are to blame",
       .examples = {"graphlens compare net.onnx int8.onnx",
                    "graphlens compare net.onnx half.onnx --feed batch.npz"},
       .options = with_compare_options({{.name = "OLD",
                                         .field = "oldPath",
                                         .takes = Takes::path,
                                         .help = "The reference model",
                                         .required = true},
                                        {.name = "NEW",
                                         .field = "path",
                                         .takes = Takes::path,
                                         .help = "The model to compare with it",
                                         .required = true},
                                        input_shape_option(),
                                        dim_option()}),
       .method = "model/compare",
       .show = [](const Json& result, Invocation& call) { show_comparison(call.out, result); },
       .has_findings = [](const Json& result) { return result["agree"] == false; }},
  };
}

}  // namespace graphlens::cli
