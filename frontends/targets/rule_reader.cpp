#include "frontends/targets/rule_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/ops/dialect.h"
#include "core/policy/coded_rule.h"
#include "core/policy/rule_subject.h"
#include "core/support/parsing.h"
#include "core/support/spelling.h"

namespace graphlens {
namespace {

/// Above any format's newest.
constexpr std::int64_t last_opset_searched = 64;

std::string read_rule_name(const Entry& entry) {
  const std::string& name = entry.string();
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos)
    entry.fail(R"(a rule's name takes lower-case letters, digits and hyphens, as in "pool-pads")");
  if (code_named(name) || std::ranges::contains(common_rules(), name, &CodedRule::name))
    entry.fail(fmt::format("the name '{}' is taken by graphlens itself", name));
  return name;
}

TargetRule::Op read_rule_op(const Entry& entry) {
  const std::string& text = entry.string();
  const std::size_t colons = text.rfind("::");
  if (colons == std::string::npos) return {.name = text};
  const std::string domain = text.substr(0, colons);
  return {domain == "ai.onnx" ? "" : domain, text.substr(colons + 2)};
}

/// The names of every version of the rule's ops. An op that the target lists and we do not know may have any.
formula::Vocabulary vocabulary_for(const Entry& ops, const Target& target, const Dialect* dialect) {
  if (dialect == nullptr) {
    formula::Vocabulary vocabulary = RuleSubject::vocabulary({});
    vocabulary.is_open = true;
    return vocabulary;
  }
  std::vector<const OpSchema*> schemas;
  bool has_unknown_op = false;
  for (const Entry& entry : ops.items()) {
    const TargetRule::Op op = read_rule_op(entry);
    if (op.name == TargetRule::Op::any) continue;
    const OpSchema* last = nullptr;
    for (std::int64_t opset = 0; opset <= last_opset_searched; ++opset) {
      const OpSchema* schema = dialect->find_op(op.domain, op.name, opset).schema;
      if (schema != nullptr && schema != last) last = schemas.emplace_back(schema);
    }
    if (last != nullptr) continue;
    has_unknown_op = true;
    if (target.kernels(op.domain, op.name) != nullptr) continue;
    Speller speller(op.name);
    for (const auto& [domain, listed] : target.domains) {
      for (const auto& [name, kernels] : listed.ops) speller.consider(name);
    }
    entry.fail(
        fmt::format("'{}' is no op that graphlens knows or the target lists{}", op, did_you_mean(speller)));
  }
  formula::Vocabulary vocabulary = RuleSubject::vocabulary(schemas);
  vocabulary.is_open = has_unknown_op;
  return vocabulary;
}

/// On one line.
std::string without_line_breaks(std::string_view text) {
  std::string joined;
  for (const auto piece : std::views::split(text, '\n')) {
    const std::string_view line = trimmed(std::string_view(piece), " \t\r");
    if (!joined.empty() && !line.empty()) joined += ' ';
    joined += line;
  }
  return joined;
}

void read_formulas(const Entry& table, const formula::Vocabulary& vocabulary, TargetRule& rule) {
  const Entry& when = table.require("when");
  rule.condition_text = without_line_breaks(when.string());
  auto condition = formula::parse(rule.condition_text, vocabulary);
  if (!condition) when.fail(fmt::format("the condition of '{}' {}", rule.name, condition.error()));
  rule.condition = std::move(*condition);
  if (rule.effect == TargetRule::Effect::accepts) return;

  const Entry& text = table.require("message");
  auto message = MessageTemplate::parse(without_line_breaks(text.string()), vocabulary);
  if (!message) text.fail(fmt::format("the message of '{}' {}", rule.name, message.error()));
  rule.message = std::move(*message);

  const Entry* at = table.find("at");
  if (at == nullptr) return;
  rule.at = at->string();
  if (const auto known = formula::parse(rule.at, vocabulary); !known) at->fail("'at' " + known.error());
}

}  // namespace

bool VersionedRule::holds_in(std::string_view version) const {
  const auto as_long_as = [number =
                               parse_version(version).value_or(VersionNumber())](const VersionNumber& end) {
    VersionNumber parts = number;
    parts.resize(end.size());
    return parts;
  };
  return as_long_as(since) >= since && as_long_as(until) <= until;
}

VersionedRule read_rule(const Entry& table, const Target& target, std::span<const Dialect* const> dialects) {
  table.allow_keys(
      {"name", "ops", "when", "effect", "message", "explanation", "cure", "at", "since", "until"});
  TargetRule rule{.name = read_rule_name(table.require("name")),
                  .origin = fmt::format("{}:{}", *table.file, table.line)};
  const Entry& ops = table.require("ops");
  if (ops.items().empty()) ops.fail(R"('ops' is empty; write "*" for every op)");
  for (const Entry& op : ops.items()) rule.ops.push_back(read_rule_op(op));
  if (const Entry* effect = table.find("effect")) {
    rule.effect = static_cast<TargetRule::Effect>(effect->choice("an effect", TargetRule::effect_names));
    if (rule.effect == TargetRule::Effect::falls_back && !target.fallback)
      effect->fail("the effect 'falls-back' needs 'falls-back-to'");
  }
  if (const Entry* text = table.find("explanation")) rule.explanation = without_line_breaks(text->string());
  if (const Entry* text = table.find("cure")) rule.cure = without_line_breaks(text->string());
  const auto dialect = std::ranges::find(dialects, target.model_format, &Dialect::name);
  read_formulas(table, vocabulary_for(ops, target, dialect != dialects.end() ? *dialect : nullptr), rule);

  const auto end_at = [&](std::string_view key) {
    const Entry* end = table.find(key);
    if (end == nullptr) return VersionNumber();
    std::ignore = read_version(*end, target.version);
    return read_version(*end, end->string());
  };
  VersionedRule result{std::make_shared<const TargetRule>(std::move(rule)), end_at("since"), end_at("until")};
  if (!result.since.empty() && !result.holds_in(table.require("since").text))
    table.fail("'since' is after 'until'");
  return result;
}

}  // namespace graphlens
