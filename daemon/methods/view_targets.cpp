#include "daemon/methods/view_targets.h"

#include <nlohmann/json.hpp>
#include <set>

#include "daemon/config/configuration.h"
#include "daemon/config/settings.h"
#include "daemon/methods/targets.h"
#include "daemon/methods/view_json.h"
#include "daemon/rpc/request.h"
#include "frontends/targets/targets.h"

namespace graphlens {

Json show_targets(Request& request) {
  constexpr std::size_t most_listed = 100;
  const RequestedScene scene(request);
  const Analysis& analysis = *scene.flow().scene().analysis;
  const Settings& settings = request.settings();

  std::set<std::string> available;
  for (const std::string_view name : builtin_target_names()) available.emplace(name);
  for (const auto& [name, choice] : settings.configuration->named_targets) available.insert(name);

  // Each is reviewed alone, since one diagnostic may speak for several.
  std::vector<TargetVerdict> verdicts;
  std::vector<std::vector<Diagnostic>> objections;
  for (Policy policy = settings.policy; const auto& target : settings.policy.targets) {
    policy.targets = {target};
    policy.scans_weights = false;
    Review alone = review_with_verdicts(analysis, policy, request.task());
    std::erase_if(alone.diagnostics, [](const Diagnostic& each) {
      return each.rule.empty() && each.severity != Severity::error;
    });
    verdicts.push_back(alone.verdicts.front());
    objections.push_back(std::move(alone.diagnostics));
  }

  Json targets = verdicts_json(request, analysis, verdicts);
  const std::vector<std::string> given = request.params().texts("target");
  for (std::size_t at = 0; at < targets.size(); ++at) {
    targets[at]["given"] = given.size() == targets.size() ? Json(given[at]) : targets[at]["name"];
    targets[at]["faults"] = faults_json(scene.flow(), objections[at], most_listed);
    targets[at]["faultCount"] = objections[at].size();
  }
  return {{"available", available}, {"targets", std::move(targets)}};
}

}  // namespace graphlens
