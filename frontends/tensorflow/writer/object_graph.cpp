#include "frontends/tensorflow/writer/object_graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "core/io/writer.h"
#include "frontends/tensorflow/dtypes.h"
#include "frontends/tensorflow/writer/attribute_encoder.h"

namespace graphlens::tensorflow {
namespace {

using proto::Patch;
using proto::WireMessage;
using Names = std::unordered_set<std::string_view>;

// Field numbers of SavedObjectGraph, and of the messages in it.
namespace object_field {
constexpr std::uint32_t objects = 1, concrete_functions = 2;
constexpr std::uint32_t function = 6, bare_function = 8;
constexpr std::uint32_t traces = 1, function_spec = 2, bare_function_spec = 4, input_signature = 5;
constexpr std::uint32_t arguments = 3, results = 4;
}  // namespace object_field

// Of StructuredValue, and of the messages in it.
namespace structure_field {
constexpr std::uint32_t tensor = 33, list = 51, tuple = 52, dict = 53, named_tuple = 54;
constexpr std::uint32_t items = 1, named_items = 2;
constexpr std::uint32_t name = 1, shape = 2, dtype = 3;
}  // namespace structure_field

/// Nothing for an unknown rank, and -1 for an unknown size.
using Sizes = std::optional<std::vector<std::int64_t>>;

Sizes sizes_in(std::string_view shape) {
  if (integer_in(shape, shape_field::unknown_rank) != 0) return std::nullopt;
  std::vector<std::int64_t> sizes;
  for (const std::string_view dim : all_in(shape, shape_field::dim))
    sizes.push_back(integer_in(dim, shape_field::size_of_dim));
  return sizes;
}

WireMessage encode_sizes(const Sizes& sizes) {
  WireMessage shape;
  if (!sizes) shape.add_integer(shape_field::unknown_rank, 1);
  for (const std::int64_t size : sizes.value_or(std::vector<std::int64_t>())) {
    WireMessage dim;
    dim.add_integer(shape_field::size_of_dim, size);
    shape.add_message(shape_field::dim, std::move(dim));
  }
  return shape;
}

/// The most exact shape that takes all that either takes.
Sizes covering(Sizes a, const Sizes& b) {
  if (!a || !b || a->size() != b->size()) return std::nullopt;
  for (std::size_t axis = 0; axis < a->size(); ++axis) {
    if ((*a)[axis] != (*b)[axis]) (*a)[axis] = -1;
  }
  return a;
}

bool accepts(const Sizes& stated, const Sizes& given) { return covering(stated, given) == stated; }

/// An input of a signature that no longer fits what it was.
struct Resized {
  Name value;
  std::string_view alias;
  DType dtype;
  Sizes before;
  Sizes after;
};

std::vector<Resized> resized_inputs(const Model& model) {
  std::vector<Resized> resized;
  for (const std::string_view entry : all_in(model.encoded, meta_graph_field::signature)) {
    const auto [key, old] = proto::parse_entry(entry);
    const auto signature =
        std::ranges::find(model.signatures, key, [](const ModelSignature& each) { return each.name.text(); });
    if (signature == model.signatures.end()) continue;
    for (const std::string_view port : all_in(old, signature_field::inputs)) {
      const auto [alias, info] = proto::parse_entry(port);
      const auto input = std::ranges::find(signature->inputs, alias,
                                           [](const Declaration& each) { return each.alias.text(); });
      if (input == signature->inputs.end() || all_in(info, tensor_info_field::shape).empty()) continue;
      Sizes before = sizes_in(bytes_in(info, tensor_info_field::shape));
      Sizes after = sizes_in(flatten(AttributeEncoder::encode_shape(input->type), nullptr));
      if (!accepts(before, after))
        resized.push_back({input->name, alias, input->type.dtype, std::move(before), std::move(after)});
    }
  }
  return resized;
}

/// The functions that the readers of those inputs run, at any depth.
Names functions_run_on(const Model& model, const std::vector<Resized>& inputs) {
  std::unordered_map<std::string_view, const Graph*> bodies;
  for (const Function& function : model.functions) bodies.emplace(function.name.text(), function.body);
  std::vector<const Node*> pending;
  for (const Node* node : model.main.nodes) {
    const auto is_read = [&](const Resized& input) {
      return std::ranges::contains(node->inputs, input.value);
    };
    if (std::ranges::any_of(inputs, is_read)) pending.push_back(node);
  }
  Names reached;
  const auto reach = [&](Name name) {
    const auto body = bodies.find(name.text());
    if (body != bodies.end() && reached.insert(body->first).second) pending.append_range(body->second->nodes);
  };
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    reach(node->op);
    for (const Attribute& attribute : node->attributes) {
      for (const AttributeGroup& called : attribute.groups()) reach(called.name);
    }
  }
  return reached;
}

using Edit = std::function<WireMessage(std::string_view)>;

/// The message with each of its fields of that number edited.
WireMessage edited(std::string_view message, std::uint32_t number, const Edit& edit) {
  Patch patch(message);
  const std::vector<std::string_view> contents = patch.old_contents(number);
  WireMessage& fields = patch.replace(number);
  for (const std::string_view content : contents) fields.add_message(number, edit(content));
  return patch.finish();
}

using Reshape = std::function<Sizes(std::string_view name, DType dtype, Sizes sizes)>;

/// A StructuredValue with other shapes for the tensors in it.
WireMessage reshaped(std::string_view value, const Reshape& reshape, std::size_t depth = 0) {
  using namespace structure_field;
  if (depth > 64) throw WriteError("cannot write the model: a function's arguments are nested too deeply");
  const Edit item = [&](std::string_view each) { return reshaped(each, reshape, depth + 1); };
  const Edit entry = [&](std::string_view each) { return edited(each, entry_field::value, item); };
  std::string_view rest = value;
  const std::uint32_t kind = value.empty() ? 0 : take_field(rest).number();
  return edited(value, kind, [&](std::string_view content) {
    if (kind == list || kind == tuple) return edited(content, items, item);
    if (kind == dict || kind == named_tuple)
      return edited(content, kind == dict ? items : named_items, entry);
    if (kind != tensor) {
      WireMessage same;
      same.append(content);
      return same;
    }
    Patch spec(content);
    const Sizes sizes = sizes_in(spec.old_text(shape));
    if (const Sizes now = reshape(spec.old_text(name), dtype_of(integer_in(content, dtype)), sizes);
        now != sizes)
      spec.replace(shape).add_message(shape, encode_sizes(now));
    return spec.finish();
  });
}

class ObjectGraphEditor {
 public:
  ObjectGraphEditor(const Model& model, std::vector<Resized> inputs)
      : inputs_(std::move(inputs)), reached_(functions_run_on(model, inputs_)) {}

  WireMessage edit(std::string_view object_graph) {
    using namespace object_field;
    Patch patch(object_graph);
    for (const std::uint32_t number : {objects, concrete_functions}) {
      const std::vector<std::string_view> contents = patch.old_contents(number);
      WireMessage& fields = patch.replace(number);
      for (const std::string_view content : contents)
        fields.add_message(number, number == objects ? edit_object(content) : edit_trace(content));
    }
    return patch.finish();
  }

  /// How many functions that no signature runs take such an input, and only at its old shape.
  [[nodiscard]] std::size_t left_behind() const { return left_behind_; }

 private:
  /// The input itself gets its new shape. A tensor that only looks like it takes both.
  [[nodiscard]] Sizes argument_sizes(std::string_view name, DType dtype, Sizes sizes) const {
    const Sizes stated = sizes;
    for (const Resized& input : inputs_) {
      if (input.dtype != dtype || !accepts(stated, input.before)) continue;
      if (name == input.alias && stated == input.before) return input.after;
      sizes = covering(sizes, input.after);
    }
    return sizes;
  }

  [[nodiscard]] WireMessage edit_arguments(std::string_view value) const {
    return reshaped(value, std::bind_front(&ObjectGraphEditor::argument_sizes, this));
  }

  [[nodiscard]] WireMessage edit_results(std::string_view value) const {
    const bool keeps_ranks = std::ranges::all_of(
        inputs_, [](const Resized& input) { return covering(input.before, input.after).has_value(); });
    return reshaped(value, [&](std::string_view /*name*/, DType /*dtype*/, Sizes sizes) {
      if (sizes) std::ranges::fill(*sizes, -1);
      return keeps_ranks ? sizes : std::nullopt;
    });
  }

  /// An entry of the map of concrete functions.
  WireMessage edit_trace(std::string_view entry) {
    using namespace object_field;
    const bool is_reached = reached_.contains(bytes_in(entry, entry_field::key));
    return edited(entry, entry_field::value, [&](std::string_view trace) {
      Patch patch(trace);
      bool is_affected = false;
      WireMessage taken =
          reshaped(patch.old_text(arguments), [&](std::string_view name, DType dtype, Sizes sizes) {
            const Sizes stated = sizes;
            sizes = argument_sizes(name, dtype, std::move(sizes));
            is_affected |= sizes != stated;
            return sizes;
          });
      if (is_affected && !is_reached) ++left_behind_;
      if (is_affected && is_reached) {
        patch.replace(arguments).add_message(arguments, std::move(taken));
        patch.replace(results).add_message(results, edit_results(bytes_in(trace, results)));
      }
      return patch.finish();
    });
  }

  [[nodiscard]] WireMessage edit_object(std::string_view object) const {
    using namespace object_field;
    const bool is_bare = all_in(object, function).empty();
    return edited(object, is_bare ? bare_function : function, [&](std::string_view callable) {
      const auto is_reached = [&](std::string_view name) { return reached_.contains(name); };
      if (std::ranges::none_of(all_in(callable, traces), is_reached)) return Patch(callable).finish();
      return edited(callable, is_bare ? bare_function_spec : function_spec, [&](std::string_view spec) {
        return edited(spec, input_signature, [&](std::string_view value) { return edit_arguments(value); });
      });
    });
  }

  std::vector<Resized> inputs_;
  Names reached_;
  std::size_t left_behind_ = 0;
};

}  // namespace

std::vector<std::string> restate_object_graph(Patch& meta_graph, const Model& model) {
  constexpr std::uint32_t number = meta_graph_field::object_graph;
  std::vector<Resized> inputs = resized_inputs(model);
  if (inputs.empty() || !meta_graph.has(number)) return {};
  ObjectGraphEditor editor(model, std::move(inputs));
  try {
    WireMessage object_graph = editor.edit(meta_graph.old_text(number));
    meta_graph.replace(number).add_message(number, std::move(object_graph));
  } catch (const proto::Malformed& damage) {
    throw WriteError(fmt::format("cannot write the model: in its object graph, {}", damage.what()));
  }
  if (editor.left_behind() == 0) return {};
  return {
      fmt::format("functions that the signature does not run were not checked at the new shapes, and "
                  "still take the old ones: {} in all",
                  editor.left_behind())};
}

}  // namespace graphlens::tensorflow
