#include "core/ir/name_table.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace graphlens {

Name NameTable::find(std::string_view text, std::uint32_t hash) const {
  if (slots_.empty()) return {};
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask; slots_[at].position != 0; at = (at + 1) & mask) {
    if (slots_[at].hash == hash && names_[slots_[at].position - 1] == text)
      return names_[slots_[at].position - 1];
  }
  return {};
}

void NameTable::insert(Name name, std::uint32_t hash) {
  reserve(names_.size() + 1);
  names_.push_back(name);
  place({hash, static_cast<std::uint32_t>(names_.size())});
}

void NameTable::reserve(std::size_t count) {
  const std::size_t needed = count + (count / 2) + 1;
  if (needed <= slots_.size()) return;
  const auto old = std::exchange(slots_, std::vector<Slot>(std::bit_ceil(std::max<std::size_t>(needed, 64))));
  names_.reserve(2 * slots_.size() / 3);
  for (const Slot slot : old) {
    if (slot.position != 0) place(slot);
  }
}

std::size_t NameTable::bytes() const {
  return (slots_.size() * sizeof(Slot)) + (names_.capacity() * sizeof(Name));
}

void NameTable::place(Slot slot) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = slot.hash & mask;
  while (slots_[at].position != 0) at = (at + 1) & mask;
  slots_[at] = slot;
}

}  // namespace graphlens
