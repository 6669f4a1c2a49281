#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace graphlens {

/// A file that a compiler wrote after one of its stages: KIND_NUMBER_STAGE.EXT, or
/// KIND_NUMBER_graph_ID_STAGE.EXT.
struct Dump {
  std::string path;
  /// "ge_proto"
  std::string kind;
  std::uint64_t number = 0;
  /// The compiler's id of the graph; empty if the name has none.
  std::string graph;
  std::string stage;
};

/// The dumps that lie in the folder itself, by their numbers. A compiler writes each stage in several kinds;
/// only the commonest is taken, unless `kind` names one. Throws `IoError`.
std::vector<Dump> find_dumps(const std::string& folder, const std::string& kind);

}  // namespace graphlens
