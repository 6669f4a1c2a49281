#include "daemon/methods/targets.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>
#include <utility>

#include "core/policy/coded_rule.h"
#include "core/policy/target.h"
#include "core/policy/target_rule.h"
#include "core/support/spelling.h"
#include "daemon/config/configuration.h"
#include "daemon/config/settings.h"
#include "daemon/methods/convert.h"
#include "daemon/methods/methods.h"
#include "daemon/rpc/request.h"
#include "daemon/services.h"
#include "frontends/targets/target_file.h"
#include "frontends/targets/targets.h"
#include "frontends/targets/version.h"

namespace graphlens {
namespace {

struct ListedTarget {
  /// What `--target` takes.
  std::string name;
  TargetVersions versions;
};

/// Those that the request names; or else the built-in ones, and those of its folder's graphlens.toml.
std::vector<ListedTarget> listed_targets(Request& request) {
  const Params& params = request.params();
  const std::string place = params.has("folder") ? params.path("folder") + "/" : "";
  const auto settings_with = [&](const std::string& name) {
    return request.services().settings.settings_for({.model_path = place, .targets = {name}});
  };
  std::vector<std::string> names = params.texts("target");
  std::erase(names, "");
  if (names.empty()) {
    names.append_range(builtin_target_names() |
                       std::views::transform([](auto name) { return std::string(name); }));
    const auto configuration = settings_with(names.front()).configuration;
    const auto add = [&](const std::string& name) {
      if (!std::ranges::contains(names, name)) names.push_back(name);
    };
    std::set<std::string> named_files;
    for (const auto& [name, choice] : configuration->named_targets) {
      add(name);
      named_files.insert(choice.name_or_path);
    }
    for (const Section& section : configuration->sections) {
      for (const TargetChoice& choice : section.targets.value_or(std::vector<TargetChoice>())) {
        if (!named_files.contains(choice.name_or_path)) add(choice.name_or_path);
      }
    }
  }
  std::vector<ListedTarget> listed;
  for (const std::string& name : names) {
    const Settings settings = settings_with(name);
    const auto [bare, version] = split_version(name);
    listed.emplace_back(std::string(bare),
                        version.empty() ? *settings.target_versions.front() : settings.policy.targets);
  }
  return listed;
}

Json coded_rule_json(const CodedRule& rule, Code code) {
  return {
      {"name", rule.name}, {"code", name_of(code)}, {"explanation", rule.explanation}, {"cure", rule.cure}};
}

Json file_rule_json(const Target& target, const TargetRule& rule) {
  Json json = coded_rule_json({rule.name, rule.explanation, rule.cure}, target.code_of(rule));
  for (const TargetRule::Op& op : rule.ops) json["ops"].push_back(format_as(op));
  json["effect"] = TargetRule::effect_names[std::to_underlying(rule.effect)];
  json["when"] = rule.condition_text;
  return json;
}

std::span<const CodedRule> hazards_of(const Target& target) {
  for (const TargetCode& code : target_code()) {
    if (target.converter != nullptr && code.converter == target.converter && code.rules != nullptr)
      return code.rules();
  }
  return {};
}

/// Each rule once, with the versions in which it holds.
Json rules_json(const ListedTarget& listed) {
  Json all = Json::array();
  std::map<const void*, std::size_t> positions;
  const auto add = [&](const Target& target, const void* rule, const auto& describe_rule) {
    const auto [position, is_new] = positions.try_emplace(rule, all.size());
    if (is_new) all.emplace_back(describe_rule())["target"] = listed.name;
    all[position->second]["versions"].push_back(target.version);
  };
  for (const TargetPtr& target : std::views::reverse(listed.versions)) {
    for (const auto& rule : target->rules)
      add(*target, rule.get(), [&] { return file_rule_json(*target, *rule); });
    for (const CodedRule& rule : hazards_of(*target)) {
      if (!std::ranges::contains(target->dropped_rules, rule.name))
        add(*target, &rule, [&] { return coded_rule_json(rule, Code::converter_hazard); });
    }
  }
  return all;
}

/// Those that every target has, and the hazards of converters that only previews stand for.
Json rules_of_no_target() {
  Json all = Json::array();
  for (const CodedRule& rule : common_rules())
    all.push_back(
        coded_rule_json(rule, rule.name == rules::ir_version ? Code::ir_version : Code::unsupported_op));
  for (const TargetCode& code : target_code()) {
    if (code.converter != nullptr || code.rules == nullptr) continue;
    for (const CodedRule& rule : code.rules())
      all.emplace_back(coded_rule_json(rule, Code::converter_hazard))["target"] = code.name;
  }
  return all;
}

Json list_targets(Request& request) {
  Json result;
  for (const ListedTarget& listed : listed_targets(request)) {
    const Target& newest = *listed.versions.front();
    Json& entry = result["targets"].emplace_back();
    entry["name"] = listed.name;
    entry["description"] = newest.description;
    entry["format"] = newest.model_format;
    for (const TargetPtr& target : std::views::reverse(listed.versions)) {
      entry["versions"].push_back({{"version", target->version},
                                   {"source", text_or_null(target->source)},
                                   {"tested", text_or_null(target->tested)}});
    }
    if (request.params().has("target")) entry["rules"] = rules_json(listed);
  }
  return result;
}

}  // namespace

Json verdicts_json(Request& request, const Analysis& analysis, std::span<const TargetVerdict> verdicts) {
  constexpr auto outcomes = std::to_array<std::string_view>({"takes", "changes", "refuses", "unchecked"});
  const Settings& settings = request.settings();
  Json all = Json::array();
  for (const auto& [verdict, target, versions] :
       std::views::zip(verdicts, settings.policy.targets, settings.target_versions)) {
    Json& entry = all.emplace_back();
    entry["name"] = target->name;
    entry["version"] = target->version;
    entry["verdict"] = outcomes[std::to_underlying(verdict.outcome)];
    entry["reasons"] = verdict.reasons;
    entry["tested"] = !target->tested.empty();
    if (versions->size() == 1) continue;
    const auto oldest_first = std::views::reverse(*versions);
    const auto oldest = std::ranges::find_if(oldest_first, [&](const TargetPtr& version) {
      if (version == target) return verdict.outcome == TargetVerdict::Outcome::takes;
      return takes_model(*version, analysis, settings.policy, request.task());
    });
    entry["oldest"] = oldest != oldest_first.end() ? Json((*oldest)->version) : Json();
  }
  return all;
}

Json rule_page_json(Request& request, std::string_view name) {
  Json all = rules_of_no_target();
  for (const ListedTarget& listed : listed_targets(request)) {
    for (Json& rule : rules_json(listed)) all.push_back(std::move(rule));
  }
  Json forms = Json::array();
  Speller speller(name, /*most=*/3);
  std::set<std::string_view> names;
  for (const Code code : all_codes()) speller.consider(name_of(code));
  for (const Json& rule : all) {
    const auto& known = rule.at("name").get_ref<const std::string&>();
    if (known == name) forms.push_back(rule);
    if (names.insert(known).second) speller.consider(known);
  }
  if (forms.empty()) throw no_match("diagnostic code or rule", name, speller.nearest());
  const Json& first = forms.front();
  return {{"code", first.at("code")},
          {"rule", name},
          {"summary", first.at("explanation")},
          {"meaning", ""},
          {"example", ""},
          {"mended", ""},
          {"flags", ""},
          {"cure", first.at("cure")},
          {"forms", forms}};
}

Methods target_methods() { return {{.name = "target/list", .handle = list_targets}}; }

}  // namespace graphlens
