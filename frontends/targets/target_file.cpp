#include "frontends/targets/target_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <mutex>

#include "core/config/config_error.h"
#include "core/diagnostics/quirks.h"
#include "frontends/targets/rule_reader.h"
#include "frontends/targets/targets.h"
#include "frontends/targets/version.h"
#include "frontends/toml/toml.h"

namespace graphlens {
namespace {

constexpr std::array tolerable{
    quirks::unsorted_nodes,        quirks::missing_opset,     quirks::duplicate_initializer,
    quirks::initializer_not_input, quirks::untyped_output,    quirks::stale_shape,
    quirks::constant_dtype,        quirks::op_outside_opset,  quirks::unsorted_subgraph,
    quirks::sparse_value,          quirks::repeated_node_name};

const Converter* read_converter(const Entry& entry) {
  std::vector<std::string_view> names{"none"};
  std::vector<const Converter*> converters{nullptr};
  for (const TargetCode& target : target_code()) {
    if (target.converter == nullptr) continue;
    names.push_back(target.name);
    converters.push_back(target.converter);
  }
  return converters[entry.choice("a converter", names)];
}

Scrutiny read_scrutiny(const Entry& entry) {
  constexpr auto names = std::to_array<std::string_view>({"removed", "parsed", "loaded", "checked"});
  return static_cast<Scrutiny>(entry.choice("a way to treat such nodes", names));
}

DType dtype_at(const Entry& entry, std::string_view name) {
  const auto dtype = dtype_named(name);
  if (!dtype) entry.fail(not_among(name, "a dtype", dtype_names()));
  return *dtype;
}

OpsetRange read_opsets(const Entry& table, OpsetRange range) {
  if (const Entry* first = table.find("min-opset")) range.first = first->integer();
  if (const Entry* last = table.find("max-opset")) range.last = last->integer();
  if (range.first < 0) table.fail("'min-opset' is negative");
  if (range.first > range.last) table.fail("'min-opset' is above 'max-opset'");
  return range;
}

/// Lays the top of a file, or one of its versions, over a target.
class LayerReader {
 public:
  LayerReader(const Entry& document, Target& target) : sets_(document.find("dtype-sets")), target_(&target) {}

  void read(const Entry& table) {
    read_traits(table);
    if (const Entry* domains = table.find("domains")) {
      for (const Entry& domain : domains->table()) read_domain(domain);
    }
    for (const Entry& name : table.items_at("drop-rules")) target_->dropped_rules.push_back(name.string());
  }

 private:
  void read_traits(const Entry& top) {
    if (const Entry* text = top.find("description")) target_->description = text->string();
    if (const Entry* text = top.find("source")) target_->source = text->string();
    if (const Entry* text = top.find("tested")) target_->tested = text->string();
    if (const Entry* format = top.find("model-format")) target_->model_format = format->string();
    if (const Entry* version = top.find("max-ir-version")) target_->max_ir_version = version->integer();
    if (const Entry* inlines = top.find("inlines-functions")) target_->inlines_functions = inlines->boolean();
    if (const Entry* dead = top.find("dead-nodes")) target_->dead_nodes = read_scrutiny(*dead);
    if (const Entry* untaken = top.find("untaken-branches"))
      target_->untaken_branches = read_scrutiny(*untaken);
    if (const Entry* converter = top.find("converter")) target_->converter = read_converter(*converter);
    if (const Entry* dtypes = top.find("dtypes")) target_->dtypes = read_dtypes(*dtypes);
    if (const Entry* conversions = top.find("converts")) {
      target_->conversions.clear();
      for (const Entry& from : conversions->table()) {
        target_->conversions.emplace_back(dtype_at(from, from.key), dtype_at(from, from.string()));
      }
    }
    if (const Entry* tolerated = top.find("tolerates")) {
      target_->tolerated.clear();
      for (const Entry& quirk : tolerated->items()) {
        target_->tolerated.emplace_back(tolerable[quirk.choice("a fault that can be tolerated", tolerable)]);
      }
    }
  }

  [[nodiscard]] DTypeSet read_dtypes(const Entry& list) const {
    DTypeSet dtypes;
    for (const Entry& item : list.items()) {
      const Entry* set = sets_ != nullptr ? sets_->find(item.string()) : nullptr;
      for (const Entry& member : (set != nullptr ? *set : item).items()) {
        dtypes.insert(dtype_at(member, member.string()));
      }
    }
    return dtypes;
  }

  [[nodiscard]] Kernel read_kernel(const Entry& form) const {
    form.allow_keys({"min-opset", "max-opset", "dtypes"});
    Kernel kernel{.opsets = read_opsets(form, {})};
    const Entry* dtypes = form.find("dtypes");
    if (dtypes == nullptr) return kernel;
    if (dtypes->kind == Entry::Kind::table) {
      for (const Entry& limit : dtypes->table()) kernel.limits.push_back({limit.key, read_dtypes(limit)});
    } else {
      kernel.limits.push_back({.allowed = read_dtypes(*dtypes)});
    }
    return kernel;
  }

  [[nodiscard]] std::vector<Kernel> read_op(const Entry& op) const {
    if (op.kind == Entry::Kind::boolean) return std::vector<Kernel>(op.boolean() ? 1 : 0);
    std::vector<Kernel> kernels;
    for (const Entry& form : op.items()) {
      if (form.kind != Entry::Kind::table) {
        form.fail(
            fmt::format(R"('{}' takes true, false, or tables such as {{ dtypes = ["float32"] }})", op.key));
      }
      kernels.push_back(read_kernel(form));
    }
    return kernels;
  }

  void read_domain(const Entry& entry) {
    entry.allow_keys({"min-opset", "max-opset", "outside-opsets", "ops"});
    TargetDomain& domain =
        target_->domains[entry.key == "default" || entry.key == "ai.onnx" ? "" : entry.key];
    domain.opsets = read_opsets(entry, domain.opsets);
    if (const Entry* outside = entry.find("outside-opsets")) {
      constexpr auto severities = std::to_array<std::string_view>({"error", "warning"});
      domain.outside_opsets =
          outside->choice("a severity", severities) == 0 ? Severity::error : Severity::warning;
    }
    if (const Entry* ops = entry.find("ops")) {
      for (const Entry& op : ops->table()) domain.ops[op.key] = read_op(op);
    }
  }

  const Entry* sets_;
  Target* target_;
};

TargetPtr read_builtin(const Entry& entry) {
  const auto [name, version] = split_version(entry.string());
  const auto versions = builtin_versions(name);
  if (!versions) entry.fail(no_such_target(name, builtin_target_names()));
  TargetPtr target = find_version(*versions, version);
  if (!target) entry.fail(no_such_version(*versions, version));
  return target;
}

/// What the file starts from.
Target base_of(const Entry& document) {
  const Entry* base = document.find("extends");
  const Entry* fallback = document.find("falls-back-to");
  Target target{.model_format = "onnx"};
  if (base != nullptr) target = *read_builtin(*base);
  if (fallback != nullptr && base != nullptr) fallback->fail("'falls-back-to' cannot stand beside 'extends'");
  if (const Entry* shared = document.find("shares-rules"); shared != nullptr && fallback == nullptr)
    shared->fail("'shares-rules' needs 'falls-back-to'");
  if (fallback != nullptr) {
    // The two are parts of one runtime, which loads models in one way.
    const TargetPtr other = read_builtin(*fallback);
    target = *other;
    target.fallback = other;
    for (auto& [name, domain] : target.domains) domain.ops.clear();
    std::vector<std::string_view> names;
    for (const auto& rule : other->rules) names.emplace_back(rule->name);
    std::vector<std::string_view> shared;
    for (const Entry& name : document.items_at("shares-rules"))
      shared.push_back(names[name.choice("a rule of the target that this one falls back to", names)]);
    std::erase_if(target.rules, [&](const auto& rule) { return !std::ranges::contains(shared, rule->name); });
    target.conversions.clear();
  }
  target.description.clear();
  target.tested.clear();
  if (target.version.empty() || document.find("version") != nullptr)
    target.version = document.require("version").string();
  const Entry* name = document.find("name");
  target.name = name != nullptr ? name->string() : std::filesystem::path(*document.file).stem().string();
  return target;
}

struct VersionTable {
  const Entry* document;
  const Entry* table;
};
/// By major and minor version, the newest first.
using VersionTables = std::map<VersionNumber, std::vector<VersionTable>, std::greater<>>;

VersionTables version_tables(std::span<const std::shared_ptr<const Entry>> documents, const Target& newest) {
  VersionTables tables;
  for (const auto& document : documents) {
    const Entry* versions = document->find("versions");
    if (versions == nullptr) continue;
    for (const Entry& table : versions->table()) {
      if (!table.table().empty() && parse_version(table.children.front().key))
        table.fail(fmt::format(R"(a version needs quotes: [versions."{}.{}"])", table.key,
                               table.children.front().key));
      table.allow_keys({"source", "tested", "max-ir-version", "inlines-functions", "converter", "tolerates",
                        "dtypes", "converts", "domains", "drop-rules", "dead-nodes", "untaken-branches"});
      const VersionNumber number = major_and_minor(read_version(table, table.key));
      if (number >= major_and_minor(read_version(table, newest.version)))
        table.fail(fmt::format("'versions' are for those older than the file's own, {}", newest.version));
      tables[number].push_back({document.get(), &table});
    }
  }
  return tables;
}

void check_document(const Entry& document, bool is_included) {
  check_format_version(document);
  document.allow_keys({"format-version", "name",         "version",        "description",
                       "source",         "tested",       "include",        "extends",
                       "falls-back-to",  "model-format", "max-ir-version", "inlines-functions",
                       "converter",      "tolerates",    "dtypes",         "converts",
                       "dtype-sets",     "domains",      "rule",           "drop-rules",
                       "shares-rules",   "versions",     "dead-nodes",     "untaken-branches"});
  for (const std::string_view key : {"name", "include", "extends", "falls-back-to", "shares-rules"}) {
    if (const Entry* entry = is_included ? document.find(key) : nullptr)
      entry->fail(fmt::format("'{}' cannot stand in a file that is included", key));
  }
}

/// A mistyped name would drop nothing, in silence.
void check_dropped(const Entry& table, std::span<const std::string_view> known) {
  for (const Entry& name : table.items_at("drop-rules"))
    std::ignore = name.choice("a rule of this target", known);
}

std::vector<std::string_view> rule_names(const Target& base, std::span<const VersionedRule> own) {
  std::vector<std::string_view> names;
  names.reserve(base.rules.size() + own.size());
  for (const auto& rule : base.rules) names.emplace_back(rule->name);
  for (const VersionedRule& entry : own) names.emplace_back(entry.rule->name);
  for (const TargetCode& code : target_code()) {
    if (code.rules == nullptr) continue;
    for (const CodedRule& rule : code.rules()) names.push_back(rule.name);
  }
  return names;
}

/// The file's rules take the place of inherited ones of the same name.
TargetPtr with_rules(Target target, std::span<const VersionedRule> own) {
  for (const VersionedRule& entry : own)
    std::erase_if(target.rules, [&](const auto& rule) { return rule->name == entry.rule->name; });
  for (const VersionedRule& entry : own) {
    if (entry.holds_in(target.version)) target.rules.push_back(entry.rule);
  }
  std::erase_if(target.rules,
                [&](const auto& rule) { return std::ranges::contains(target.dropped_rules, rule->name); });
  return std::make_shared<const Target>(std::move(target));
}

std::shared_ptr<const Entry> builtin_document(const std::string& file) {
  const auto files = builtin_targets();
  const auto found =
      std::ranges::find(files, std::filesystem::path(file).stem().native(), &BuiltinTarget::name);
  if (found == files.end()) throw ConfigError(fmt::format("the file {} is not built in", file));
  return std::make_shared<const Entry>(parse_toml(found->text, file));
}

}  // namespace

std::vector<std::string> included_files(const Entry& document) {
  check_format_version(document);
  std::vector<std::string> paths;
  for (const Entry& entry : document.items_at("include"))
    paths.push_back(
        (std::filesystem::path(*document.file).parent_path() / entry.string()).lexically_normal());
  return paths;
}

TargetVersions read_target(std::span<const std::shared_ptr<const Entry>> documents,
                           std::span<const Dialect* const> dialects) {
  Entry top = *documents.back();
  for (const auto& document : documents) {
    check_document(*document, document != documents.back());
    if (const Entry* version = document->find("version");
        version != nullptr && top.find("version") == nullptr)
      top.children.push_back(*version);
  }
  Target target = base_of(top);
  for (const auto& document : documents) LayerReader(*document, target).read(*document);

  std::vector<VersionedRule> own;
  for (const auto& document : documents) {
    for (const Entry& table : document->items_at("rule")) own.push_back(read_rule(table, target, dialects));
  }
  const std::vector<std::string_view> names = rule_names(target, own);
  for (const auto& document : documents) check_dropped(*document, names);

  TargetVersions versions{with_rules(target, own)};
  for (const auto& [number, tables] : version_tables(documents, target)) {
    target.version = tables.front().table->key;
    target.tested.clear();
    for (const auto& [document, table] : tables) {
      check_dropped(*table, names);
      LayerReader(*document, target).read(*table);
    }
    versions.push_back(with_rules(target, own));
  }
  return versions;
}

std::shared_ptr<const TargetVersions> builtin_versions(std::string_view name) {
  struct Slot {
    std::once_flag parsed;
    std::shared_ptr<const TargetVersions> versions;
  };
  const auto names = builtin_target_names();
  static std::vector<Slot> slots(names.size());

  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return nullptr;
  Slot& slot = slots[static_cast<std::size_t>(found - names.begin())];
  std::call_once(slot.parsed, [&] {
    const auto own = builtin_document(fmt::format("{}.toml", name));
    std::vector<std::shared_ptr<const Entry>> documents;
    for (const std::string& file : included_files(*own)) documents.push_back(builtin_document(file));
    documents.push_back(own);
    slot.versions = std::make_shared<const TargetVersions>(read_target(documents));
  });
  return slot.versions;
}

TargetPtr builtin_target(std::string_view name) {
  const auto [family, version] = split_version(name);
  const auto versions = builtin_versions(family);
  return versions ? find_version(*versions, version) : nullptr;
}

std::vector<std::string_view> builtin_target_names() {
  std::vector<std::string_view> names;
  for (const BuiltinTarget& file : builtin_targets()) {
    if (!file.name.contains('.')) names.push_back(file.name);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace graphlens
