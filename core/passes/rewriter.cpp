#include "core/passes/rewriter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/analysis/op_table.h"
#include "core/config/entry.h"
#include "core/index/interface.h"
#include "core/index/order.h"
#include "core/ir/port_name.h"
#include "core/ops/dialect.h"
#include "core/passes/edited_model.h"
#include "core/passes/rebuild.h"
#include "core/support/limits.h"

namespace graphlens {
namespace {

bool breaks_schema(const Diagnostic& diagnostic) {
  const bool is_about_op = diagnostic.code >= Code::unknown_op && diagnostic.code <= Code::control_flow;
  return diagnostic.at.node && diagnostic.severity == Severity::error && diagnostic.quirk.empty() &&
         (is_about_op || diagnostic.code == Code::invalid_dtype);
}

std::vector<bool> names_in_use(const Index& index) {
  std::vector<bool> taken(index.model().store.name_count());
  for (const ValueId value : index.values()) taken[index[value].name.id()] = true;
  for (const NodeId node : index.nodes()) taken[index[node].name.id()] = true;
  // A new value must not be caught by a name that means nothing yet.
  for (const Use& use : index.unresolved_inputs()) taken[index[use.node].inputs[use.slot].id()] = true;
  for (const GraphId id : index.graphs()) {
    const Graph& graph = *index[id].graph;
    for (const Declaration* output : graph.outputs) taken[output->name.id()] = true;
    for (const Declaration* declaration : graph.declarations) taken[declaration->name.id()] = true;
    for (const QuantizationAnnotation& annotation : graph.annotations) {
      for (const Name name : {annotation.value, annotation.scale, annotation.zero_point})
        taken[name.id()] = true;
    }
  }
  return taken;
}

/// Whether a framework made the name up, as in "dense/kernel/read" or "Identity_2", so that no caller knows
/// it.
bool is_generated_identity_name(std::string_view name) {
  name.remove_prefix(name.rfind('/') + 1);
  const std::size_t stem = name.find_last_not_of("0123456789");
  if (stem != std::string_view::npos && name[stem] == '_') name = name.substr(0, stem);
  constexpr auto generated = std::to_array<std::string_view>(
      {"Identity", "read", "ReadVariableOp", "switch_t", "switch_f", "pred_id", "control_dependency"});
  return std::ranges::contains(generated, name);
}

}  // namespace

Rewriter::Rewriter(WorkingModel& working, const Backend& backend)
    : working_(&working),
      backend_(&backend),
      analysis_(working.structure()),
      fork_(model().fork()),
      edits_(index()),
      marks_(index().values().size()),
      node_marks_(index().nodes().size()),
      purity_(index().graphs().size()),
      states_outputs_(states_outputs(index(), main_graph)) {
  mark_nodes();
  mark_values();
  mark_training();
}

void Rewriter::mark_nodes() {
  // What a node means is not known where its opset is only guessed.
  std::vector<Name> guessed_domains;
  for (const Diagnostic& diagnostic : analysis_->diagnostics()) {
    if (breaks_schema(diagnostic)) node_marks_[diagnostic.at.node].is_left_alone = true;
    if (diagnostic.code != Code::missing_opset || !diagnostic.at.node) continue;
    const Name domain = index()[diagnostic.at.node].domain;
    if (model().dialect->assumed_version(model(), domain.text()).is_guess) guessed_domains.push_back(domain);
  }
  for (const Use& use : index().unresolved_inputs()) node_marks_[use.node].is_left_alone = true;
  for (const NodeId node : index().nodes()) {
    if (analysis_->may_differ_from_builtin(node) ||
        std::ranges::contains(guessed_domains, index()[node].domain))
      node_marks_[node].is_left_alone = true;
  }
  for (const GraphId graph : index().graphs()) {
    for (const NodeId node : index()[graph].kept_nodes) {
      if (node) node_marks_[node].is_kept = true;
    }
  }
  for (const ModelSignature& signature : model().signatures) {
    for (const auto* entries : {&signature.inputs, &signature.outputs}) {
      for (const Declaration& entry : *entries) {
        const ValueId value = index().value_of(entry);
        if (value && index()[value].producer) node_marks_[index()[value].producer].is_kept = true;
      }
    }
  }
}

void Rewriter::mark_values() {
  for (const GraphId graph : index().graphs()) {
    for (const ValueId value : outputs_of(index(), graph)) {
      if (value) marks_[value].is_output = true;
    }
    for (const QuantizationAnnotation& annotation : index()[graph].graph->annotations) {
      const ValueId value = scopes().find(graph, annotation.value);
      if (!value) continue;
      annotations_.push_back(&annotation);
      marks_[value].annotation = static_cast<std::uint32_t>(annotations_.size());
    }
  }
}

void Rewriter::mark_training() {
  for (const std::string_view name : backend_->names_in_training(model())) {
    const ValueId value = scopes().find(main_graph, training_names_.emplace_back(store().intern(name)));
    if (!value || std::exchange(marks_[value].is_in_training, true)) continue;
    edits_.kept_values.push_back(value);
    if (const NodeId producer = index()[value].producer) node_marks_[producer].is_left_alone = true;
  }
}

/// In a graph that states no outputs, callers fetch nodes by name, and a named Identity is there for that.
bool Rewriter::is_fetched_by_name(ValueId value) const {
  const NodeId node = index()[value].producer;
  if (!index().names_identify_nodes()) return false;
  if (is_graph_output(value) || (node && is_kept(node))) return true;
  return node && !states_outputs_ && index().graph_of(node) == main_graph &&
         backend_->is_identity(index()[node]) && !is_generated_identity_name(index()[node].name.text());
}

const Entry* Rewriter::settings(std::string_view pass) const {
  const Entry* all = analysis_->options().pass_settings.get();
  return all != nullptr ? all->find(pass) : nullptr;
}

std::int64_t Rewriter::default_opset(NodeId node) const {
  const Function* function = index()[index().graph_of(node)].function;
  if (function != nullptr)
    function = &fork_.functions[static_cast<std::size_t>(function - model().functions.data())];
  if (const auto version = imported_version(fork_, function, Name())) return *version;
  return imported_version(fork_, nullptr, Name())
      .value_or(index()[node].domain.empty() ? opset_version(node) : 1);
}

const NameResolver& Rewriter::scopes() const {
  if (!scopes_) scopes_.emplace(index());
  return *scopes_;
}

std::vector<NodeId> Rewriter::nodes() const {
  std::vector<NodeId> found;
  found.reserve(index().nodes().size());
  const auto take = [&](const auto& ordered) {
    for (const NodeId node : ordered) {
      if (!node_marks_[node].is_left_alone) found.push_back(node);
    }
  };
  for (const GraphId graph : index().graphs()) {
    if (index()[graph].has_back_edges) {
      take(order_nodes(index(), graph).nodes);
    } else {
      take(index()[graph].nodes);
    }
  }
  return found;
}

std::vector<NodeId> Rewriter::nodes(std::string_view op, std::string_view domain) const {
  const Name wanted = model().store.find(op);
  if (wanted.empty()) return {};
  std::vector<NodeId> found = nodes();
  std::erase_if(found,
                [&](NodeId node) { return index()[node].op != wanted || !is_match(node, op, domain); });
  return found;
}

bool Rewriter::is_match(NodeId node, std::string_view op, std::string_view domain) const {
  return index()[node].op == op && index()[node].domain == domain && !node_marks_[node].is_left_alone;
}

NodeId Rewriter::producer(ValueId value, std::string_view op) const {
  const NodeId node = value ? index()[value].producer : NodeId();
  return node && is_match(node, op, {}) && !is_edited(node) ? node : NodeId();
}

const Tensor* Rewriter::constant(ValueId value) {
  value = resolve(value);
  if (!value || index()[value].is_ambiguous || is_in_training(value)) return nullptr;
  const ValueEntry& entry = index()[value];
  const Tensor* tensor = nullptr;
  if (is_weight(index(), value)) {
    tensor = entry.initializer;
  } else if (const auto known = constants_.find(value.index()); known != constants_.end()) {
    tensor = known->second;
  } else if (entry.producer) {
    tensor = backend_->literal_of(index()[entry.producer], store());
    if (tensor != nullptr) constants_.emplace(value.index(), tensor);
  }
  return tensor != nullptr && tensor->sparse == nullptr && tensor->flaw.empty() ? tensor : nullptr;
}

const Tensor* Rewriter::added_constant(Name name) const {
  const auto found = added_constants_.find(name.id());
  return found != added_constants_.end() ? found->second : nullptr;
}

bool Rewriter::is_edited(NodeId node) const {
  return edits_.nodes[node].is_removed || edits_.nodes[node].replacement != nullptr;
}

bool Rewriter::is_pure(NodeId node) {
  const Function* function = callee(node);
  const bool is_pure_itself = function != nullptr ? is_pure(index().body_of(*function))
                                                  : schema(node) != nullptr && schema(node)->is_pure;
  const auto has_pure_body = [&](const Function* named) { return is_pure(index().body_of(*named)); };
  return is_pure_itself && index().role(node) == NodeRole::plain &&
         (!index()[node].names_functions || std::ranges::all_of(functions_of(node), has_pure_body)) &&
         std::ranges::all_of(index().subgraphs(node), [&](GraphId graph) { return is_pure(graph); });
}

bool Rewriter::is_pure(GraphId graph) {
  if (const std::optional<bool> known = purity_[graph]) return *known;
  if (purity_depth_ > limits::nesting + limits::call_depth) return false;
  purity_[graph] = false;  // What a function that calls itself will find.
  ++purity_depth_;
  const bool result = std::ranges::all_of(index()[graph].nodes, [&](NodeId node) { return is_pure(node); });
  --purity_depth_;
  purity_[graph] = result;
  return result;
}

Name Rewriter::fresh_name(std::string_view hint) {
  if (hint.empty()) hint = "value";
  if (const auto port = index().port_named(hint); port && port->has_number)
    return fresh_name(fmt::format("{}_{}", port->node, port->port));
  const auto claim = [&](Name name) {
    if (name.id() >= taken_.size()) taken_.resize(name.id() + 1);
    const bool is_free = !taken_[name.id()];
    taken_[name.id()] = true;
    return is_free;
  };
  // The store also has the names of earlier revisions, which must not sway the result.
  if (taken_.empty()) {
    taken_ = names_in_use(index());
    std::ranges::for_each(training_names_, claim);
  }
  const Name stem = store().intern(hint);
  Name name = stem;
  while (!claim(name)) name = store().intern(fmt::format("{}_{}", hint, ++suffixes_[stem.id()]));
  return name;
}

Tensor Rewriter::make_tensor(DType dtype, std::span<const std::int64_t> dims, std::string_view raw) {
  return {.dims = store().copy(dims), .dtype = dtype, .bytes = store().copy_text(raw)};
}

const Declaration* Rewriter::make_declaration(Name name, const Type& type) {
  return store().add(Declaration{.name = name, .type = declare(store(), type)});
}

Name Rewriter::add_constant(GraphId graph, std::string_view hint, const Tensor& tensor) {
  const Name name = fresh_name(hint);
  added_constants_.emplace(name.id(), store().add(tensor));
  if (backend_->holds_initializers(index()[graph])) {
    add_initializer(graph, name, tensor);
  } else {
    NodeDraft& literal = edits_.drafts.emplace_back(store());
    literal.outputs = {name};
    make_literal(literal, tensor);
    edits_.graphs.change(graph).literals.push_back(&literal);
  }
  return name;
}

void Rewriter::make_literal(NodeDraft& draft, const Tensor& tensor) {
  if (index().names_identify_nodes()) draft.name = draft.output();
  backend_->make_literal(draft, tensor);
  const Type type = fact_of(tensor).type;
  backend_->state_types(draft, {}, {&type, 1});
}

void Rewriter::add_initializer(GraphId graph, Name name, Tensor tensor) {
  tensor.name = name;
  edits_.graphs.change(graph).new_initializers.push_back(store().add(tensor));
}

NodeEdit& Rewriter::change(NodeId node) {
  if (!is_edited(node)) ++places_;
  return edits_.nodes.change(node);
}

NodeDraft& Rewriter::edit(NodeId node) {
  NodeEdit& entry = change(node);
  if (entry.replacement == nullptr) {
    entry.replacement = &edits_.drafts.emplace_back(store(), index()[node]).from(index()[node]);
  }
  return *entry.replacement;
}

NodeDraft& Rewriter::replace(NodeId node, std::string_view op, std::vector<Name> inputs) {
  NodeDraft& draft = edit(node).set_op(op);
  draft.inputs = std::move(inputs);
  draft.attributes.clear();
  draft.details = {
      .doc = draft.details.doc, .metadata = draft.details.metadata, .device = draft.details.device};
  return draft;
}

NodeDraft& Rewriter::new_draft(std::string_view stem, std::string_view op, std::vector<Name> inputs) {
  NodeDraft& draft = edits_.drafts.emplace_back(store()).set_op(op);
  draft.name = fresh_name(stem.empty() ? std::string(op) : fmt::format("{}_{}", stem, op));
  draft.inputs = std::move(inputs);
  draft.outputs = {index().names_identify_nodes() ? draft.name
                                                  : fresh_name(fmt::format("{}_out", draft.name))};
  return draft;
}

NodeDraft& Rewriter::new_draft_beside(NodeId node, std::string_view op, std::vector<Name> inputs) {
  const Node& origin = index()[node];
  const Name stem = origin.name.empty() && !origin.outputs.empty() ? origin.outputs.front() : origin.name;
  NodeDraft& draft = new_draft(stem.text(), op, std::move(inputs)).from(origin);
  draft.details = {
      .doc = origin.details->doc, .metadata = origin.details->metadata, .device = origin.details->device};
  return draft;
}

NodeDraft& Rewriter::insert_before(NodeId node, std::string_view op, std::vector<Name> inputs) {
  return *edits_.nodes.change(node).before.emplace_back(&new_draft_beside(node, op, std::move(inputs)));
}

NodeDraft& Rewriter::insert_after(NodeId node, std::string_view op, std::vector<Name> inputs) {
  return *edits_.nodes.change(node).after.emplace_back(&new_draft_beside(node, op, std::move(inputs)));
}

NodeDraft& Rewriter::prepend(GraphId graph, std::string_view op, std::vector<Name> inputs) {
  return *edits_.graphs.change(graph).first.emplace_back(&new_draft({}, op, std::move(inputs)));
}

NodeDraft& Rewriter::append(GraphId graph, std::string_view op, std::vector<Name> inputs) {
  return *edits_.graphs.change(graph).last.emplace_back(&new_draft({}, op, std::move(inputs)));
}

NodeDraft& Rewriter::insert_before(NodeId node, const Node& record) {
  NodeDraft& draft = edits_.drafts.emplace_back(store(), record).from(index()[node]).from(record);
  return *edits_.nodes.change(node).before.emplace_back(&draft);
}

void Rewriter::rename(NodeId node) {
  NodeDraft& draft = edit(node);
  draft.name = fresh_name((draft.name.empty() ? draft.op : draft.name).text());
  if (index().names_identify_nodes()) draft.set_output_count(draft.outputs.size());
}

void Rewriter::remove(NodeId node) { change(node).is_removed = true; }

void Rewriter::reorder(GraphId graph, std::vector<NodeId> order) {
  if (std::ranges::is_sorted(order)) return;
  ++places_;
  edits_.graphs.change(graph).order = std::move(order);
}

std::expected<void, std::string> Rewriter::can_forward(ValueId from, ValueId to) {
  to = resolve(to);
  const ValueEntry& old = index()[from];
  const ValueEntry& target = index()[to];
  const auto because = [](std::string_view before, Name name, std::string_view after) {
    return std::unexpected(fmt::format("{}'{}' {}", before, name, after));
  };
  if (from == to || resolve(from) != from) return because("", old.name, "has been replaced already");
  if (!scopes().encloses(target.graph, old.graph)) return because("", target.name, "is out of scope");
  if (old.is_ambiguous) return because("the name ", old.name, "is given twice");
  if (target.is_ambiguous || scopes().is_name_reused(to)) {
    return because("the name ", target.name, "is also given to another value");
  }
  if (marks_[from].annotation != 0 && marks_[to].annotation != 0) {
    const QuantizationAnnotation& a = *annotations_[marks_[from].annotation - 1];
    const QuantizationAnnotation& b = *annotations_[marks_[to].annotation - 1];
    if (a.scale != b.scale || a.zero_point != b.zero_point) {
      return because("", old.name, "has quantization parameters of its own");
    }
  }
  if (is_fetched_by_name(from)) return because("", old.name, "is fetched or fed by its name");
  if (is_in_training(from)) return because("", old.name, "is used in training");
  if (!is_graph_output(from)) return {};
  if (!old.producer || !target.producer || target.graph != old.graph || is_graph_output(to) ||
      is_in_training(to) || edits_.nodes[target.producer].is_removed || scopes().is_name_reused(from)) {
    return because("", old.name,
                   fmt::format("is a graph output, and '{}' cannot take its name", target.name));
  }
  return {};
}

std::expected<void, std::string> Rewriter::forward(ValueId from, ValueId to) {
  if (auto allowed = can_forward(from, to); !allowed) return allowed;
  to = resolve(to);
  edits_.values.change(from).forward = to;
  if (marks_[to].annotation == 0) marks_[to].annotation = marks_[from].annotation;
  if (!index()[from].producer) ++places_;
  if (is_graph_output(from)) {
    Name& name = edits_.values.change(from).name;
    edits_.values.change(to).name = name.empty() ? name_of(from) : name;
    // Its producer may stay, for the sake of another output.
    name = fresh_name(name_of(from).text());
    marks_[to].is_output = true;
  }
  return {};
}

void Rewriter::bypass(NodeId node, ValueId to) {
  if (!index().has_control_edges(node) && forward(output(node), to)) {
    remove(node);
  } else if (!backend_->is_identity(index()[node]) || input(node, 0) != to) {
    NodeDraft& identity = replace(node, {}, {name_of(to)});
    identity.outputs.resize(1);
    backend_->make_identity(identity);
    if (!index().names_identify_nodes()) return;
    const Type& passed = checked().type(to);
    backend_->state_types(identity, {&passed, 1}, {&passed, 1});
  }
}

bool Rewriter::can_be_initializer(ValueId value) const {
  const ValueEntry& entry = index()[value];
  // An initializer is in scope from the graph's start, so it may clash with a name in an earlier subgraph.
  return backend_->holds_initializers(index()[entry.graph]) && !is_graph_output(value) &&
         !scopes().is_name_reused(value);
}

void Rewriter::set_constant(NodeId node, std::span<const Tensor> outputs) {
  remove(node);
  for (std::size_t slot = 0; slot < index().outputs(node).size(); ++slot) {
    const ValueId value = output(node, slot);
    if (name_of(value).empty()) continue;
    constants_[value.index()] = store().add(outputs[slot]);
    if (can_be_initializer(value)) {
      add_initializer(index().graph_of(node), name_of(value), outputs[slot]);
      continue;
    }
    NodeDraft& literal = edits_.drafts.emplace_back(store()).from(index()[node]);
    if (slot == 0) literal.name = index()[node].name;
    literal.outputs = {name_of(value)};
    make_literal(literal, outputs[slot]);
    edits_.nodes.change(node).after.push_back(&literal);
  }
}

void Rewriter::remove_initializer(ValueId value) {
  if (std::exchange(edits_.values.change(value).drops_initializer, true)) return;
  ++places_;
}

void Rewriter::restate(ValueId value, const Type& type) {
  ++places_;
  edits_.values.change(value).stated_type = declare(store(), type);
}

void Rewriter::drop_declaration(ValueId value) {
  ++places_;
  edits_.values.change(value).drops_declaration = true;
}

void Rewriter::annotate(GraphId graph, const QuantizationAnnotation& annotation) {
  ++places_;
  edits_.graphs.change(graph).new_annotations.push_back(annotation);
}

std::vector<const Declaration*>& Rewriter::edit_inputs(GraphId graph) {
  auto& inputs = edits_.graphs.change(graph).inputs;
  return inputs ? *inputs : inputs.emplace(index()[graph].graph->inputs);
}

std::vector<const Declaration*>& Rewriter::edit_outputs(GraphId graph) {
  auto& outputs = edits_.graphs.change(graph).outputs;
  return outputs ? *outputs : outputs.emplace(index()[graph].graph->outputs);
}

void Rewriter::add_function(Function function) {
  const auto is_same = [&](const Function& other) {
    return other.domain == function.domain && other.name == function.name &&
           other.overload == function.overload;
  };
  if (std::ranges::any_of(model().functions, is_same)) return;
  if (std::ranges::none_of(edits_.new_functions, is_same))
    edits_.new_functions.push_back(std::move(function));
}

void Rewriter::remove_function(const Function& function) {
  edits_.graphs.change(index().body_of(function)).is_removed = true;
}

void Rewriter::import_opset(GraphId graph, std::string_view domain, std::int64_t version) {
  const Function* function = index()[graph].function;
  std::vector<OpsetImport>& opsets =
      function == nullptr
          ? fork_.opsets
          : fork_.functions[static_cast<std::size_t>(function - model().functions.data())].opsets;
  bool is_imported = false;
  for (OpsetImport& opset : opsets) {
    if (opset.domain != domain) continue;
    is_imported = true;
    has_new_header_ |= std::exchange(opset.version, version) != version;
  }
  if (is_imported) return;
  opsets.push_back({store().intern(domain), version});
  has_new_header_ = true;
}

void Rewriter::drop_opset(Name domain) {
  has_new_header_ |=
      std::erase_if(fork_.opsets, [&](const OpsetImport& opset) { return opset.domain == domain; }) > 0;
}

void Rewriter::drop_outside_references() {
  has_new_header_ |= !fork_.signatures.empty() || has_training();
  if (has_training()) backend_->drop_training(fork_);
  edits_.kept_values.clear();
  fork_.signatures.clear();
  edits_.graphs.change(main_graph).kept_nodes.emplace();
  for (const NodeId node : index()[main_graph].nodes) node_marks_[node].is_kept = false;
}

Model& Rewriter::rebuild_as(const Backend& target) {
  target_ = &target;
  fork_.dialect = &target.dialect();
  return fork_;
}

const Node* Rewriter::build(const NodeDraft& draft) {
  return built_.emplace_back(draft.build(), draft.origins).first;
}

ModelPtr Rewriter::finish(Origins& origins) {
  for (const auto& [node, sources] : built_) origins.record(*node, sources);
  if (target_ != nullptr) {
    places_ = std::max<std::size_t>(places_, 1);
    return std::make_shared<const Model>(std::move(fork_));
  }
  const bool has_edits = !edits_.nodes.empty() || !edits_.values.empty() || !edits_.graphs.empty() ||
                         !edits_.new_functions.empty();
  if (!has_edits && !has_new_header_) return nullptr;
  task().throw_if_cancelled();

  const auto must_stay = [&](NodeId node) {
    const NodeRole role = index().role(node);
    return is_kept(node) || role == NodeRole::input || role == NodeRole::output ||
           backend_->has_effect(index()[node]);
  };
  EditedModel edited(index(), scopes(), edits_);
  if (sweeps_) edited.sweep(must_stay);
  const Rebuilt rebuilt = rebuild(edited, fork_, origins);
  if (!rebuilt.is_changed && !has_new_header_) return nullptr;
  places_ = std::max<std::size_t>(places_, 1);
  backend_->update_header(model(), fork_, rebuilt.has_new_initializers);
  return std::make_shared<const Model>(std::move(fork_));
}

}  // namespace graphlens
