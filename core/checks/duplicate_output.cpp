#include <fmt/format.h>

#include "core/diagnostics/check.h"
#include "core/diagnostics/quirks.h"
#include "core/index/labels.h"
#include "core/types/type.h"

namespace graphlens {
namespace {

/// `describe` names an unnamed node by its output, which would not tell these two apart.
std::string mention(const Node& node, std::string_view determiner) {
  return node.name.empty() ? fmt::format("{} {}", determiner, node.op) : describe(node);
}

/// The type of an initializer or a literal of the main graph; otherwise nothing.
std::optional<Type> stored_type(const Index& index, ValueId value) {
  const ValueEntry& entry = index[value];
  const Tensor* tensor = entry.kind == ValueKind::initializer ? entry.initializer : nullptr;
  if (entry.graph != main_graph) return std::nullopt;
  if (entry.producer && index.is_literal(entry.producer)) {
    const std::span<const Attribute> attributes = index[entry.producer].attributes;
    if (attributes.size() != 1 || attributes.front().tensors().empty()) return Type();
    tensor = attributes.front().tensors().front();
  }
  if (tensor == nullptr) return std::nullopt;
  return Type::tensor(tensor->dtype, Dims(tensor->dims.begin(), tensor->dims.end()));
}

Diagnostic report_output(const Index& index, ValueId first, ValueId second) {
  const ValueEntry& entry = index[second];
  std::string message = fmt::format("input '{}' is listed twice", entry.name);
  if (entry.producer) {
    const std::string earlier =
        index[first].producer
            ? fmt::format("{} already produces", mention(index[index[first].producer], "another"))
            : fmt::format("is already {}",
                          index[first].kind == ValueKind::input ? "an input" : "an initializer");
    message = fmt::format("{} writes '{}', which {}{}", mention(index[entry.producer], "this"), entry.name,
                          earlier, index[first].graph == entry.graph ? "" : " in an enclosing graph");
  }
  // A runtime that turns Constant nodes into initializers sees a duplicate initializer here.
  const std::optional<Type> stored = stored_type(index, first);
  const bool are_both_stored = stored && stored == stored_type(index, second);
  return {.code = Code::duplicate_output,
          .at = at_value(index, second),
          .message = std::move(message),
          .related = {definition_of(index, first, "first defined")},
          .help = "Each value has one producer. Rename one of the two, and the inputs that should read it.",
          .quirk = are_both_stored ? quirks::duplicate_initializer : std::string_view()};
}

void check_producers(const CheckContext& context) {
  const Index& index = context.index;
  for (const auto [first, second] : index.redefinitions()) {
    // Two values that are named after their nodes are a `duplicate-node-name`.
    if (index.named_after(first) && index.named_after(second)) continue;
    if (index[second].is_ambiguous && index[second].kind != ValueKind::initializer)
      context.found.push_back(report_output(index, first, second));
  }
}

}  // namespace

constexpr Check checks::duplicate_output{
    .summary = "A value is written twice.",
    .meaning =
        "Each name has one definition, or a reader could not tell which it gets. A node may not "
        "write the name of another node's output, a graph input, an initializer, or a value of a "
        "graph around it. The error stands at the second producer.",
    .example = R"(
main (float[4] x) => (float[4] y) {
  t = Relu(x)
  t = Neg(x)
  y = Add(t, t)
}
)",
    .fault = "t = Neg(x)\n  y = Add(t, t)",
    .mend = "u = Neg(x)\n  y = Add(t, u)",
    .cure =
        "Rename one of the two, and the inputs that should read it. Before merging models, prefix their "
        "names with `onnx.compose.add_prefix`.",
    .run = check_producers};

}  // namespace graphlens
