#include "clients/cli/watch.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "clients/cli/client.h"
#include "clients/cli/report/targets.h"
#include "clients/cli/wording.h"

namespace graphlens::cli {
namespace {

/// Without its position, since a save moves what it leaves as it was.
std::string identity_of(const Json& diagnostic) {
  return fmt::format("{} {} {} {}", text_of(diagnostic, "code"), text_of(diagnostic, "severity"),
                     text_of(diagnostic, "graph"), text_of(diagnostic, "message"));
}

/// The diagnostics of `result` that `other` lacks, in the shape of a result.
Json only_in(const Json& result, const Json& other) {
  std::map<std::string, std::int64_t> others;
  for (const Json& diagnostic : items_of(other, "diagnostics")) ++others[identity_of(diagnostic)];
  Json only{{"path", result.at("path")}, {"diagnostics", Json::array()}, {"codes", Json::object()}};
  for (const Json& diagnostic : items_of(result, "diagnostics")) {
    if (--others[identity_of(diagnostic)] >= 0) continue;
    const std::string_view code = text_of(diagnostic, "code");
    only["diagnostics"].push_back(diagnostic);
    only["codes"][code] = only["codes"].value(code, 0UZ) + 1;
  }
  return only;
}

bool was_read(const Json& result) { return !result.at("codes").contains("unreadable-model"); }

class Watch {
 public:
  Watch(Invocation& call, DisplayLimit limit) : call_(&call), limit_(limit) {}

  void subscribe(const std::vector<std::string>& paths, Json params) {
    revisions_.clear();
    for (const std::string& path : paths) {
      params["path"] = path;
      call_->client.progress().begin_step(shown_path(path));
      show(call_->client.call("model/subscribe", params));
    }
  }

  /// Returns when the daemon hangs up.
  void follow() {
    try {
      while (true) {
        Json message = call_->client.next_notification();
        if (message["method"] == "model/didChange") show(std::move(message["params"]));
        if (message["method"] == "model/didFail") show_failure(message["params"]);
      }
    } catch (const ConnectionLost& lost) {
      call_->err.write(lost.what(), Style::dim).line("; connecting again", Style::dim).flush();
    }
  }

 private:
  void show(Json result) {
    const std::string path(text_of(result, "path"));
    const auto revision = result.at("revision").get<std::uint64_t>();
    // A notification may overtake the answer to the subscription.
    if (revision < revisions_[path]) return;
    revisions_[path] = revision;

    call_->client.progress().hide();
    Terminal& out = call_->out;
    if (call_->format == "json") {
      out.json({{"models", Json::array({result})}}, /*on_one_line=*/true);
    } else if (const auto before = last_read_.find(path); before != last_read_.end() && was_read(result)) {
      show_change(before->second, result);
    } else {
      show_diagnostics(out, result, limit_);
      show_verdict(out, result);
      out.line();
    }
    if (call_->format != "json") show_target_verdicts(out, result);
    out.flush();
    // A file that cannot be read has cured nothing.
    if (was_read(result) || !last_read_.contains(path)) last_read_[path] = std::move(result);
  }

  void show_change(const Json& before, const Json& after) {
    Terminal& out = call_->out;
    const Json broken = only_in(after, before);
    const Json cured = only_in(before, after).at("diagnostics");
    out.line().line(
        fmt::format("--- {}, revision {}", shown_path(text_of(after, "path")), after.value("revision", 0UZ)),
        Style::accent);
    show_diagnostics(out, broken, limit_);
    const std::size_t listed = std::min(cured.size(), limit_.errors);
    for (std::size_t at = 0; at < listed; ++at) {
      out.write(fmt::format("cured[{}]", text_of(cured[at], "code")), Style::added);
      out.write(": ").line(text_of(cured[at], "message"));
    }
    if (listed < cured.size())
      out.line(fmt::format("... and {} more", grouped(cured.size() - listed)), Style::dim);
    show_verdict(out, after);
    out.line(
        fmt::format(" ({} new, {} cured)", grouped(broken.at("diagnostics").size()), grouped(cured.size())));
  }

  void show_failure(const Json& failure) {
    call_->err.write("error", Style::error)
        .write(": ")
        .write(shown_path(text_of(failure, "path")))
        .write(": ");
    call_->err.line(text_of(failure.at("error"), "message")).flush();
  }

  Invocation* call_;
  DisplayLimit limit_;
  std::map<std::string, std::uint64_t> revisions_;
  std::map<std::string, Json> last_read_;
};

}  // namespace

void watch(Invocation& call, const std::vector<std::string>& paths, const Json& params, DisplayLimit limit) {
  Watch session(call, limit);
  while (true) {
    session.subscribe(paths, params);
    session.follow();
  }
}

}  // namespace graphlens::cli
