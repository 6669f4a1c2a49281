#include <fmt/format.h>

#include <algorithm>

#include "core/index/labels.h"
#include "core/passes/name_list.h"
#include "core/passes/rewriter.h"
#include "core/support/spelling.h"
#include "frontends/onnx/passes/list.h"

namespace graphlens::onnx::passes {
namespace {

/// The value of that name, or else the first that the node of that name produces.
ValueId value_or_result(const Index& index, std::string_view name) {
  if (name.empty()) return {};
  if (const ValueId value = index.find_value(name)) return value;
  const NodeId node = index.find_node(name);
  const bool has_result = node && !index[node].outputs.empty() && !index[node].outputs.front().empty();
  return has_result ? index.outputs(node)[0] : ValueId();
}

ValueId value_to_expose(const Index& index, std::string_view name) {
  const ValueId value = value_or_result(index, name);
  if (!value) {
    Speller speller(name);
    for (const ValueId known : index[main_graph].values) speller.consider(index[known].name.text());
    throw OptionError(fmt::format("no value or node is named '{}'{}", name, did_you_mean(speller)));
  }
  if (index[value].graph != main_graph) {
    throw Refusal(fmt::format("'{}' lies in {}, and only a value of the main graph can be an output", name,
                              path_of(index, index[value].graph)),
                  index[value].producer);
  }
  return value;
}

/// With the names that the model has for its sizes, but only the numbers that hold in every run.
Type exposed_type(Rewriter& rewriter, ValueId value) {
  Type type = rewriter.checked().type(value);
  const ValueEntry& entry = rewriter.index()[value];
  if (type.kind == TypeKind::unknown || (type.is_tensor() && type.dtype == DType::unknown)) {
    throw Refusal(
        fmt::format("the type of '{}' is not known, and an output must state it; declare the op that "
                    "it follows from in graphlens.toml",
                    entry.name),
        entry.producer);
  }
  const Shape& proven = rewriter.type(value).shape;
  for (std::size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) {
    Dim& dim = (*type.shape)[axis];
    if (dim.is_number() && (!proven || axis >= proven->size() || (*proven)[axis] != dim)) dim = Dim();
  }
  return type;
}

void add_outputs(Rewriter& rewriter, const PassOptions& options) {
  const Index& index = rewriter.index();
  const std::vector<std::string> names = listed_names(
      options, [&](std::string_view name) { return static_cast<bool>(value_or_result(index, name)); });
  if (names.empty()) rewriter.skip({}, "no value is named; use add-outputs:NAME");
  std::vector<ValueId> outputs = index[main_graph].outputs;
  for (const std::string& name : names) {
    const ValueId value = value_to_expose(index, name);
    if (std::ranges::contains(outputs, value)) continue;
    outputs.push_back(value);
    rewriter.edit_outputs(main_graph)
        .push_back(rewriter.make_declaration(index[value].name, exposed_type(rewriter, value)));
    rewriter.drop_declaration(value);
  }
}

}  // namespace

Pass add_outputs_pass() {
  return {.name = "add-outputs",
          .summary = "Make inner values outputs too, as in add-outputs:NAME",
          .run = add_outputs,
          .repeats = false,
          .takes_any_keys = true};
}

}  // namespace graphlens::onnx::passes
