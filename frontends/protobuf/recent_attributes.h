#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/ir/attribute.h"
#include "core/support/hash.h"

namespace graphlens::proto {

/// Most nodes repeat the attributes of some node before them. This parses and stores such a value once.
class RecentAttributes {
 public:
  /// `parse` gives the attribute that the bytes hold. They must outlive this.
  template <class Parse>
  Attribute find_or_parse(std::string_view bytes, Parse parse) {
    if (bytes.empty() || bytes.size() > longest) return parse();
    entries_.resize(entry_count);
    Entry& entry = entries_[hash_bytes(bytes) % entry_count];
    if (entry.bytes == bytes) return entry.attribute;
    const Attribute attribute = parse();
    // A tensor or a graph belongs to one node, and a flawed attribute may hide one.
    if (attribute.flaw.empty() && attribute.tensors().empty() && attribute.graphs().empty() &&
        attribute.groups().empty())
      entry = {bytes, attribute};
    return attribute;
  }

 private:
  static constexpr std::size_t longest = 96;
  static constexpr std::size_t entry_count = 128;

  struct Entry {
    std::string_view bytes;
    Attribute attribute;
  };

  std::vector<Entry> entries_;
};

}  // namespace graphlens::proto
