#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace graphlens {

/// A directed graph over the numbers from 0, built vertex by vertex.
class Dependencies {
 public:
  /// Starts the next vertex.
  void add_vertex() { first_.push_back(targets_.size()); }
  /// From the last vertex.
  void add_edge(std::uint32_t target) { targets_.push_back(target); }

  [[nodiscard]] std::size_t size() const { return first_.size(); }
  [[nodiscard]] std::span<const std::uint32_t> of(std::uint32_t vertex) const {
    const std::size_t end = vertex + 1 < first_.size() ? first_[vertex + 1] : targets_.size();
    return std::span(targets_).subspan(first_[vertex], end - first_[vertex]);
  }

 private:
  std::vector<std::size_t> first_;
  std::vector<std::uint32_t> targets_;
};

/// Visits the strongly connected components, each sorted, and each after those that it depends on; otherwise
/// lower vertices come first. It does not recurse, so depth is no limit.
void for_each_component(
    const Dependencies& dependencies,
    const std::function<void(std::span<const std::uint32_t> members, bool is_cycle)>& visit);

}  // namespace graphlens
