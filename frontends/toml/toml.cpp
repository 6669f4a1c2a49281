#include "frontends/toml/toml.h"

#include <fmt/format.h>

// toml++ asserts on some bad input, such as `[>]`, just before it would report the error.
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>
#include <algorithm>

#include "core/config/config_error.h"

namespace graphlens {
namespace {

constexpr std::size_t deepest_nesting = 16;
/// toml++ recurses once for each dot of a key, with no limit of its own.
constexpr std::ptrdiff_t most_dots = 10'000;

Entry convert(const toml::node& node, std::string_view key, const Entry& parent, std::size_t depth) {
  Entry entry{.key = std::string(key), .file = parent.file, .line = std::max(node.source().begin.line, 1U)};
  if (depth > deepest_nesting) entry.fail(fmt::format("values are nested over {} deep", deepest_nesting));

  if (const auto* table = node.as_table()) {
    entry.kind = Entry::Kind::table;
    for (const auto& [name, child] : *table)
      entry.children.push_back(convert(child, name.str(), entry, depth + 1));
    std::ranges::stable_sort(entry.children, {}, &Entry::line);
  } else if (const auto* array = node.as_array()) {
    entry.kind = Entry::Kind::list;
    for (const toml::node& child : *array) entry.children.push_back(convert(child, key, entry, depth + 1));
  } else if (const auto* string = node.as_string()) {
    entry.kind = Entry::Kind::string;
    entry.text = string->get();
  } else if (const auto* integer = node.as_integer()) {
    entry.kind = Entry::Kind::integer;
    entry.number = integer->get();
  } else if (const auto* real = node.as_floating_point()) {
    entry.kind = Entry::Kind::real;
    entry.real = real->get();
  } else if (const auto* boolean = node.as_boolean()) {
    entry.kind = Entry::Kind::boolean;
    entry.number = boolean->get() ? 1 : 0;
  }
  return entry;
}

}  // namespace

Entry parse_toml(std::string_view text, const std::string& file) {
  if (std::ranges::count(text, '.') > most_dots) {
    throw ConfigError(fmt::format("{}: the file has over {} dots, which is the limit", file, most_dots));
  }
  try {
    return convert(toml::parse(text), "", {.file = std::make_shared<const std::string>(file)}, 0);
  } catch (const toml::parse_error& error) {
    throw ConfigError(
        fmt::format("{}:{}: not valid TOML: {}", file, error.source().begin.line, error.description()));
  }
}

}  // namespace graphlens
