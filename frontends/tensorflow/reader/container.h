#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/ir/byte_source.h"

namespace graphlens::tensorflow {

/// The message that a file holds. Each kind wraps the one before.
enum class Container : std::uint8_t { graph_def, meta_graph, saved_model };

constexpr std::string_view name_of(Container container) {
  switch (container) {
    case Container::graph_def: return "GraphDef";
    case Container::meta_graph: return "MetaGraph";
    case Container::saved_model: break;
  }
  return "SavedModel";
}

/// A model's `frontend_data`: what the writer needs of the file around the graph. The MetaGraph's own fields
/// are the model's `encoded`.
struct Wrapping {
  Container container = Container::graph_def;
  /// A SavedModel's fields before and after its first MetaGraph, which is the one that is read.
  ByteRange before;
  ByteRange after;
  /// How many signatures and kept nodes were read. With fewer, the MetaGraph's fields no longer fit the
  /// graph.
  std::size_t references = 0;
};

}  // namespace graphlens::tensorflow
