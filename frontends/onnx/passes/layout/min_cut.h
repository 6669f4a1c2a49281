#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace graphlens::onnx::passes {

/// Puts vertices on two sides, so that the fewest groups have members on both.
class MinCut {
 public:
  using Vertex = std::uint32_t;
  /// Each stays on its own side.
  static constexpr Vertex source = 0;
  static constexpr Vertex sink = 1;

  Vertex add_vertex();
  void add_group(std::span<const Vertex> members);
  /// For each vertex, whether it is on the source's side; in a tie, it is.
  std::vector<bool> solve();

 private:
  /// Its reverse is its neighbour in `edges_`.
  struct Edge {
    Vertex to;
    std::uint32_t room;
  };

  void add_edge(Vertex from, Vertex to, std::uint32_t room);
  /// How many edges with room lead from each vertex to the sink.
  [[nodiscard]] std::vector<std::uint32_t> distances_to_sink() const;
  void fill_shortest_paths(const std::vector<std::uint32_t>& distances);

  std::vector<Edge> edges_;
  std::vector<std::vector<std::uint32_t>> edges_from_{2};
};

}  // namespace graphlens::onnx::passes
