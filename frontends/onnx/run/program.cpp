#include "frontends/onnx/run/program.h"

#include <algorithm>
#include <array>
#include <set>

#include "frontends/onnx/backend.h"
#include "frontends/onnx/run/dead_branches.h"
#include "frontends/onnx/run/interpreter.h"

namespace graphlens::onnx {
namespace {

/// Their first output holds elements of their inputs, unchanged.
constexpr auto moving_ops =
    std::to_array<std::string_view>({"Cast", "Concat", "Expand", "Flatten", "Gather", "Identity", "Reshape",
                                     "Slice", "Split", "Squeeze", "Tile", "Transpose", "Unsqueeze"});
constexpr auto rearranging_ops =
    std::to_array<std::string_view>({"Flatten", "Reshape", "Squeeze", "Transpose", "Unsqueeze"});
constexpr auto converting_ops =
    std::to_array<std::string_view>({"Cast", "CastLike", "DequantizeLinear", "Identity", "QuantizeLinear"});

/// An input of an op that indexes another.
struct TableLookup {
  std::string_view op;
  std::uint32_t indices;
  std::uint32_t table;
  /// The attribute that names the table's axis, which is otherwise the first.
  std::string_view axis;
};

constexpr auto table_lookups = std::to_array<TableLookup>({
    {"Gather", 1, 0, "axis"},
    {"GatherElements", 1, 0, "axis"},
    {"ScatterElements", 1, 0, "axis"},
    {"GatherBlockQuantized", 1, 0, "gather_axis"},
    {"EmbedLayerNormalization", 0, 2},
    {"EmbedLayerNormalization", 1, 4},
    {"EmbedLayerNormalization", 8, 3},
});

/// The node that a message of onnxruntime's names, in one of its several ways.
NodeId node_named_in(const Index& index, std::string_view message) {
  constexpr auto quotes = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"Name:'", "' "}, {"with name '", "'"}, {"ode (", ")"}, {"Node:", " "}, {"In Node, (\"", "\""}});
  for (const auto& [opening, closing] : quotes) {
    const std::size_t at = message.rfind(opening);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = message.substr(at + opening.size());
    const std::string_view name = rest.substr(0, rest.find(closing));
    if (const NodeId node = name.empty() ? NodeId() : index.find_node(name)) return node;
  }
  return {};
}

class OnnxProgram final : public Program {
 public:
  OnnxProgram(const Analysis& model, Runtime& in)
      : Program(model, in), runner_(model, in), schedule_(model, runner_.store()) {}

  std::generator<const Step&> steps(Run& run) override { return interpret(*this, schedule_, runner_, run); }

  std::optional<RunFailure> try_whole(const InputValues* inputs) override {
    runtime().begin_run();
    // The runtime holds inputs to their declared shapes, which a request may have replaced.
    const auto fits = [&](const InputValues::value_type& input) {
      if (input.second->kind != TypeKind::tensor) return true;
      const Dims dims(input.second->dims.begin(), input.second->dims.end());
      return !shapes_conflict(type_of(index()[input.first].declaration->type),
                              Type::tensor(input.second->dtype, dims));
    };
    try {
      runner_.run_whole(inputs != nullptr && std::ranges::all_of(*inputs, fits) ? inputs : nullptr);
    } catch (const RuntimeRefusal& refusal) {
      return RunFailure{node_named_in(index(), refusal.what()), plain_reason(refusal.what()),
                        inputs == nullptr};
    }
    return std::nullopt;
  }

  ValuePtr upload(const Feed& feed) override {
    const std::vector<std::string_view> strings(feed.strings.begin(), feed.strings.end());
    return runner_.upload({.dims = feed.dims, .dtype = feed.dtype, .bytes = feed.bytes, .strings = strings});
  }

  ValuePtr weight(ValueId value) override { return runner_.weight(*constant(value)); }

  ValuePtr sequence_of(const Values& tensors) override {
    return runner_.compute(NodeDraft(runner_.store()).set_op("SequenceConstruct"), 11, tensors);
  }

  ValuePtr convert(const ValuePtr& tensor, DType dtype) override {
    if (tensor->dtype == dtype) return tensor;
    NodeDraft cast(runner_.store());
    backend().make_cast(cast, dtype);
    const auto is_narrow = [](DType type) {
      return bits_of(type) < (is_float(type) ? 16U : 8U) && type != DType::string;
    };
    return runner_.compute(std::move(cast), is_narrow(dtype) || is_narrow(tensor->dtype) ? 21 : 13,
                           {&tensor, 1});
  }

  ValuePtr saturate(const ValuePtr& tensor) override {
    constexpr auto limit = static_cast<float>(largest_float16);
    NodeDraft clip(runner_.store());
    clip.set_op("Clip").set_real("min", -limit).set_real("max", limit);
    return convert(runner_.compute(std::move(clip), 10, Values{convert(tensor, DType::float32)}),
                   tensor->dtype);
  }

  Values recompute(const Step& step, std::span<const ValuePtr> inputs) override {
    return runner_.compute(step.node, *step.record, inputs);
  }

  [[nodiscard]] const Tensor* constant(ValueId value) const override { return schedule_.constants[value]; }

  [[nodiscard]] bool is_conversion(NodeId node) const override {
    const Node& record = index()[node];
    return std::ranges::contains(converting_ops, record.op.text()) && analysis().callee(node) == nullptr &&
           !record.has_subgraphs && !record.inputs.empty() && index().inputs(node).front();
  }

  [[nodiscard]] bool reads_only_shape(NodeId node) const override {
    return is_standard_op(index()[node], "Shape") || is_standard_op(index()[node], "Size");
  }

  [[nodiscard]] bool joins(NodeId node) const override { return is_standard_op(index()[node], "Concat"); }

  [[nodiscard]] bool rearranges(NodeId node) const override {
    return index()[node].domain.empty() && std::ranges::contains(rearranging_ops, index()[node].op.text());
  }

  [[nodiscard]] std::vector<double> special_values(ValueId input) const override {
    std::set<double> numbers;
    for (const Use use : uses_of_elements(input)) {
      const std::span<const ValueId> operands = index().inputs(use.node);
      if (!is_standard_op(index()[use.node], "Equal") || operands.size() != 2 || !operands[1 - use.slot])
        continue;
      const std::optional<Dims>& known = analysis().fact(operands[1 - use.slot]).elements;
      if (known && known->size() == 1 && known->front().is_number())
        numbers.insert(static_cast<double>(known->front().number()));
    }
    return {numbers.begin(), numbers.end()};
  }

  [[nodiscard]] std::optional<std::int64_t> index_limit(ValueId input) const override {
    std::optional<std::int64_t> limit;
    for (const Use use : uses_of_elements(input)) {
      if (const auto rows = rows_indexed_by(use)) limit = std::min(limit.value_or(*rows), *rows);
    }
    return limit;
  }

  [[nodiscard]] bool is_needed(NodeId node) const override { return schedule_.is_needed[node]; }

  [[nodiscard]] std::vector<ValueId> conditions(GraphId graph) const override {
    const NodeId owner = index()[graph].owner;
    if (!owner || !is_interpreted(index(), owner) || index()[owner].op == "Scan") return {};
    const std::span<const ValueId> controls = index().inputs(owner).first(index()[owner].op == "If" ? 1 : 2);
    std::vector<ValueId> values(controls.begin(), controls.end());
    std::erase(values, ValueId());
    return values;
  }

  [[nodiscard]] bool is_ruled_out(GraphId graph) const override {
    const std::vector<ValueId> deciding = conditions(graph);
    if (deciding.empty() || index()[index()[graph].owner].op != "If") return false;
    const Dim known = analysis().fact(deciding.front()).only_element();
    return known.is_number() && known.is(0) == (index()[graph].attribute->name == "then_branch");
  }

  [[nodiscard]] std::map<GraphId, NodeId> dead_among(std::span<const GraphId> branches) const override {
    return find_dead_branches(*this, branches);
  }

  [[nodiscard]] bool is_stepped_through(GraphId graph) const override {
    const GraphEntry& entry = index()[graph];
    return !entry.owner || (is_interpreted(index(), entry.owner) && is_stepped_through(entry.parent));
  }

 private:
  /// Where the input's elements are read, also after they have been moved.
  [[nodiscard]] std::vector<Use> uses_of_elements(ValueId input) const {
    std::vector<Use> uses(std::from_range, index().uses(input));
    std::set<ValueId> seen{input};
    for (std::size_t at = 0; at < uses.size(); ++at) {
      if (const ValueId next = moved_to(uses[at]); next && seen.insert(next).second)
        uses.append_range(index().uses(next));
    }
    return uses;
  }

  [[nodiscard]] std::optional<std::int64_t> rows_indexed_by(Use use) const {
    const Node& node = index()[use.node];
    for (const TableLookup& lookup : table_lookups) {
      if (node.op != lookup.op || use.slot != lookup.indices || lookup.table >= node.inputs.size()) continue;
      const Shape& shape = analysis().type(index().inputs(use.node)[lookup.table]).shape;
      const std::int64_t rank = shape ? std::ssize(*shape) : 0;
      const std::int64_t axis = node.integer(lookup.axis).value_or(0);
      if (axis < -rank || axis >= rank) continue;
      const Dim& rows = (*shape)[static_cast<std::size_t>(axis < 0 ? axis + rank : axis)];
      if (rows.is_number() && rows.number() > 0) return rows.number();
    }
    return std::nullopt;
  }

  /// The value in which the elements that are read there turn up again.
  [[nodiscard]] ValueId moved_to(Use use) const {
    if (const Function* callee = analysis().callee(use.node)) {
      const std::vector<ValueId>& inputs = index()[index().body_of(*callee)].inputs;
      return use.slot < inputs.size() ? inputs[use.slot] : ValueId();
    }
    const Node& node = index()[use.node];
    const bool is_moved = node.op == "Where" ? use.slot > 0
                                             : std::ranges::contains(moving_ops, node.op.text()) &&
                                                   (use.slot == 0 || node.op == "Concat");
    return is_moved && !node.outputs.empty() ? index().outputs(use.node)[0] : ValueId();
  }

  NodeRunner runner_;
  Schedule schedule_;
};

}  // namespace

std::unique_ptr<Program> make_program(const Analysis& analysis, Runtime& runtime) {
  return std::make_unique<OnnxProgram>(analysis, runtime);
}

}  // namespace graphlens::onnx
