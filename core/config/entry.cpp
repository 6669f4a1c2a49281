#include "core/config/entry.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/config/config_error.h"
#include "core/support/spelling.h"

namespace graphlens {
namespace {

constexpr std::int64_t format_version = 1;
constexpr std::size_t most_choices_listed = 30;

void expect(const Entry& entry, Entry::Kind wanted) {
  constexpr auto kinds = std::to_array<std::string_view>(
      {"true or false", "a whole number", "a fraction", "a string", "a list", "a table", "a date or a time"});
  if (entry.kind == wanted) return;
  entry.fail(fmt::format("'{}' takes {}, not {}", entry.key, kinds[std::to_underlying(wanted)],
                         kinds[std::to_underlying(entry.kind)]));
}

}  // namespace

bool Entry::boolean() const {
  expect(*this, Kind::boolean);
  return number != 0;
}

std::int64_t Entry::integer() const {
  expect(*this, Kind::integer);
  return number;
}

const std::string& Entry::string() const {
  expect(*this, Kind::string);
  return text;
}

std::span<const Entry> Entry::list() const {
  expect(*this, Kind::list);
  return children;
}

std::span<const Entry> Entry::items() const { return kind == Kind::list ? list() : std::span(this, 1); }

std::span<const Entry> Entry::table() const {
  expect(*this, Kind::table);
  return children;
}

const Entry* Entry::find(std::string_view wanted) const {
  const auto entries = table();
  const auto found = std::ranges::find(entries, wanted, &Entry::key);
  return found == entries.end() ? nullptr : &*found;
}

const Entry& Entry::require(std::string_view wanted) const {
  const Entry* found = find(wanted);
  if (found == nullptr) {
    fail(fmt::format("{} lacks the key '{}'", key.empty() ? "the file" : fmt::format("'{}'", key), wanted));
  }
  return *found;
}

bool Entry::flag(std::string_view wanted) const {
  const Entry* found = find(wanted);
  return found != nullptr && found->boolean();
}

std::span<const Entry> Entry::items_at(std::string_view wanted) const {
  const Entry* found = find(wanted);
  return found != nullptr ? found->items() : std::span<const Entry>();
}

void Entry::allow_keys(std::initializer_list<std::string_view> known) const {
  for (const Entry& child : table()) {
    if (std::ranges::contains(known, child.key)) continue;
    child.fail(not_among(child.key, key.empty() ? "a known key" : fmt::format("a key of '{}'", key), known));
  }
}

std::size_t Entry::choice(std::string_view what, std::span<const std::string_view> known) const {
  const auto found = std::ranges::find(known, string());
  if (found == known.end()) fail(not_among(text, what, known));
  return static_cast<std::size_t>(found - known.begin());
}

void Entry::fail(std::string_view message) const {
  throw ConfigError(fmt::format("{}:{}: {}", *file, line, message));
}

std::string not_among(std::string_view typed, std::string_view what,
                      std::span<const std::string_view> known) {
  Speller speller(typed);
  for (const std::string_view candidate : known) speller.consider(candidate);
  std::string hint = did_you_mean(speller);
  if (hint.empty() && known.size() <= most_choices_listed) {
    hint = fmt::format("; the choices are {}", fmt::join(known, ", "));
  }
  return fmt::format("'{}' is not {}{}", typed, what, hint);
}

std::vector<std::string_view> dtype_names() {
  std::vector<std::string_view> names;
  for (unsigned i = 1; i < dtype_count; ++i) names.push_back(name_of(static_cast<DType>(i)));
  return names;
}

void check_format_version(const Entry& document) {
  const Entry* stated = document.find("format-version");
  if (stated == nullptr || stated->integer() == format_version) return;
  stated->fail(fmt::format("the file has format-version {}, and this graphlens reads only {}", stated->number,
                           format_version));
}

}  // namespace graphlens
