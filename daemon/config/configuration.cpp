#include "daemon/config/configuration.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <set>
#include <tuple>

#include "core/analysis/size_symbols.h"
#include "core/config/config_error.h"
#include "core/config/op_reader.h"
#include "core/ops/dialect.h"
#include "frontends/formats.h"
#include "frontends/targets/target_file.h"
#include "frontends/targets/version.h"
#include "frontends/toml/toml.h"

#include "core/support/glob.h"

namespace graphlens {
namespace {

Code code_at(const Entry& entry, std::string_view name) {
  const auto code = code_named(name);
  if (code == Code::unreadable_model) entry.fail("'unreadable-model' is always an error");
  if (code) return *code;
  std::vector<std::string_view> names;
  for (const Code known : all_codes()) names.push_back(name_of(known));
  entry.fail(not_among(name, "a diagnostic code", names));
}

Override read_severity(const Entry& entry) {
  constexpr auto choices = std::to_array<std::string_view>({"error", "warning", "info", "off"});
  return {.codes = {code_at(entry, entry.key)},
          .severity = severity_named(choices[entry.choice("a severity", choices)])};
}

/// An empty list is refused, since in an `Override` it would match everything.
std::span<const Entry> filled_list(const Entry& table, std::string_view key) {
  const Entry* list = table.find(key);
  if (list == nullptr) return {};
  if (list->items().empty()) list->fail(fmt::format("'{}' is empty, so it would match nothing", key));
  return list->items();
}

Override read_ignore(const Entry& table) {
  table.allow_keys({"code", "rule", "node", "op"});
  if (table.children.empty()) table.fail("'ignore' needs a 'code', a 'rule', a 'node' or an 'op'");
  Override ignore;
  for (const Entry& code : filled_list(table, "code")) ignore.codes.push_back(code_at(code, code.string()));
  for (const Entry& node : filled_list(table, "node")) ignore.nodes.push_back(node.string());
  for (const Entry& op : filled_list(table, "op")) ignore.ops.push_back(op.string());
  for (const Entry& rule : filled_list(table, "rule")) ignore.rules.push_back(rule.string());
  return ignore;
}

Dim read_dim(const Entry& entry) {
  const auto is_word = [](std::string_view text) {
    return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
           std::ranges::all_of(text,
                               [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c > 0x7f; });
  };
  if (entry.kind == Entry::Kind::integer && entry.number >= 0) return entry.number;
  if (entry.kind == Entry::Kind::integer && entry.number == -1) return {};
  if (entry.kind == Entry::Kind::string && is_word(entry.text)) return Dim::symbol(entry.text);
  entry.fail(fmt::format(
      R"(a dimension of '{}' must be a number from 0 up, -1 for an open size, or a name such as "batch")",
      entry.key));
}

InputShape read_input_shape(const Entry& entry) {
  if (entry.kind == Entry::Kind::table && !entry.children.empty()) {
    entry.fail(
        fmt::format(R"(a name with a dot needs quotes: "{}.{}")", entry.key, entry.children.front().key));
  }
  InputShape shape{.name = entry.key};
  for (const Entry& dim : entry.list()) shape.dims.push_back(read_dim(dim));
  return shape;
}

AskedSize read_asked_size(const Entry& entry) try {
  if (entry.kind != Entry::Kind::integer && entry.kind != Entry::Kind::string)
    entry.fail(fmt::format(R"(the size of '{}' must be a number, or a range in quotes such as "1..512")",
                           entry.key));
  return {entry.key,
          parse_size_range(entry.key,
                           entry.kind == Entry::Kind::integer ? fmt::to_string(entry.number) : entry.text)};
} catch (const OptionError& error) {
  entry.fail(error.what());
}

std::string origin_of(const Entry& entry) { return fmt::format("{}:{}: ", *entry.file, entry.line); }

TargetChoice read_target_path(const Entry& entry) {
  const auto [file, version] = split_version(entry.string());
  const auto path = std::filesystem::path(*entry.file).parent_path() / file;
  return {path.lexically_normal().string(), std::string(version), origin_of(entry)};
}

Section read_section(const Entry& table, const Configuration& configuration) {
  Section section;
  for (const Entry& path : filled_list(table, "path")) {
    section.paths.emplace_back(std::filesystem::path(path.string()).lexically_normal(), origin_of(path));
  }
  if (const Entry* targets = table.find("target")) {
    auto& chosen = section.targets.emplace();
    for (const Entry& target : targets->items()) {
      chosen.push_back(is_target_path(target.string())
                           ? read_target_path(target)
                           : configuration.target_named(target.text, origin_of(target)));
    }
  }
  if (const Entry* weights = table.find("weights")) section.weights = weights->boolean();
  if (const Entry* severities = table.find("severity")) {
    for (const Entry& entry : severities->table()) section.severities.push_back(read_severity(entry));
  }
  if (const Entry* ignores = table.find("ignore")) {
    for (const Entry& entry : ignores->items()) section.ignores.push_back(read_ignore(entry));
  }
  if (const Entry* shapes = table.find("input-shapes")) {
    for (const Entry& entry : shapes->table()) {
      section.input_shapes.push_back(read_input_shape(entry));
      section.input_names.emplace_back(entry.key, origin_of(entry));
    }
  }
  if (const Entry* dims = table.find("dims")) {
    for (const Entry& entry : dims->table()) {
      section.dims.push_back(read_asked_size(entry));
      section.input_names.emplace_back(entry.key, origin_of(entry), true);
    }
  }
  return section;
}

OpSchema read_custom_op(const Entry& table) {
  OpSchema schema = read_op_schema(table);
  schema.name = table.require("name").string();
  const Entry* domain = table.find("domain");
  if (domain != nullptr && domain->string() != "ai.onnx") schema.domain = domain->text;
  const Entry* format = table.find("format");
  if (format == nullptr) return schema;

  std::vector<std::string_view> names;
  for (const Frontend* frontend : frontends()) names.push_back(frontend->dialect().name());
  const Dialect& dialect = frontends()[format->choice("a format", names)]->dialect();
  if (domain != nullptr && dialect.wiring_rules().stated_types_hold)
    domain->fail(fmt::format("ops of the format '{}' have no domain", dialect.name()));
  schema.format = dialect.name();
  if (!dialect.wiring_rules().has_opsets) schema.since_version = 0;
  return schema;
}

std::vector<OpSchema> read_custom_ops(const Entry& list) {
  std::vector<OpSchema> ops;
  std::set<std::tuple<std::string, std::string, std::string>> seen;
  for (const Entry& table : list.items()) {
    const OpSchema& op = ops.emplace_back(read_custom_op(table));
    if (!seen.emplace(op.format, op.domain, op.name).second)
      table.fail(fmt::format("the op '{}' is declared twice", op.name));
  }
  return ops;
}

}  // namespace

bool is_target_path(std::string_view name_or_path) {
  return name_or_path.contains('/') || split_version(name_or_path).name.ends_with(".toml");
}

bool Section::applies_to(const std::string& relative_path) const {
  return paths.empty() || std::ranges::any_of(paths, [&](const WrittenText& path) {
           return matches_glob(path.text, relative_path);
         });
}

TargetChoice Configuration::target_named(std::string_view text, const std::string& origin) const {
  if (const auto named = named_targets.find(text); named != named_targets.end()) return named->second;
  const auto [name, version] = split_version(text);
  if (const auto named = named_targets.find(name); named != named_targets.end())
    return {named->second.name_or_path, std::string(version), named->second.origin};
  std::vector<std::string_view> known = builtin_target_names();
  if (is_target_path(name) || std::ranges::contains(known, name))
    return {std::string(name), std::string(version), origin};
  for (const auto& [own, choice] : named_targets) known.emplace_back(own);
  throw ConfigError(origin + no_such_target(name, known));
}

Configuration parse_configuration(std::string_view text, const std::string& file) {
  const Entry document = parse_toml(text, file);
  check_format_version(document);
  document.allow_keys({"format-version", "target", "weights", "severity", "ignore", "input-shapes", "dims",
                       "model", "targets", "op", "passes"});

  Configuration configuration;
  if (const Entry* targets = document.find("targets")) {
    for (const Entry& entry : targets->table())
      configuration.named_targets[entry.key] = read_target_path(entry);
  }
  configuration.sections.push_back(read_section(document, configuration));
  if (const Entry* models = document.find("model")) {
    for (const Entry& model : models->items()) {
      model.allow_keys({"path", "target", "weights", "severity", "ignore", "input-shapes", "dims"});
      if (model.find("path") == nullptr) model.fail("'model' lacks the key 'path'");
      configuration.sections.push_back(read_section(model, configuration));
    }
  }
  if (const Entry* ops = document.find("op")) {
    configuration.custom_ops = std::make_shared<const std::vector<OpSchema>>(read_custom_ops(*ops));
  }
  if (const Entry* passes = document.find("passes")) {
    for (const Entry& pass : passes->table()) std::ignore = pass.table();
    configuration.pass_settings = std::make_shared<const Entry>(*passes);
  }
  return configuration;
}

}  // namespace graphlens
