#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/config/config_error.h"
#include "core/ops/dialect.h"
#include "core/passes/pipeline.h"
#include "core/passes/registry.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/output.h"
#include "daemon/methods/passes.h"
#include "daemon/rpc/request.h"
#include "frontends/formats.h"

namespace graphlens {
namespace {

Json option_json(const PassOption& option) {
  constexpr auto kinds = std::to_array<std::string_view>({"integer", "flag", "text", "path"});
  return {{"name", option.name},
          {"type", kinds.at(static_cast<std::size_t>(option.kind))},
          {"summary", option.summary},
          {"default", text_or_null(option.default_value)}};
}

Json pass_json(const Pass& pass) {
  Json options = Json::array();
  for (const PassOption& option : pass.options) options.push_back(option_json(option));
  return {{"name", pass.name},
          {"summary", pass.summary},
          {"formats", Json::array()},
          {"lossy", pass.is_lossy},
          {"steps", pass.steps},
          {"options", std::move(options)},
          {"converter", text_or_null(converter_of(pass))}};
}

/// {"places"}; where the pass cannot run, that is null, and there is a "reason".
Json places_json(const Pass& pass, const Backend& backend, Request& request) {
  const auto cannot_run = [](std::string_view reason) {
    return Json{{"places", nullptr}, {"reason", reason}};
  };
  try {
    const AnalysisPtr& analysis = request.analysis();
    Pipeline pipeline(analysis, backend, request.task());
    const std::size_t places = pipeline.run(call_of(pass, {.input_shapes = analysis->given_shapes()}));
    for (const Pipeline::Skipped& skipped : pipeline.skipped()) {
      if (skipped.is_refusal && skipped.pass == &pass) return cannot_run(skipped.reason);
    }
    return {{"places", places}};
  } catch (const OptionError& error) {
    return cannot_run(error.what());
  } catch (const ConfigError& error) {
    return cannot_run(error.what());
  }
}

}  // namespace

Json list_passes(Request& request) {
  const Backend* chosen = request.params().has("path") ? &backend_for(request.analysis()->model()) : nullptr;
  std::vector<const Pass*> listed;
  Json passes = Json::array();
  for (const Backend* backend : backends()) {
    if (chosen != nullptr && backend != chosen) continue;
    for (const Pass* pass : passes_of(*backend)) {
      request.task().throw_if_cancelled();
      const auto position =
          static_cast<std::size_t>(std::ranges::find(listed, pass->name, &Pass::name) - listed.begin());
      if (position == listed.size()) {
        listed.push_back(pass);
        passes.push_back(pass_json(*pass));
      }
      passes[position]["formats"].push_back(backend->dialect().name());
      if (chosen != nullptr) passes[position].update(places_json(*pass, *backend, request));
    }
  }
  return {{"passes", std::move(passes)}};
}

}  // namespace graphlens
