#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/ir/name.h"

namespace graphlens {

/// An open-addressing set of names. A slot holds part of the hash, so that a miss touches no text.
class NameTable {
 public:
  [[nodiscard]] Name find(std::string_view text, std::uint32_t hash) const;
  /// Starts to load the slot at which a search would begin.
  void prefetch(std::uint32_t hash) const {
    if (!slots_.empty()) __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]);
  }
  /// `name` must not be there yet.
  void insert(Name name, std::uint32_t hash);
  void reserve(std::size_t count);
  [[nodiscard]] std::size_t bytes() const;

 private:
  struct Slot {
    std::uint32_t hash = 0;
    /// One more than the position in `names_`; 0 in a free slot.
    std::uint32_t position = 0;
  };

  void place(Slot slot);

  std::vector<Slot> slots_;
  std::vector<Name> names_;
};

}  // namespace graphlens
