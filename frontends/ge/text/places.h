#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/ir/model.h"
#include "core/text/outline.h"
#include "frontends/ge/text/dump.h"
#include "frontends/protobuf/text_format.h"

/// Where the parts of a dump stand in its text.
namespace graphlens::ge {

struct NamedPlace {
  std::string name;
  TextRange whole;
  TextRange of_name;
};

struct OpPlaces {
  TextRange whole;
  TextRange name;
  TextRange type;
  std::vector<TextRange> inputs;
  std::vector<TextRange> control_inputs;
  /// Sorted by name.
  std::vector<NamedPlace> attributes;
};

/// An op whose text may have moved since its places were found.
struct PlacedOp {
  const OpPlaces* places = nullptr;
  TextPosition begin;
};

struct GraphPlaces {
  TextRange whole;
  TextRange name;
  std::vector<PlacedOp> ops;
  /// By the names of their values.
  std::vector<NamedPlace> outputs;
};

OpPlaces places_of_op(const proto::Located& op, DumpForm form);
/// Without its ops.
GraphPlaces places_of_graph(const proto::Located& graph, DumpForm form);

/// `graphs` are in the order of the file's list.
std::shared_ptr<const Outline> make_outline(const BinaryModel& read, std::span<const GraphPlaces> graphs);

}  // namespace graphlens::ge
