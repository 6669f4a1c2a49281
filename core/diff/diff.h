#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphlens {

struct DiffOptions {
  /// Streams the data of large tensors too. Both models' files must still be the revisions that were read.
  bool compare_weights = false;
  /// Pairs nodes of equal name, whatever their ops, and no others: for the stages of a compiler.
  bool match_by_name_only = false;
  /// The new model is a pass's result, in which a node that has kept its op and its names is the same node.
  /// That spares a large model the search by structure.
  bool is_rewrite = false;
  /// Of `ModelDiff::text`.
  std::size_t most_lines = std::numeric_limits<std::size_t>::max();
};

/// One way in which two matched things differ.
struct Detail {
  /// "op", "attribute", "input", "weight", "output", "control-inputs", "type", "values", "source",
  /// "position", "order", "version", "format", "input-port", "output-port", "device", "stream" or
  /// "signature".
  std::string_view aspect;
  /// The attribute's name, or the slot's number; empty for other aspects.
  std::string key;
  /// As the text view spells them. Nothing on the side that lacks it.
  std::optional<std::string> before;
  std::optional<std::string> after;
};

struct NodeChange {
  NodeId before;
  NodeId after;
  std::vector<Detail> details;
};

enum class Subject : std::uint8_t { model, opset, function, graph, input, weight, output };
enum class Verb : std::uint8_t { added, removed, changed };

std::string_view name_of(Subject subject);
std::string_view name_of(Verb verb);

/// A difference in anything but a node.
struct Change {
  Subject subject = Subject::model;
  Verb verb = Verb::changed;
  /// In the new model, unless it was removed. Of an opset, the domain.
  std::string name;
  /// Of that same model; nothing for the model itself and its opsets.
  GraphId graph;
  std::vector<Detail> details;
};

/// A new name for an input or output of the main graph.
struct PortRenaming {
  Subject subject = Subject::input;
  Name before;
  Name after;
};

/// Renames and reordering, which do not count as differences.
struct Cosmetics {
  std::size_t renamed_nodes = 0;
  std::size_t renamed_values = 0;
  /// The fewest lines of the text view that must move to give the new order.
  std::size_t moved = 0;
  std::vector<PortRenaming> renamed_ports;
};

/// The matched tensors of equal type whose data was not looked at.
struct UncomparedWeights {
  std::size_t count = 0;
  std::uint64_t bytes = 0;
  /// Why `compare_weights` could not read one of them; or empty.
  std::string problem;
};

struct ModelDiff {
  /// Ids of the new model, in file order.
  std::vector<NodeId> added;
  /// Ids of the old model, in file order.
  std::vector<NodeId> removed;
  std::vector<NodeChange> changed;
  std::vector<Change> others;
  /// For each node of the old model, the one that it was matched with, if any.
  IdVector<NodeId, NodeId> successors;
  /// How many nodes are unchanged but for the types inferred for their outputs.
  std::size_t retyped = 0;
  Cosmetics cosmetics;
  UncomparedWeights uncompared;
  /// A unified diff of the text view, headed "--- old" and "+++ new". Empty if nothing differs.
  std::string text;
  /// How many lines `most_lines` has cut from its end.
  std::size_t omitted_lines = 0;

  [[nodiscard]] bool differs() const {
    return !added.empty() || !removed.empty() || !changed.empty() || !others.empty() || retyped > 0;
  }
};

/// Matches nodes by name and by structure, so that new names and a new order are no difference.
///
/// The result depends on the models' contents alone. Records that they share, as a revision or a fork does
/// with its origin, only make it faster. Throws `Cancelled` and `FileChanged`.
ModelDiff diff_models(const Analysis& before, const Analysis& after, const DiffOptions& options = {},
                      const Task& task = {});

}  // namespace graphlens
