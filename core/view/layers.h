#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Sugiyama's layered layout, for the pictures that are drawn with no browser at hand.
namespace graphlens::view {

enum class Pin : std::uint8_t { none, top, bottom };

struct LayerNode {
  double width = 0;
  /// A pinned node shares its row only with others that are.
  Pin pin = Pin::none;
};

/// From a node to a later one.
struct Arc {
  std::size_t from = 0;
  std::size_t to = 0;
};

struct Layers {
  std::size_t rows = 0;
  double width = 0;
  /// Of each node.
  std::vector<std::size_t> row;
  std::vector<double> centre;
  /// Of each arc, where it passes through each row between its ends.
  std::vector<std::vector<double>> passes;
};

/// Row 0 and the last row are kept for pinned nodes.
Layers assign_layers(std::span<const LayerNode> nodes, std::span<const Arc> arcs);

}  // namespace graphlens::view
