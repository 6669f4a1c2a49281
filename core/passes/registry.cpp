#include "core/passes/registry.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "core/analysis/input_shape.h"
#include "core/ops/dialect.h"
#include "core/passes/generic/list.h"
#include "core/passes/name_list.h"
#include "core/support/parsing.h"
#include "core/support/spelling.h"

namespace graphlens {
namespace {

struct TargetPass {
  const Backend* backend;
  std::string_view target;
  const Pass* pass;
};

std::vector<TargetPass> target_passes;

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) parts.push_back(trimmed(std::string_view(part)));
  return parts;
}

std::string_view head_of(std::string_view call) { return call.substr(0, call.find(':')); }

const Pass* pass_named(const Backend& backend, std::string_view name) {
  const std::vector<const Pass*> passes = passes_of(backend);
  const auto found = std::ranges::find(passes, name, &Pass::name);
  return found != passes.end() ? *found : nullptr;
}

bool is_count(std::string_view text) { return parse_number<std::int64_t>(text).value_or(-1) >= 0; }

const PassOption& find_option(const Pass& pass, std::string_view key) {
  const auto found = std::ranges::find(pass.options, key, &PassOption::name);
  if (found != pass.options.end()) return *found;
  if (pass.options.empty())
    throw OptionError(fmt::format("{} takes no options, but is given '{}'", pass.name, key));
  Speller speller(key);
  for (const PassOption& option : pass.options) speller.consider(option.name);
  const auto names = pass.options | std::views::transform(&PassOption::name);
  throw OptionError(fmt::format("{} has no option '{}' (it takes {}){}", pass.name, key,
                                fmt::join(names, ", "), did_you_mean(speller)));
}

/// `given` has the options that were set before.
void set_option(PassCall& call, std::string_view setting,
                std::map<std::string_view, std::string_view>& given) {
  const std::size_t equals = setting.find('=');
  const PassOption& option = find_option(*call.pass, setting.substr(0, equals));
  const bool is_flag = option.kind == PassOption::Kind::flag;
  const std::string_view bare = is_flag ? "true" : "";
  const std::string_view value = equals == std::string_view::npos ? bare : setting.substr(equals + 1);
  const auto reject = [&](std::string_view wanted) {
    throw OptionError(fmt::format("the option '{}' of {} must be {}, not '{}'", option.name, call.pass->name,
                                  wanted, value));
  };
  if (is_flag && value != "true" && value != "false") reject("true or false");
  if (option.kind == PassOption::Kind::integer && !is_count(value)) reject("a whole number");
  if (given.try_emplace(option.name, value).first->second != value) {
    throw OptionError(
        fmt::format("the option '{}' of {} is given two different values", option.name, call.pass->name));
  }
  call.options.values[std::string(option.name)] = value;
}

/// "x=1,3:input:0=batch,8": a name may have colons, and a shape has none.
void set_shapes(PassCall& call, std::string_view text) {
  std::map<std::string, Dims> given;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(':', text.find('=')), text.size());
    InputShape shape = parse_input_shape(text.substr(0, end));
    if (given.try_emplace(shape.name, shape.dims).first->second != shape.dims)
      throw OptionError(fmt::format("input '{}' is given two different shapes", shape.name));
    std::erase_if(call.options.input_shapes,
                  [&](const InputShape& other) { return other.name == shape.name; });
    call.options.input_shapes.push_back(std::move(shape));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

/// A comma ends a call, unless it stands within a shape.
std::vector<std::string> split_calls(const Backend& backend, std::string_view text) {
  std::vector<std::string> calls;
  bool is_in_shape = false;
  for (const std::string_view written : split_unescaped(text, ',')) {
    const std::string_view part = trimmed(written);
    const Pass* pass = pass_named(backend, head_of(part));
    const bool may_be_dim = pass == nullptr && head_of(part).find('-', 1) == std::string_view::npos;
    if (is_in_shape && may_be_dim) {
      calls.back() += fmt::format(",{}", part);
    } else if (!part.empty()) {
      calls.emplace_back(part);
      is_in_shape = pass != nullptr && pass->takes_input_shapes && part.contains('=');
    }
  }
  return calls;
}

}  // namespace

void register_passes(const Backend& backend, std::span<const Pass> passes) {
  for (const Pass& pass : passes) target_passes.emplace_back(&backend, "", &pass);
}

void name_converter_of_new_passes(std::string_view target) {
  for (TargetPass& each : target_passes) {
    if (each.target.empty()) each.target = target;
  }
}

std::string_view converter_of(const Pass& pass) {
  const auto found = std::ranges::find(target_passes, &pass, &TargetPass::pass);
  return found != target_passes.end() ? found->target : std::string_view();
}

std::vector<const Pass*> passes_of(const Backend& backend) {
  std::vector<const Pass*> passes;
  for (const std::span<const Pass> list : {generic_passes(), backend.passes()}) {
    for (const Pass& pass : list) passes.push_back(&pass);
  }
  for (const auto& [owner, target, pass] : target_passes) {
    if (owner == &backend) passes.push_back(pass);
  }
  return passes;
}

const Pass& find_pass(const Backend& backend, std::string_view name) {
  if (const Pass* pass = pass_named(backend, name)) return *pass;
  Speller speller(name);
  for (const Pass* pass : passes_of(backend)) speller.consider(pass->name);
  const std::string hint = did_you_mean(speller);
  throw OptionError(fmt::format("no pass for {} models is named '{}'{}", backend.dialect().name(), name,
                                hint.empty() ? "; 'graphlens passes' lists them" : hint));
}

PassCall call_of(const Pass& pass, const PassOptions& inherited) {
  PassCall call{.pass = &pass};
  for (const PassOption& option : pass.options) {
    const bool is_given = inherited.has(option.name);
    if (!is_given && option.default_value.empty()) continue;
    call.options.values.emplace(option.name, is_given ? inherited.text(option.name) : option.default_value);
  }
  if (pass.takes_input_shapes) call.options.input_shapes = inherited.input_shapes;
  return call;
}

std::vector<PassCall> parse_pipeline(const Backend& backend, std::string_view text,
                                     const std::vector<InputShape>& input_shapes) {
  std::vector<PassCall> calls;
  const Backend* present = &backend;
  for (const std::string& written : split_calls(backend, text)) {
    const std::string_view name = head_of(written);
    PassCall& call = calls.emplace_back(call_of(find_pass(*present, name), {.input_shapes = input_shapes}));
    if (call.pass->target != nullptr) present = &call.pass->target();
    const std::string_view settings =
        std::string_view(written).substr(std::min(name.size() + 1, written.size()));
    if (call.pass->takes_input_shapes) {
      set_shapes(call, settings);
    } else if (call.pass->takes_any_keys) {
      call.options.values.emplace("", settings);
    } else {
      std::map<std::string_view, std::string_view> given;
      for (const std::string_view setting : split(settings, ':')) set_option(call, setting, given);
    }
  }
  if (calls.empty()) throw OptionError("no pass is named; 'graphlens passes' lists them");
  return calls;
}

void resolve_paths(std::vector<PassCall>& calls, const std::string& folder) {
  for (PassCall& call : calls) {
    if (call.pass->takes_any_keys) continue;
    for (auto& [name, value] : call.options.values) {
      const bool is_path = find_option(*call.pass, name).kind == PassOption::Kind::path;
      if (is_path && !value.empty() && !value.starts_with('/')) value = fmt::format("{}/{}", folder, value);
    }
  }
}

}  // namespace graphlens
