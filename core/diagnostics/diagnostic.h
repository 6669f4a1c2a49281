#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostics/code.h"
#include "core/diagnostics/fix.h"
#include "core/index/ids.h"
#include "core/ir/name.h"
#include "core/ir/source_map.h"

namespace graphlens {

class Index;

/// What to underline.
enum class Part : std::uint8_t {
  /// The header or, if the anchor has a graph, that graph's.
  header,
  node,
  op,
  // `Anchor::slot` says which.
  input,
  output,
  attribute,
  control_input,
  // `Anchor::slot` is the position in the graph's list; there is no node.
  graph_input,
  graph_output,
  initializer,
};

/// The entity that a message is about. Text ranges, JSON and SARIF are renderings of it.
struct Anchor {
  Part part = Part::header;
  GraphId graph;
  NodeId node;
  std::uint32_t slot = 0;
  /// The value concerned, if any. It need not exist.
  Name value;
};

Anchor at_node(const Index& index, NodeId node, Part part = Part::node, std::size_t slot = 0);
/// Where the value is defined: a node's output, a graph's input or an initializer.
Anchor at_value(const Index& index, ValueId value);

struct Note {
  Anchor at;
  std::string message;
};

/// "'x' is defined here", or with `how` in place of "defined".
Note definition_of(const Index& index, ValueId value, std::string_view how = "defined");

struct Diagnostic {
  Code code = Code::unreadable_model;
  Severity severity = Severity::error;
  Anchor at;
  /// One sentence that names the node; it may hold any bytes that the model's names do.
  std::string message;
  std::vector<Note> related;
  std::vector<Fix> fixes;
  /// What to do about it, where no fix says so.
  std::string help;
  /// Names a violation of the specification that some runtimes tolerate. A target lists those that it does.
  std::string_view quirk;
  /// The stable name of the target's rule that gave it, if one did.
  std::string rule;
  /// For a syntax error: where in the user's file.
  TextRange text;
};

/// The stable order: by graph, then by place in it, then by code.
void sort_diagnostics(std::vector<Diagnostic>& diagnostics);

}  // namespace graphlens
