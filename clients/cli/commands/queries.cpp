#include "clients/cli/report/queries.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "clients/cli/client.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/report/cost.h"
#include "clients/cli/wording.h"
#include "protocol/error.h"

namespace graphlens::cli {
namespace {

constexpr std::uint64_t lines_in_a_page = 20'000;

Option name_option(std::string_view help) {
  return {.name = "NAME", .field = "name", .help = help, .required = true};
}

Option count_option(std::string_view flag, std::string_view help) {
  return {.name = flag, .field = flag.substr(2), .takes = Takes::integer, .help = help, .value_name = "N"};
}

Option text_option(std::string_view flag, std::string_view value_name, std::string_view help) {
  return {.name = flag, .field = flag.substr(2), .help = help, .value_name = value_name};
}

bool is_empty(const Json& result) { return result.at("total") == 0; }

/// The id too, where the line does not tell how to ask for the node or where it stands.
void show_listed_node(Terminal& out, const Json& node, Style style) {
  out.write(text_of(node, "text"), style);
  if (node.at("name").is_null() || text_of(node, "graph") != "main") {
    out.write(fmt::format("  ({})", text_of(node, "nodeId")), Style::dim);
  }
  out.line();
}

void show_found(const Json& result, Invocation& call) {
  for (const Json& node : result.at("nodes")) show_listed_node(call.out, node, Style::plain);
  call.out.flush();
  // On standard error, so that a pipe gets one line a node.
  if (is_empty(result)) {
    call.err.write("no node matches");
    for (const auto& [flag, value] : result.at("suggestions").items()) {
      call.err.write(fmt::format("; did you mean --{} '{}'?", flag, value.get<std::string>()));
    }
    call.err.line();
  } else if (result.at("nodes").size() < result.at("total")) {
    std::string note =
        fmt::format("{} of {}", grouped(result.at("nodes").size()), counted(result.at("total"), "node"));
    if (!result.at("nextOffset").is_null())
      note += fmt::format("; --offset {} shows the next page", serialize(result.at("nextOffset")));
    call.err.line(note, Style::dim);
  }
}

void show_trace(const Json& result, Invocation& call) {
  const Json& nodes = result.at("nodes");
  const auto distance_text = [](const Json& node) {
    const std::int64_t distance = node.at("distance");
    return distance == 0 ? std::string(">") : fmt::format("{:+}", distance);
  };
  for (const Json& node : nodes) {
    const std::size_t width =
        std::max(distance_text(nodes.front()).size(), distance_text(nodes.back()).size());
    call.out.write(fmt::format("{:>{}}  ", distance_text(node), width), Style::accent);
    show_listed_node(call.out, node, node.at("distance") == 0 ? Style::bold : Style::plain);
  }
  call.out.flush();
  const std::string_view name = text_of(call.params, "name");
  if (is_empty(result)) {
    call.err.line(
        call.params.contains("to")
            ? fmt::format("no path leads from '{}' to '{}', nor back", name, text_of(call.params, "to"))
            : fmt::format("no node lies within that many edges of '{}'", name));
  } else if (nodes.size() < result.at("total")) {
    call.err.line(fmt::format("{} of {}; --limit shows more", grouped(nodes.size()),
                              counted(result.at("total"), "node")),
                  Style::dim);
  }
}

Exit print_model(Invocation& call) {
  if (call.format == "json") {
    call.out.json(call.client.call("model/text", call.params));
    return Exit::ok;
  }
  Json params = call.params;
  std::uint64_t wanted = params.value("limit", std::numeric_limits<std::uint64_t>::max());
  for (Json revision;;) {
    const std::uint64_t count = std::min(wanted, lines_in_a_page);
    params["limit"] = count;
    const Json page = call.client.call("model/text", params);
    if (!revision.is_null() && revision != page.at("revision")) {
      throw RpcError(ErrorCode::content_modified, "the model was saved while it was being printed");
    }
    revision = page.at("revision");
    call.out.lines(text_of(page, "text"));
    wanted -= count;
    if (page.at("nextOffset").is_null()) return Exit::ok;
    if (wanted == 0) {
      call.out.flush();
      call.err.line(fmt::format("{} of {}; --offset {} shows the next page", grouped(call.params.at("limit")),
                                counted(page.at("total"), "line"), serialize(page.at("nextOffset"))),
                    Style::dim);
      return Exit::ok;
    }
    params["offset"] = page.at("nextOffset");
  }
}

Command info_command() {
  return {.name = "info",
          .summary = "Show a model's inputs, outputs, ops, weights and multiply-adds",
          .examples = {"graphlens info net.onnx", "graphlens info net.onnx --input-shape x=1,3,224,224"},
          .options = {model_option(), input_shape_option(), dim_option()},
          .method = "model/info",
          .show = [](const Json& result, Invocation& call) { show_info(call.out, result); }};
}

void show_cost_of(const Json& result, Invocation& call) {
  show_cost(call.out, result, call.params.contains("all"));
  call.out.flush();
  for (const Json& name : result.at("unusedDims")) {
    call.err.write("warning", Style::warning);
    call.err.line(fmt::format(": the model has no open size named '{}'", name.get<std::string>()));
  }
}

Command cost_command() {
  return {
      .name = "cost",
      .summary = "Show where a model's bytes, multiply-adds and memory go",
      .examples = {"graphlens cost net.onnx", "graphlens cost net.onnx --by op --dim batch=1,sequence=128"},
      .options =
          {model_option(),
           {.name = "--by",
            .field = "by",
            .help = "What to group by: module (if the model has any), op or node",
            .choices = {"module", "op", "node"}},
           count_option("--depth",
                        "How many levels of modules to tell apart; by default, down to the numbered blocks"),
           {.name = "--all", .field = "all", .takes = Takes::nothing, .help = "List the small groups too"},
           input_shape_option(),
           dim_option()},
      .method = "model/cost",
      .show = show_cost_of};
}

Command node_command() {
  return {.name = "node",
          .summary = "Show one node, graph input or weight, with its types and neighbours",
          .examples = {"graphlens node net.onnx /encoder/MatMul", "graphlens node net.onnx 'main#12'"},
          .options = {model_option(), name_option("A node's name or id, or a value's name"),
                      input_shape_option(), dim_option()},
          .method = "model/node",
          .show = [](const Json& result, Invocation& call) { show_node(call.out, result); }};
}

Command find_command() {
  return {.name = "find",
          .summary = "List the nodes that meet every given condition",
          .examples = {"graphlens find net.onnx --op Conv --attr strides=2,2",
                       "graphlens find net.onnx --op MatMul,Gemm --name '*attention*' --dtype float16"},
          .options = {model_option(),
                      {.name = "--op",
                       .field = "op",
                       .takes = Takes::list,
                       .help = "Any of these ops, as Conv,Gemm or com.microsoft::Gelu",
                       .value_name = "OP,OP"},
                      text_option("--name", "GLOB", "A pattern for the whole name, with *, ? and [...]"),
                      text_option("--dtype", "DTYPE", "The dtype of any output, as float32"),
                      {.name = "--attr",
                       .field = "attr",
                       .takes = Takes::texts,
                       .help = "An attribute's value, or just KEY for any; repeatable",
                       .value_name = "KEY=VALUE"},
                      count_option("--limit", "The most nodes to list (100)"),
                      count_option("--offset", "How many matches to skip"),
                      input_shape_option(),
                      dim_option()},
          .method = "model/find",
          .show = show_found,
          .has_findings = is_empty};
}

Command trace_command() {
  return {.name = "trace",
          .summary = "List the nodes around a node or value, or a path to another",
          .examples = {"graphlens trace net.onnx logits --up 5", "graphlens trace net.onnx mask --to logits"},
          .options = {model_option(), name_option("A node's name or id, or a value's name"),
                      count_option("--up", "How many edges to go toward the inputs (2, or 0 with --down)"),
                      count_option("--down", "How many edges to go toward the outputs (2, or 0 with --up)"),
                      text_option("--to", "NAME", "Show a shortest path to this node or value instead"),
                      count_option("--limit", "The most nodes to list (1000)"), input_shape_option(),
                      dim_option()},
          .method = "model/trace",
          .show = show_trace,
          .has_findings = is_empty};
}

Command tensor_command() {
  return {.name = "tensor",
          .summary = "Show a weight's statistics and values",
          .examples = {"graphlens tensor net.onnx fc.weight",
                       "graphlens tensor net.onnx fc.weight --offset 768 --limit 16"},
          .options = {model_option(), name_option("An initializer, or a constant node or its output"),
                      count_option("--limit", "The most values to show (256)"),
                      count_option("--offset", "How many values to skip, in row-major order")},
          .method = "model/tensor",
          .show = [](const Json& result, Invocation& call) { show_tensor(call.out, result); }};
}

Command print_command() {
  return {
      .name = "print",
      .summary = "Print a model as text: one node a line, with inferred types",
      .examples = {"graphlens print net.onnx | less -S", "graphlens print net.onnx --offset 5000 --limit 40"},
      .options = {model_option(), count_option("--limit", "The most lines to print"),
                  count_option("--offset", "How many lines to skip"), input_shape_option(), dim_option()},
      .run = print_model};
}

}  // namespace

Commands query_commands() {
  return {info_command(),  cost_command(),   node_command(), find_command(),
          trace_command(), tensor_command(), print_command()};
}

}  // namespace graphlens::cli
