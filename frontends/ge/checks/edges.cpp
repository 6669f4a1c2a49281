#include <fmt/format.h>

#include "core/index/labels.h"
#include "frontends/ge/checks/checks.h"
#include "frontends/ge/layouts.h"

namespace graphlens::ge {
namespace {

/// A descriptor that is yet to be inferred has no dtype, and its layout is only a default.
bool has_particular_layout(const Type& type) {
  return type.dtype != DType::unknown && !type.layout.empty() && type.layout != any_layout &&
         type.layout != reserved_layout && type.layout != "ALL";
}

void check_edge(const Analysis& analysis, NodeId node, std::size_t slot, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  const ValueId value = index.inputs(node)[slot];
  const Declaration& port = index[node].details->input_ports[slot];
  const Type& given = analysis.type(value);
  const Type taken = type_of(port.type);
  const auto report = [&](Code code, std::string_view wanted, std::string_view actual,
                          std::string_view cause) {
    found.push_back(
        {.code = code,
         .severity = Severity::warning,
         .at = at_node(index, node, Part::input, slot),
         .message = fmt::format("{} describes input {}{} as {}, but '{}' is {}", describe(index[node]), slot,
                                port.name.empty() ? "" : fmt::format(" ({})", port.name), wanted,
                                index[value].name, actual),
         .related = {{at_value(index, value), fmt::format("'{}' is {} here", index[value].name, actual)}},
         .help = fmt::format("This is expected {}.", cause)});
  };
  if (dtypes_conflict(given, taken))
    report(Code::type_mismatch, name_of(taken.dtype), name_of(given.dtype),
           "in a dump from before the compiler has inserted a Cast");
  if (has_particular_layout(given) && has_particular_layout(taken) && given.layout != taken.layout) {
    report(Code::layout_mismatch, taken.layout.text(), given.layout.text(),
           "in a dump from before the compiler has inserted a TransData");
  } else if (shapes_conflict(given, taken) && analysis.given_shapes().empty()) {
    report(Code::shape_mismatch, to_string(*taken.shape), to_string(*given.shape),
           "where the compiler has removed a Reshape, or is yet to infer shapes again");
  }
}

}  // namespace

void check_edges(const Analysis& analysis, std::vector<Diagnostic>& found) {
  const Index& index = analysis.index();
  for (const NodeId node : index.nodes()) {
    const auto inputs = index.inputs(node);
    for (std::size_t slot = 0; slot < std::min(inputs.size(), index[node].details->input_ports.size());
         ++slot) {
      if (inputs[slot]) check_edge(analysis, node, slot, found);
    }
  }
}

}  // namespace graphlens::ge
