#include "core/view/layers.h"

#include <algorithm>
#include <ranges>

namespace graphlens::view {
namespace {

constexpr double node_gap = 24;
constexpr double edge_gap = 14;
constexpr int sweeps = 4;

/// A node, or an arc on its way through a row.
struct Cell {
  double width = 0;
  double x = 0;
  std::vector<std::size_t> above;
  std::vector<std::size_t> below;
};

using Neighbours = std::vector<std::size_t> Cell::*;

/// Longest-path layering. A node with more outgoing than incoming arcs then moves down to its first reader.
std::vector<std::size_t> rows_of(std::span<const LayerNode> nodes, std::span<const Arc> arcs) {
  std::vector<std::vector<std::size_t>> readers(nodes.size());
  std::vector<std::size_t> sources(nodes.size());
  for (const Arc& arc : arcs) {
    readers[arc.from].push_back(arc.to);
    ++sources[arc.to];
  }
  std::vector<std::size_t> row(nodes.size(), 1);
  std::size_t last = 1;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node].pin == Pin::top) row[node] = 0;
    if (nodes[node].pin == Pin::none) last = std::max(last, row[node] + 1);
    for (const std::size_t reader : readers[node]) row[reader] = std::max(row[reader], row[node] + 1);
  }
  for (std::size_t node = nodes.size(); node-- > 0;) {
    if (nodes[node].pin == Pin::bottom) row[node] = last;
    if (nodes[node].pin != Pin::none || readers[node].size() <= sources[node]) continue;
    row[node] = std::ranges::min(readers[node] | std::views::transform([&](auto at) { return row[at]; })) - 1;
  }
  row.push_back(last);
  return row;
}

class Grid {
 public:
  explicit Grid(std::size_t rows) : rows_(rows) {}

  std::size_t add(std::size_t row, double width) {
    rows_[row].push_back(cells_.size());
    cells_.push_back({.width = width, .x = static_cast<double>(rows_[row].size())});
    return cells_.size() - 1;
  }

  void join(std::size_t upper, std::size_t lower) {
    cells_[upper].below.push_back(lower);
    cells_[lower].above.push_back(upper);
  }

  /// Each row in turn is sorted by where its neighbours are, and brought as near to them as its widths allow.
  /// Returns the width.
  double settle() {
    for (auto& row : rows_) place(row, &Cell::above);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (auto& row : std::views::reverse(rows_)) place(row, &Cell::below);
      for (auto& row : rows_) place(row, &Cell::above);
    }
    double left = cells_.empty() ? 0 : cells_.front().x;
    double right = left;
    for (const Cell& cell : cells_) {
      left = std::min(left, cell.x - cell.width / 2);
      right = std::max(right, cell.x + cell.width / 2);
    }
    for (Cell& cell : cells_) cell.x -= left;
    return right - left;
  }

  [[nodiscard]] double x(std::size_t cell) const { return cells_[cell].x; }

 private:
  /// Adjacent cells that would overlap, and so move together.
  struct Block {
    double weighted_sum = 0;
    double weight = 0;
    std::size_t end = 0;

    [[nodiscard]] double mean() const { return weighted_sum / weight; }
  };

  void place(std::vector<std::size_t>& row, Neighbours side) {
    for (const std::size_t cell : row) {
      const auto& neighbours = cells_[cell].*side;
      double sum = 0;
      for (const std::size_t neighbour : neighbours) sum += x(neighbour);
      if (!neighbours.empty()) cells_[cell].x = sum / static_cast<double>(neighbours.size());
    }
    std::ranges::stable_sort(row, {}, [&](std::size_t cell) { return x(cell); });

    std::vector<double> offsets;
    std::vector<Block> blocks;
    for (double edge = 0; const std::size_t at : row) {
      const Cell& cell = cells_[at];
      const double room = cell.width + (cell.width > 0 ? node_gap : edge_gap);
      offsets.push_back(edge + room / 2);
      edge += room;
      // A heavier cell moves less: long edges stay straight, and unconnected cells make room.
      const double weight = (cell.*side).empty() ? 0.01 : cell.width > 0 ? 1 : 4;
      Block block{weight * (cell.x - offsets.back()), weight, offsets.size()};
      for (; !blocks.empty() && blocks.back().mean() > block.mean(); blocks.pop_back()) {
        block.weighted_sum += blocks.back().weighted_sum;
        block.weight += blocks.back().weight;
      }
      blocks.push_back(block);
    }
    for (std::size_t at = 0; const Block& block : blocks) {
      for (; at < block.end; ++at) cells_[row[at]].x = block.mean() + offsets[at];
    }
  }

  std::vector<Cell> cells_;
  std::vector<std::vector<std::size_t>> rows_;
};

}  // namespace

Layers assign_layers(std::span<const LayerNode> nodes, std::span<const Arc> arcs) {
  Layers layers{.row = rows_of(nodes, arcs)};
  layers.rows = layers.row.back() + 1;
  layers.row.pop_back();

  Grid grid(layers.rows);
  for (const auto [node, row] : std::views::zip(nodes, layers.row)) grid.add(row, node.width);
  std::vector<std::vector<std::size_t>> passing;
  for (const Arc& arc : arcs) {
    std::vector<std::size_t>& cells = passing.emplace_back();
    std::size_t upper = arc.from;
    for (std::size_t row = layers.row[arc.from] + 1; row < layers.row[arc.to]; ++row) {
      cells.push_back(grid.add(row, 0));
      grid.join(upper, cells.back());
      upper = cells.back();
    }
    grid.join(upper, arc.to);
  }

  layers.width = grid.settle();
  for (std::size_t node = 0; node < nodes.size(); ++node) layers.centre.push_back(grid.x(node));
  for (const auto& cells : passing) {
    std::vector<double>& passes = layers.passes.emplace_back();
    for (const std::size_t cell : cells) passes.push_back(grid.x(cell));
  }
  return layers;
}

}  // namespace graphlens::view
