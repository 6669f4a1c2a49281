#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/diff/matching.h"

namespace graphlens::diff {

/// How many edges away a fingerprint looks.
constexpr std::size_t fingerprint_depth = 5;

/// Hashes of a node and its neighbourhood, independent of names and order (as in Weisfeiler-Lehman).
struct Fingerprint {
  std::uint32_t op = 0;
  /// The op, its attributes, the types of the constants that it reads, and the values of integer ones.
  std::uint32_t label = 0;
  /// The label, and all the values that retraining changes.
  std::uint32_t content = 0;
  /// Entry `d` covers the producers, or the readers, up to `d + 1` edges away, and not the node itself.
  std::array<std::uint32_t, fingerprint_depth> above{};
  std::array<std::uint32_t, fingerprint_depth> below{};

  [[nodiscard]] std::uint64_t whole() const;
};

/// The fingerprints of one model's unpaired nodes. A paired neighbour is hashed by its id, and not looked
/// past.
class Fingerprints {
 public:
  Fingerprints() = default;
  Fingerprints(const Sides& sides, const Side& side, const Matching& matching);

  /// Those that were unpaired, in file order.
  [[nodiscard]] std::span<const NodeId> nodes() const { return nodes_; }
  const Fingerprint& operator[](NodeId node) const { return prints_[positions_[node]]; }

 private:
  friend class FingerprintBuilder;

  std::vector<NodeId> nodes_;
  std::vector<Fingerprint> prints_;
  IdVector<NodeId, std::uint32_t> positions_;
};

}  // namespace graphlens::diff
