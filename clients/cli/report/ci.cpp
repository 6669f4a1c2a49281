#include "clients/cli/report/ci.h"

#include <fmt/format.h>

#include <cctype>
#include <map>
#include <nlohmann/json.hpp>

#include "clients/cli/wording.h"
#include "protocol/escape.h"
#include "protocol/version.h"

namespace graphlens::cli {
namespace {

template <class Keep>
std::string percent_encoded(std::string_view text, Keep keep) {
  std::string encoded;
  for (const char byte : text) {
    encoded += keep(byte) ? std::string{byte} : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  }
  return encoded;
}

/// The message, with what the terminal shows under it.
std::string full_message(const Json& diagnostic) {
  std::string text = escape_unprintable(text_of(diagnostic, "message"));
  const auto add = [&](std::string_view label, std::string_view remark) {
    if (!remark.empty()) text += fmt::format("\n{}: {}", label, escape_unprintable(remark));
  };
  if (diagnostic.contains("source")) add("source", source_text(diagnostic.at("source")));
  for (const Json& note : items_of(diagnostic, "related")) add("note", text_of(note, "message"));
  add("help", text_of(diagnostic, "help"));
  add("rule", text_of(diagnostic, "rule"));
  return text;
}

std::string uri_of(std::string_view path) {
  const std::string encoded = percent_encoded(shown_path(path), [](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 || std::string_view("/-._~").contains(byte);
  });
  return encoded.starts_with('/') ? "file://" + encoded : encoded;
}

/// SARIF reads braces as placeholders.
Json sarif_message(std::string_view text) {
  std::string escaped;
  for (const char byte : text) escaped.append(byte == '{' || byte == '}' ? 2 : 1, byte);
  return {{"text", escaped}};
}

Json sarif_location(const Json& located, const std::string& uri) {
  Json location;
  location["physicalLocation"]["artifactLocation"]["uri"] = uri;
  // GitHub demands a line even of a binary file. Our columns count bytes, which SARIF's cannot.
  location["physicalLocation"]["region"]["startLine"] = located.value("line", 1);

  const bool is_node = !text_of(located, "nodeId").empty();
  std::string_view name = text_of(located, is_node ? "node" : "value");
  if (name.empty()) name = text_of(located, "nodeId");
  if (!name.empty()) {
    Json& logical = location["logicalLocations"].emplace_back();
    logical["name"] = name;
    logical["fullyQualifiedName"] = fmt::format("{}/{}", text_of(located, "graph"), name);
    logical["kind"] = is_node ? "node" : "value";
  }
  return location;
}

/// FNV-1a, which stays the same from one release to the next.
std::uint64_t fingerprint_of(const Json& diagnostic) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char* field : {"code", "graph", "node", "value"}) {
    for (const char byte : std::string(text_of(diagnostic, field)) + '\n') {
      hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
    }
  }
  return hash;
}

Json sarif_result(const Json& diagnostic, const std::string& uri) {
  const std::string_view severity = text_of(diagnostic, "severity");
  Json result;
  result["ruleId"] = diagnostic.at("code");
  result["level"] = severity == "info" ? "note" : severity;
  result["message"] = sarif_message(full_message(diagnostic));
  if (diagnostic.contains("rule")) result["properties"]["rule"] = diagnostic.at("rule");
  result["locations"].push_back(sarif_location(diagnostic, uri));
  for (std::size_t id = 0; const Json& note : items_of(diagnostic, "related")) {
    Json& location = result["relatedLocations"].emplace_back(sarif_location(note, uri));
    location["id"] = id++;
    location["message"] = sarif_message(text_of(note, "message"));
  }
  return result;
}

Json sarif_rule(const Json& page) {
  Json rule;
  rule["id"] = page.at("code");
  rule["shortDescription"] = sarif_message(text_of(page, "summary"));
  rule["fullDescription"] = sarif_message(text_of(page, "meaning"));
  rule["help"] = sarif_message(text_of(page, "cure"));
  return rule;
}

std::string github_property(std::string_view text) {
  return percent_encoded(escape_unprintable(text),
                         [](char byte) { return !std::string_view("%:,").contains(byte); });
}

}  // namespace

Json sarif_log(const Json& results, const Json& pages) {
  Json run;
  Json& driver = run["tool"]["driver"];
  driver["name"] = "graphlens";
  driver["version"] = version();
  std::map<std::string_view, std::size_t> rule_positions;
  for (const Json& page : pages) {
    rule_positions.emplace(text_of(page, "code"), rule_positions.size());
    driver["rules"].push_back(sarif_rule(page));
  }

  run["results"] = Json::array();
  for (const Json& model : results) {
    const std::string uri = uri_of(text_of(model, "path"));
    std::map<std::uint64_t, std::size_t> repeats;
    for (const Json& diagnostic : items_of(model, "diagnostics")) {
      Json& result = run["results"].emplace_back(sarif_result(diagnostic, uri));
      const std::uint64_t fingerprint = fingerprint_of(diagnostic);
      result["ruleIndex"] = rule_positions.at(text_of(diagnostic, "code"));
      result["partialFingerprints"]["primaryLocationLineHash"] =
          fmt::format("{:016x}:{}", fingerprint, ++repeats[fingerprint]);
    }
  }

  Json log;
  log["$schema"] =
      "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
  log["version"] = "2.1.0";
  log["runs"].push_back(std::move(run));
  return log;
}

void show_github_annotations(Terminal& out, const Json& result, DisplayLimit limit) {
  const std::string file = github_property(shown_path(text_of(result, "path")));
  const auto annotate = [&](const Json& diagnostic) {
    const std::string_view severity = text_of(diagnostic, "severity");
    out.verbatim(fmt::format("::{} ", severity == "info" ? "notice" : severity));
    out.write(fmt::format("file={},line={}", file, diagnostic.value("line", 1)));
    if (diagnostic.contains("column")) out.write(fmt::format(",col={}", diagnostic.value("column", 1)));
    out.write(fmt::format(",title={}::", github_property(text_of(diagnostic, "code"))));
    out.line(
        percent_encoded(full_message(diagnostic), [](char byte) { return byte != '%' && byte != '\n'; }));
  };
  std::string_view waste_severity;
  for (const Json& diagnostic : items_of(result, "diagnostics")) {
    const std::string_view severity = text_of(diagnostic, "severity");
    if (!limit.admits(severity)) continue;
    if (!limit.sums_up(result, diagnostic)) {
      annotate(diagnostic);
    } else if (waste_severity != "warning") {
      waste_severity = severity;
    }
  }
  if (!waste_severity.empty())
    annotate({{"severity", waste_severity}, {"code", "waste"}, {"message", waste_text(result)}});
}

}  // namespace graphlens::cli
