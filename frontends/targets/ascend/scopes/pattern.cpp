#include "frontends/targets/ascend/scopes/pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/ir/port_name.h"
#include "frontends/toml/toml.h"

namespace graphlens::ascend {
namespace {

// GE's own LayerNorm also forbids a StopGradient, which tf.nn.moments makes. built_in.cpp says so
// where it matters, and reads the parameters.
constexpr std::string_view built_in_patterns = R"toml(
[[pattern]]
op = "LayerNorm"
scopes = [
  { name = "batchnorm", ops = { Sub = 1, Rsqrt = 1, Mul = 3, Identity = 0 } },
  { name = "moments", ops = { Mean = 2, SquaredDifference = 1, Squeeze = 0 } },
]
inputs = ["batchnorm/mul_1", "batchnorm/mul", "batchnorm/sub:0"]
outputs = ["batchnorm/add_1", "moments/mean", "batchnorm/Rsqrt"]

[[pattern]]
op = "ClipBoxes"
scopes = { ops = { Minimum = 1, Maximum = 1, Tile = 1, ReverseV2 = 1, TopKV2 = 0, Split = 0, Greater = 0, Squeeze = 0, Gather = 0 } }
not-under = "generate_rpn_proposals"
inputs = ["clip_boxes/Maximum:0", "clip_boxes/ReverseV2:0"]
outputs = "clip_boxes/fastrcnn_all_boxes"
)toml";

std::span<const Entry> table_at(const Entry& table, std::string_view key) {
  const Entry* inner = table.find(key);
  return inner != nullptr ? inner->table() : std::span<const Entry>();
}

const std::string& word_of(const Entry& entry) {
  if (entry.string().empty()) entry.fail(fmt::format("'{}' is empty", entry.key));
  return entry.text;
}

std::string word_at(const Entry& table, std::string_view key) {
  const Entry* entry = table.find(key);
  return entry != nullptr ? word_of(*entry) : "";
}

std::int64_t count_of(const Entry& entry) {
  if (entry.integer() < 0) entry.fail(fmt::format("'{}' cannot be negative", entry.key));
  return entry.number;
}

Entry plain_value(const Entry& entry) {
  using enum Entry::Kind;
  if (!std::ranges::contains(std::array{boolean, integer, real, string}, entry.kind))
    entry.fail("'value' must be a number, a string, true or false");
  return entry;
}

OpCount read_op_count(const Entry& entry) {
  if (entry.kind != Entry::Kind::table) return {entry.key, count_of(entry)};
  entry.allow_keys({"count", "step"});
  OpCount test{entry.key, count_of(entry.require("count")), count_of(entry.require("step"))};
  if (test.count >= test.step) entry.fail("'count' is a remainder, so it must be less than 'step'");
  return test;
}

ScopeTest read_scope_test(const Entry& table) {
  table.allow_keys({"name", "contains", "ops", "attributes", "holds"});
  ScopeTest test{.name = word_at(table, "name"), .contains = word_at(table, "contains")};
  for (const Entry& op : table_at(table, "ops")) test.ops.push_back(read_op_count(op));
  for (const Entry& label : table_at(table, "holds")) test.holds.push_back({label.key, count_of(label)});
  for (const Entry& attribute : table.items_at("attributes")) {
    attribute.allow_keys({"op", "name", "value"});
    test.attributes.push_back({word_of(attribute.require("op")), word_of(attribute.require("name")),
                               plain_value(attribute.require("value"))});
  }
  if (table.table().empty()) table.fail("a scope needs something to test, such as 'name' or 'ops'");
  return test;
}

InnerPort read_inner_port(const Entry& entry) {
  const PortName name = split_port(word_of(entry));
  return {std::string(name.node), name.has_number ? std::optional<std::size_t>(name.port) : std::nullopt};
}

Parameter read_parameter(const Entry& table) {
  constexpr auto kinds = std::to_array<std::string_view>({"int32", "float", "half", "weight"});
  Parameter parameter{.name = word_of(table.require("name"))};
  if (const Entry* value = table.find("value")) {
    table.allow_keys({"name", "value"});
    parameter.value = plain_value(*value);
    return parameter;
  }
  table.allow_keys({"name", "from", "type", "index"});
  parameter.from = read_inner_port(table.require("from"));
  parameter.kind = static_cast<Parameter::Kind>(table.require("type").choice("a type of parameter", kinds));
  if (const Entry* index = table.find("index")) {
    if (parameter.kind == Parameter::Kind::weight)
      index->fail("a weight is read whole, so it takes no 'index'");
    parameter.index = static_cast<std::size_t>(count_of(*index));
  }
  return parameter;
}

void require_known_labels(const Entry& scope, std::span<const ScopePattern> earlier) {
  std::vector<std::string_view> known;
  for (const ScopePattern& pattern : earlier) known.emplace_back(pattern.label);
  for (const Entry& label : table_at(scope, "holds")) {
    if (!std::ranges::contains(known, label.key))
      label.fail(not_among(label.key, "an earlier pattern's label", known));
  }
}

ScopePattern read_pattern(const Entry& table, std::span<const ScopePattern> earlier) {
  const bool only_labels = table.find("label") != nullptr && table.find("op") == nullptr;
  if (only_labels) table.allow_keys({"label", "scopes"});
  table.allow_keys({"op", "label", "scopes", "not-under", "inputs", "outputs", "parameters"});
  ScopePattern pattern{.op = only_labels ? "" : word_of(table.require("op")),
                       .label = word_at(table, "label")};
  if (pattern.label.empty()) pattern.label = pattern.op;
  for (const Entry& scope : table.require("scopes").items()) {
    pattern.scopes.push_back(read_scope_test(scope));
    require_known_labels(scope, earlier);
  }
  if (pattern.scopes.empty()) table.fail("'scopes' is empty");
  if (only_labels) return pattern;

  for (const Entry& part : table.items_at("not-under")) pattern.not_under.push_back(word_of(part));
  for (const Entry& port : table.items_at("inputs")) pattern.inputs.push_back(read_inner_port(port));
  for (const Entry& port : table.require("outputs").items()) pattern.outputs.push_back(read_inner_port(port));
  if (pattern.outputs.empty()) table.fail("'outputs' is empty");
  for (const Entry& entry : table.items_at("parameters")) {
    Parameter parameter = read_parameter(entry);
    if (std::ranges::contains(pattern.parameters, parameter.name, &Parameter::name))
      entry.fail(fmt::format("two parameters are named '{}'", parameter.name));
    pattern.parameters.push_back(std::move(parameter));
  }
  return pattern;
}

}  // namespace

void read_patterns(const Entry& table, std::vector<ScopePattern>& patterns) {
  table.allow_keys({"format-version", "pattern"});
  check_format_version(table);
  for (const Entry& entry : table.items_at("pattern")) patterns.push_back(read_pattern(entry, patterns));
}

void add_built_in_patterns(std::vector<ScopePattern>& patterns) {
  std::vector<ScopePattern> built_in;
  read_patterns(parse_toml(built_in_patterns, "the built-in patterns"), built_in);
  for (ScopePattern& pattern : built_in) {
    pattern.is_built_in = true;
    if (!std::ranges::contains(patterns, pattern.op, &ScopePattern::op))
      patterns.push_back(std::move(pattern));
  }
}

}  // namespace graphlens::ascend
