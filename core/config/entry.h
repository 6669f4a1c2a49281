#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/dtype.h"

namespace graphlens {

/// A value in a user's TOML file, which knows where it stands. An accessor that finds another kind of value
/// than it is asked for throws a `ConfigError` that names the file, the line and the key.
struct Entry {
  enum class Kind : std::uint8_t { boolean, integer, real, string, list, table, other };

  Kind kind = Kind::other;
  /// The items of a list have the list's key.
  std::string key;
  std::shared_ptr<const std::string> file;
  std::uint32_t line = 0;
  std::int64_t number = 0;
  double real = 0;
  std::string text;
  /// In the order of the file.
  std::vector<Entry> children;

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] const std::string& string() const;
  [[nodiscard]] std::span<const Entry> list() const;
  /// Anything but a list counts as a list of one.
  [[nodiscard]] std::span<const Entry> items() const;
  [[nodiscard]] std::span<const Entry> table() const;

  /// Null if the table lacks the key.
  [[nodiscard]] const Entry* find(std::string_view wanted) const;
  [[nodiscard]] const Entry& require(std::string_view wanted) const;
  /// False if the table lacks the key.
  [[nodiscard]] bool flag(std::string_view wanted) const;
  /// The `items` under the key; none if the table lacks it.
  [[nodiscard]] std::span<const Entry> items_at(std::string_view wanted) const;
  void allow_keys(std::initializer_list<std::string_view> known) const;
  /// The position of the string among `known`. `what` is such as "a severity".
  [[nodiscard]] std::size_t choice(std::string_view what, std::span<const std::string_view> known) const;

  [[noreturn]] void fail(std::string_view message) const;
};

/// "'x' is not WHAT", with the nearest of `known`, or else all of them if they are few.
std::string not_among(std::string_view typed, std::string_view what, std::span<const std::string_view> known);

std::vector<std::string_view> dtype_names();

/// Refuses a document whose optional `format-version` is one that this release cannot read.
void check_format_version(const Entry& document);

}  // namespace graphlens
