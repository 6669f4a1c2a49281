#pragma once

#include <cstdint>
#include <string_view>

namespace graphlens {

/// An interned string. Two names compare in one step, but only within one model and its forks:
/// across unrelated models, compare `text()`. The default name is the empty one.
class Name {
 public:
  struct Entry {
    const char* characters;
    std::uint32_t id;
    std::uint32_t size;
  };

  Name() = default;
  explicit Name(const Entry* entry) : entry_(entry) {}

  [[nodiscard]] std::string_view text() const { return {entry_->characters, entry_->size}; }
  /// Dense, below `Store::name_count()`; 0 for the empty name.
  [[nodiscard]] std::uint32_t id() const { return entry_->id; }
  [[nodiscard]] bool empty() const { return entry_ == &empty_entry; }

  bool operator==(const Name&) const = default;
  bool operator==(std::string_view other) const { return text() == other; }

 private:
  static constexpr Entry empty_entry{"", 0, 0};
  const Entry* entry_ = &empty_entry;
};

inline std::string_view format_as(Name name) { return name.text(); }

}  // namespace graphlens
