#include <fmt/format.h>

#include <filesystem>
#include <limits>
#include <nlohmann/json.hpp>
#include <thread>

#include "clients/cli/client.h"
#include "clients/cli/command_line.h"
#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/run.h"
#include "clients/cli/terminal.h"
#include "clients/cli/view/site.h"
#include "clients/cli/wording.h"
#include "os/file.h"
#include "os/process.h"

namespace graphlens::cli {
namespace {

/// Other users can read a command line, so the browser is given a private file that leads to the address.
/// Gives that file's path. If there is no browser, the address has been printed.
std::string open_browser(const std::string& address) {
  std::string file = fmt::format("{}/view-{}.html", private_runtime_folder(), random_token().substr(0, 8));
  const std::string page =
      fmt::format(R"(<!DOCTYPE html><meta http-equiv="refresh" content="0; url={}">)", address);
  if (!write_all(create_file(file, 0600).get(), page)) throw_errno("cannot write " + file);
  start_detached({"xdg-open", file});
  return file;
}

[[noreturn]] void serve(Invocation& call, const Json& params) {
  const auto port = call.params.value("port", 0L);
  if (port > std::numeric_limits<std::uint16_t>::max()) throw UsageError("--port takes a number up to 65535");
  const HttpServer server(static_cast<std::uint16_t>(port));
  const Json page = call.client.call("model/viewPage", params);
  Site site(params, page.at("html"));
  call.client.progress().hide();

  const std::string address = fmt::format("http://127.0.0.1:{}{}", server.port(), site.root());
  if (call.format == "json") {
    call.out.json({{"url", address}}, /*on_one_line=*/true);
  } else {
    call.out.line(address);
  }
  call.out.flush();
  call.err.line("The page follows each save. Press Ctrl+C to stop.", Style::dim).flush();
  const std::string redirect = call.params.contains("noBrowser") ? "" : open_browser(address);

  std::thread([&] {
    server.serve([&](const HttpRequest& request) {
      HttpResponse response = site.respond(request);
      if (std::error_code error; response.type == "text/html") std::filesystem::remove(redirect, error);
      return response;
    });
  }).detach();
  site.follow_saves(call.client, page.at("revision"));
}

Exit run_view(Invocation& call) {
  Json params = call.params;
  if (params.contains("passes")) params["folder"] = std::filesystem::current_path().native();
  call.client.progress().begin_step(shown_path(text_of(call.params, "path")));
  if (!call.params.contains("output")) serve(call, params);

  const Json result = call.client.call("model/draw", params);
  call.client.progress().hide();
  if (call.format == "json") {
    call.out.json(result);
    return Exit::ok;
  }
  call.out.write(fmt::format("wrote {} ({}): {}", shown_path(text_of(result, "output")),
                             size_text(result.at("bytes")), counted(result.at("drawn"), "node")));
  if (const std::uint64_t folded = result.at("folded"); folded > 0) {
    call.out.write(
        fmt::format(" and {}; --around NAME shows any part in full", counted(folded, "folded group")));
  }
  call.out.line();
  return Exit::ok;
}

}  // namespace

Commands view_commands() {
  const auto option = [](std::string_view name, std::string_view field, Takes takes,
                         std::string_view value_name,
                         std::string_view help) { return Option{name, field, takes, help, value_name}; };
  return {
      {.name = "view",
       .summary = "Show the graph in a browser, or write it as .html, .svg or .dot",
       .examples = {"graphlens view net.onnx", "graphlens view net.onnx --around logits -o head.svg",
                    "graphlens view net.onnx --preview simplify"},
       .options = with_compare_options(
           {model_option(),
            option("--around", "around", Takes::text, "NAME", "Show only what is near this node or value"),
            option("--radius", "radius", Takes::integer, "N",
                   "How many edges away that may be; 3 by default"),
            option("--preview", "passes", Takes::texts, "PASSES", "Colour in what these passes would change"),
            option("--diff", "oldPath", Takes::path, "OLD", "Colour in what differs from this model"),
            option("--compare", "referencePath", Takes::path, "OLD",
                   "Run this model too, and colour in the error that each node adds"),
            {.name = "--cost",
             .field = "cost",
             .help = "Colour in where the weights' bytes or the multiply-adds go",
             .value_name = "WHAT",
             .choices = {"bytes", "multiply-adds"}},
            option("--sizes", "sizes", Takes::nothing, "",
                   "Start with the conditions on sizes, and fields to try sizes in"),
            option("-o,--output", "output", Takes::path, "FILE", "Write a .html, .svg or .dot file"),
            option("--limit", "limit", Takes::integer, "N", "Unfold a file's picture up to this many boxes"),
            option("--force", "force", Takes::nothing, "", "Replace the file if it exists"),
            option("--port", "port", Takes::integer, "N",
                   "Listen on this port of 127.0.0.1, not on any free one"),
            option("--no-browser", "noBrowser", Takes::nothing, "", "Only print the address"),
            input_shape_option(),
            dim_option(),
            target_option()}),
       .run = run_view}};
}

}  // namespace graphlens::cli
