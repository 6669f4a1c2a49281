#include "frontends/onnx/run/interpreter.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <ranges>
#include <utility>

#include "core/index/labels.h"
#include "core/index/order.h"
#include "core/support/bytes.h"
#include "core/support/limits.h"
#include "frontends/onnx/backend.h"

// GCC inlines the allocation of a generator's frame, and then takes its release for a mismatch.
#pragma GCC diagnostic ignored "-Wmismatched-new-delete"

namespace graphlens::onnx {
namespace {

using std::ranges::elements_of;
using Steps = std::generator<const Step&>;
using CallArguments = const std::vector<Attribute>*;

/// A Loop's inputs, and its body's, start with a count and a condition.
constexpr std::size_t loop_controls = 2;
/// Of the ops that cut a Scan's inputs, and stack what a body gives.
constexpr std::int64_t helper_opset = 11;

/// One of a Scan's axes or directions.
std::int64_t setting(const Node& scan, std::string_view name, std::size_t position) {
  const Attribute* list = scan.attribute(name);
  return list != nullptr && position < list->integers().size() ? list->integers()[position] : 0;
}

/// 0 also where the inputs do not fit, which is for the runtime to put into words.
std::int64_t scan_length(const Node& scan, const Values& sources) {
  std::optional<std::int64_t> length;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const std::int64_t rank = std::ssize(sources[i]->dims);
    const std::int64_t axis = setting(scan, "scan_input_axes", i);
    if (axis < -rank || axis >= rank) return 0;
    const std::int64_t size = sources[i]->dims[static_cast<std::size_t>((axis + rank) % rank)];
    if (std::exchange(length, size).value_or(size) != size) return 0;
  }
  return length.value_or(0);
}

std::vector<Schedule::Entry> schedule_graph(const Index& index, GraphId graph, const Schedule& schedule,
                                            IdVector<ValueId, bool>& is_read) {
  for (const ValueId output : index[graph].outputs) {
    if (output && index[output].graph == graph) is_read[output] = true;
  }
  std::vector<Schedule::Entry> entries;
  const Ordering ordering = order_nodes(index, graph);
  for (const NodeId node : std::views::reverse(ordering.nodes)) {
    const auto is_wanted = [&](ValueId output) {
      return is_read[output] && schedule.constants[output] == nullptr;
    };
    if (std::ranges::none_of(index.outputs(node), is_wanted)) continue;
    Schedule::Entry& entry = entries.emplace_back(node);
    for (const std::span<const ValueId> read : {index.inputs(node), index.captures(node)}) {
      for (const ValueId value : read) {
        if (!value || index[value].graph != graph || is_read[value]) continue;
        is_read[value] = true;
        entry.last_reads.push_back(value);
      }
    }
  }
  std::ranges::reverse(entries);
  return entries;
}

class GraphRunner {
 public:
  GraphRunner(const Program& program, const Schedule& schedule, NodeRunner& runner, Run& run)
      : analysis_(program.analysis()),
        index_(program.index()),
        runtime_(program.runtime()),
        schedule_(schedule),
        runner_(runner),
        run_(run),
        values_(index_.values().size()) {}

  Steps run_model() {
    runtime_.begin_run();
    run_.finished = IdVector<GraphId, bool>(index_.graphs().size());
    for (const auto& [input, value] : run_.inputs) values_[input] = value;
    const auto fail = [&](const RuntimeRefusal& refusal) {
      run_.failure = {.node = current_,
                      .reason = plain_reason(refusal.what(), current_ ? &index_[current_] : nullptr),
                      .is_certain = dynamic_cast<const NodeRefusal*>(&refusal) != nullptr};
    };
    try {
      co_yield elements_of(run_graph(main_graph, {}, nullptr, run_.outputs));
    } catch (const RuntimeRefusal& refusal) {
      fail(refusal);
    } catch (const RuntimeLost& lost) {
      if (!current_) throw;
      throw RuntimeLost(
          fmt::format("{}, at {} in {}", lost.what(), describe(index_[current_]), analysis_.model().path));
    }
  }

 private:
  /// Null for an input that a function's call leaves out.
  ValuePtr value_of(ValueId value, Name name) {
    if (name.empty()) return nullptr;
    if (!value) throw NodeRefusal(fmt::format("nothing produces '{}'", name));
    if (values_[value]) return values_[value];
    if (const Tensor* tensor = schedule_.constants[value]) return runner_.weight(*tensor);
    if (index_[value].kind == ValueKind::input && index_[index_[value].graph].function != nullptr)
      return nullptr;
    throw NodeRefusal(fmt::format("'{}' is read before it is computed", name));
  }

  double scalar_of(const ValuePtr& value, std::string_view role) {
    const std::vector<double> elements = value ? runtime_.read(*value, 2) : std::vector<double>();
    if (elements.size() != 1) throw RuntimeRefusal(fmt::format("its {} must have one element", role));
    return elements.front();
  }

  /// Shaped as the body's input is declared: a scalar, or a list of one.
  template <class Number>
  ValuePtr loop_control(GraphId body, std::size_t slot, DType dtype, Number number) {
    const std::vector<std::int64_t> dims(index_[body].graph->inputs[slot]->type.dims.empty() ? 0 : 1, 1);
    return runtime_.put(dtype, dims, [&](const auto& sink) { sink(bytes_of<Number>({&number, 1})); });
  }

  Steps run_graph(GraphId graph, Values inputs, CallArguments arguments, Values& outputs) {
    const GraphEntry& entry = index_[graph];
    const NodeId owner = current_;
    for (std::size_t slot = 0; slot < std::min(inputs.size(), entry.inputs.size()); ++slot)
      values_[entry.inputs[slot]] = std::move(inputs[slot]);
    for (const Schedule::Entry& scheduled : schedule_.graphs[graph]) {
      current_ = scheduled.node;
      co_yield elements_of(run_node(scheduled.node, arguments));
      for (const ValueId value : scheduled.last_reads) values_[value] = nullptr;
      if (graph == main_graph) runtime_.advance(1.0 / static_cast<double>(schedule_.graphs[graph].size()));
    }
    current_ = owner;
    Values results;
    for (std::size_t slot = 0; slot < entry.outputs.size(); ++slot) {
      results.push_back(value_of(entry.outputs[slot], entry.graph->outputs[slot]->name));
      if (!results.back() && entry.function == nullptr) throw NodeRefusal("a graph's output has no name");
    }
    for (const ValueId value : entry.values) values_[value] = nullptr;
    outputs = std::move(results);
    run_.finished[graph] = true;
  }

  Steps run_node(NodeId node, CallArguments arguments) {
    const Node& record = bound(node, arguments);
    Values inputs;
    for (std::size_t slot = 0; slot < record.inputs.size(); ++slot)
      inputs.push_back(value_of(index_.inputs(node)[slot], record.inputs[slot]));

    Values outputs;
    bool is_computed = false;
    if (const Function* callee = analysis_.callee(node)) {
      co_yield elements_of(run_call(record, *callee, inputs, outputs));
    } else if (!is_interpreted(index_, node)) {
      is_computed = true;
    } else if (record.op == "If") {
      const bool holds = scalar_of(inputs.front(), "condition") != 0;
      const auto branches = index_.subgraphs(node);
      const bool takes_first = (index_[branches[0]].attribute->name == "then_branch") == holds;
      co_yield elements_of(run_graph(branches[takes_first ? 0 : 1], {}, arguments, outputs));
    } else {
      co_yield elements_of(record.op == "Loop" ? run_loop(node, arguments, inputs, outputs)
                                               : run_scan(node, record, arguments, inputs, outputs));
      // What a loop gives after no iteration is for the runtime to say.
      is_computed = outputs.empty();
    }
    if (is_computed) {
      for (const ValueId value : index_.captures(node)) inputs.push_back(value_of(value, index_[value].name));
      outputs = runner_.compute(node, record, inputs);
    }
    outputs.resize(record.outputs.size());
    const Step step{node, &record, inputs, outputs, is_computed};
    co_yield step;
    for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
      const ValueId output = index_.outputs(node)[slot];
      if (index_[output].reads > 0) values_[output] = std::move(outputs[slot]);
    }
  }

  /// The node's record, with the call's attributes in the place of its references.
  const Node& bound(NodeId node, CallArguments arguments) {
    if (arguments == nullptr) return index_[node];
    const Node*& record = bound_[{arguments, node}];
    if (record == nullptr) record = runner_.resolved(index_[node], arguments);
    return *record;
  }

  Steps run_call(const Node& call, const Function& function, const Values& inputs, Values& outputs) {
    if (std::ranges::contains(callers_, &function) || callers_.size() > limits::call_depth)
      throw NodeRefusal("its function calls itself, or calls nest too deeply");
    std::vector<Attribute>& arguments = arguments_[&call];
    if (arguments.empty()) {
      arguments.assign(call.attributes.begin(), call.attributes.end());
      arguments.append_range(function.parameters);
    }
    callers_.push_back(&function);
    co_yield elements_of(run_graph(index_.body_of(function), inputs, &arguments, outputs));
    callers_.pop_back();
  }

  /// Gives no outputs if there is no iteration. What it stacks is added to `inputs`.
  Steps run_loop(NodeId node, CallArguments arguments, Values& inputs, Values& outputs) {
    const GraphId body = index_.subgraphs(node).front();
    const double trips =
        inputs[0] ? scalar_of(inputs[0], "trip count") : std::numeric_limits<double>::infinity();
    bool goes_on = !inputs[1] || scalar_of(inputs[1], "condition") != 0;
    Values carried(inputs.begin() + loop_controls, inputs.end());
    std::vector<Values> scans(index_[body].outputs.size() - 1 - carried.size());
    std::int64_t trip = 0;
    for (; goes_on && static_cast<double>(trip) < trips; ++trip) {
      Values given{loop_control(body, 0, DType::int64, trip), loop_control(body, 1, DType::boolean, true)};
      given.append_range(carried);
      Values results;
      co_yield elements_of(run_graph(body, std::move(given), arguments, results));
      goes_on = scalar_of(results.front(), "body's condition") != 0;
      std::ranges::copy(std::span(results).subspan(1, carried.size()), carried.begin());
      for (std::size_t i = 0; i < scans.size(); ++i) scans[i].push_back(results[1 + carried.size() + i]);
    }
    if (trip == 0) co_return;
    outputs = std::move(carried);
    for (const Values& items : scans) {
      outputs.push_back(stack(items, 0));
      inputs.append_range(items);
    }
  }

  /// As `run_loop`.
  Steps run_scan(NodeId node, const Node& record, CallArguments arguments, Values& inputs, Values& outputs) {
    const std::int64_t scanned = record.integer("num_scan_inputs").value_or(0);
    if (scanned < 1 || std::cmp_greater(scanned, inputs.size()) || std::ranges::contains(inputs, nullptr))
      co_return;
    Values carried(inputs.begin(), inputs.end() - scanned);
    const Values sources(inputs.end() - scanned, inputs.end());
    const std::int64_t length = scan_length(record, sources);
    if (length == 0 || record.outputs.size() < carried.size()) co_return;

    std::vector<Values> scans(record.outputs.size() - carried.size());
    for (std::int64_t trip = 0; trip < length; ++trip) {
      Values given = carried;
      for (std::size_t i = 0; i < sources.size(); ++i) {
        const bool is_reversed = setting(record, "scan_input_directions", i) != 0;
        given.push_back(
            slice(sources[i], setting(record, "scan_input_axes", i), is_reversed ? length - 1 - trip : trip));
      }
      Values results;
      co_yield elements_of(run_graph(index_.subgraphs(node).front(), std::move(given), arguments, results));
      std::ranges::copy(std::span(results).first(carried.size()), carried.begin());
      for (std::size_t i = 0; i < scans.size(); ++i) scans[i].push_back(results[carried.size() + i]);
    }
    outputs = std::move(carried);
    for (std::size_t i = 0; i < scans.size(); ++i) {
      if (setting(record, "scan_output_directions", i) != 0) std::ranges::reverse(scans[i]);
      outputs.push_back(stack(scans[i], setting(record, "scan_output_axes", i)));
      inputs.append_range(scans[i]);
    }
  }

  ValuePtr slice(const ValuePtr& source, std::int64_t axis, std::int64_t position) {
    const Values given{source, runtime_.put(DType::int64, {}, [&](const auto& sink) {
                         sink(bytes_of<std::int64_t>({&position, 1}));
                       })};
    ValuePtr part = runner_.compute(NodeDraft(runner_.store()).set_op("Gather").set_integer("axis", axis),
                                    helper_opset, given);
    part->cut_from = source->cut_from != 0 ? source->cut_from : source->id;
    return part;
  }

  ValuePtr stack(const Values& items, std::int64_t axis) {
    if (std::ranges::contains(items, nullptr)) throw NodeRefusal("a scan output of its body is absent");
    NodeDraft unsqueeze(runner_.store());
    unsqueeze.set_op("Unsqueeze").set_integers("axes", std::vector{axis});
    Values rows;
    for (const ValuePtr& item : items) rows.push_back(runner_.compute(unsqueeze, helper_opset, {&item, 1}));
    return runner_.compute(NodeDraft(runner_.store()).set_op("Concat").set_integer("axis", axis),
                           helper_opset, rows);
  }

  const Analysis& analysis_;
  const Index& index_;
  Runtime& runtime_;
  const Schedule& schedule_;
  NodeRunner& runner_;
  Run& run_;
  IdVector<ValueId, ValuePtr> values_;
  NodeId current_;
  std::vector<const Function*> callers_;
  /// By the record of a call: its attributes, and then the function's defaults.
  std::map<const Node*, std::vector<Attribute>> arguments_;
  std::map<std::pair<CallArguments, NodeId>, const Node*> bound_;
};

}  // namespace

Schedule::Schedule(const Analysis& analysis, Store& store)
    : graphs(analysis.index().graphs().size()),
      is_needed(analysis.index().nodes().size()),
      constants(analysis.index().values().size()) {
  const Index& index = analysis.index();
  for (const ValueId value : index.values()) {
    const NodeId producer = index[value].producer;
    constants[value] = producer ? backend().literal_of(index[producer], store) : index[value].initializer;
  }
  IdVector<ValueId, bool> is_read(index.values().size());
  for (const GraphId graph : index.graphs()) graphs[graph] = schedule_graph(index, graph, *this, is_read);

  for (std::vector<GraphId> reached{main_graph}; !reached.empty();) {
    const GraphId graph = reached.back();
    reached.pop_back();
    for (const Entry& entry : graphs[graph]) {
      if (is_needed[entry.node]) break;
      is_needed[entry.node] = true;
      reached.append_range(index.subgraphs(entry.node));
      if (const Function* callee = analysis.callee(entry.node)) reached.push_back(index.body_of(*callee));
    }
  }
}

bool is_standard_op(const Node& node, std::string_view op) { return node.op == op && node.domain.empty(); }

bool is_interpreted(const Index& index, NodeId node) {
  const Node& record = index[node];
  const std::span<const GraphId> graphs = index.subgraphs(node);
  const auto has = [&](std::string_view name, std::size_t inputs, std::size_t outputs) {
    return std::ranges::any_of(graphs, [&](GraphId graph) {
      const GraphEntry& entry = index[graph];
      return entry.attribute->name == name && entry.inputs.size() == inputs &&
             entry.outputs.size() == outputs;
    });
  };
  const std::size_t inputs = record.inputs.size();
  const std::size_t outputs = record.outputs.size();
  if (is_standard_op(record, "If"))
    return graphs.size() == 2 && inputs == 1 && has("then_branch", 0, outputs) &&
           has("else_branch", 0, outputs);
  // Opset 8's Scan, which takes a batch, has one input more than its body.
  if (is_standard_op(record, "Scan")) return graphs.size() == 1 && has("body", inputs, outputs);
  return is_standard_op(record, "Loop") && graphs.size() == 1 && inputs >= loop_controls &&
         outputs + loop_controls >= inputs && has("body", inputs, outputs + 1);
}

Steps interpret(const Program& program, const Schedule& schedule, NodeRunner& runner, Run& run) {
  GraphRunner graph_runner(program, schedule, runner, run);
  co_yield elements_of(graph_runner.run_model());
}

}  // namespace graphlens::onnx
