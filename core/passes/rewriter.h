#pragma once

#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/passes/backend.h"
#include "core/passes/edits.h"
#include "core/passes/name_resolver.h"
#include "core/passes/node_draft.h"
#include "core/passes/origins.h"
#include "core/passes/working_model.h"

namespace graphlens {

/// Thrown by a pass whose precondition fails: nothing that it did is kept, not even in earlier rounds.
class Refusal : public std::runtime_error {
 public:
  /// `reason` is a clause that can stand alone: "the graph has a cycle".
  explicit Refusal(const std::string& reason, NodeId at = {}) : std::runtime_error(reason), node(at) {}
  NodeId node;
};

/// A near match, and why it was left alone.
struct Skip {
  NodeId node;
  std::string reason;
};

/// Collects one round of edits to a model, and makes the fork that has them.
///
/// A pass matches on `index()`, which shows the model as it was before the round, whatever has been edited
/// since. The usual rewrite gives the last node of a match a new way to compute the same value:
///
///     rewriter.replace(add, "Gemm", {a, b, c}).from(index[matmul]);
///
/// It need not remove the rest. Nodes and initializers that lose their last reader are swept away, with their
/// stated types and quantization annotations; those that others still read stay. And as every name keeps its
/// meaning, matches may overlap. What was dead before is left to `eliminate-dead`.
class Rewriter {
 public:
  Rewriter(WorkingModel& working, const Backend& backend);
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  ~Rewriter() = default;

  // Matching.

  /// For `read_weights`, and for the header.
  [[nodiscard]] const Model& model() const { return analysis_->model(); }
  [[nodiscard]] const Index& index() const { return analysis_->index(); }
  [[nodiscard]] const NameResolver& scopes() const;
  [[nodiscard]] const Backend& backend() const { return *backend_; }
  [[nodiscard]] const OpSchema* schema(NodeId node) const { return analysis_->schema(node); }
  [[nodiscard]] const Function* callee(NodeId node) const { return analysis_->callee(node); }
  [[nodiscard]] std::int64_t opset_version(NodeId node) const { return analysis_->opset_version(node); }
  /// The version of the default domain that new nodes beside this one are read at, after `import_opset`.
  [[nodiscard]] std::int64_t default_opset(NodeId node) const;
  [[nodiscard]] const Task& task() const { return working_->task(); }
  /// What the user's configuration holds for the pass of that name, or null.
  [[nodiscard]] const Entry* settings(std::string_view pass) const;
  /// See `Analysis::functions_of`.
  [[nodiscard]] std::vector<const Function*> functions_of(NodeId node) const {
    return analysis_->functions_of(node);
  }
  /// Under the request's options, and with what the model states: not for proving that a rewrite is right.
  const Analysis& checked() { return *working_->checked(); }
  /// See `WorkingModel::proven`. The first call may cost an analysis, so match on ops and edges first.
  const Analysis& proven() { return *working_->proven(); }
  const Fact& fact(ValueId value) { return proven().fact(value); }
  const Type& type(ValueId value) { return fact(value).type; }

  /// Every node of every graph and function, each after its producers; outer graphs come first. A node that
  /// has an error is left out, so that the others have the inputs and attributes that their schemas promise.
  /// So is one whose result training reads.
  [[nodiscard]] std::vector<NodeId> nodes() const;
  /// Those of `nodes()` that are this op.
  [[nodiscard]] std::vector<NodeId> nodes(std::string_view op, std::string_view domain = {}) const;
  /// The node that makes the value, if it is this op of the default domain, has no error and is unedited.
  [[nodiscard]] NodeId producer(ValueId value, std::string_view op) const;
  /// No id past the last input.
  [[nodiscard]] ValueId input(NodeId node, std::size_t slot) const { return index().input(node, slot); }
  [[nodiscard]] ValueId output(NodeId node, std::size_t slot = 0) const {
    return index().outputs(node)[slot];
  }
  /// Empty for no value.
  [[nodiscard]] Name name_of(ValueId value) const { return value ? index()[value].name : Name(); }
  /// What the value's readers will read, after `forward`.
  ValueId resolve(ValueId value) { return value ? edits_.resolve(value) : value; }
  /// The dense tensor that the value always is: an initializer that is no input's default, a literal, or what
  /// `set_constant` gave. Else null. Its data has not been read.
  const Tensor* constant(ValueId value);
  /// What `add_constant` has given that name, or null.
  [[nodiscard]] const Tensor* added_constant(Name name) const;
  /// See `outputs_of`.
  [[nodiscard]] bool is_graph_output(ValueId value) const { return marks_[value].is_output; }
  /// Whether it has been replaced, edited or removed in this round.
  [[nodiscard]] bool is_edited(NodeId node) const;
  /// Whether something outside its graph knows it by name, as a signature does.
  [[nodiscard]] bool is_kept(NodeId node) const { return node_marks_[node].is_kept; }
  /// See `Backend::names_in_training`.
  [[nodiscard]] bool has_training() const { return !training_names_.empty(); }
  /// The values that training reads or updates. They keep their names and meanings, and are no constants.
  [[nodiscard]] std::span<const ValueId> training_values() const { return edits_.kept_values; }
  [[nodiscard]] bool is_in_training(ValueId value) const { return marks_[value].is_in_training; }
  /// Whether equal inputs give equal outputs, its subgraphs and callees considered. An unknown op is not.
  bool is_pure(NodeId node);

  // Making parts.

  /// Where new records go.
  Store& store() { return fork_.store; }
  /// `hint`, or `hint_1`, `hint_2`: a name that nothing in the model has, in any scope.
  Name fresh_name(std::string_view hint);
  /// A nameless tensor in memory; `raw` is copied.
  Tensor make_tensor(DType dtype, std::span<const std::int64_t> dims, std::string_view raw);
  const Declaration* make_declaration(Name name, const Type& type);
  /// Gives the graph a constant under a fresh name. It is dropped if nothing comes to read it.
  Name add_constant(GraphId graph, std::string_view hint, const Tensor& tensor);

  // Editing nodes. A draft stays valid, and may be changed, until the round ends.

  /// The node itself, to change in place. Each call gives the same draft.
  NodeDraft& edit(NodeId node);
  /// Another op in the node's place, with its name, outputs, control inputs and source, and no attributes.
  NodeDraft& replace(NodeId node, std::string_view op, std::vector<Name> inputs);
  // Each adds a node with a fresh name and one fresh output, after those already added at that place. Assign
  // `outputs` to give it others, such as a name that `node` no longer produces. Where values are ports, use
  // `set_output_count`, also after giving it another name.
  NodeDraft& insert_before(NodeId node, std::string_view op, std::vector<Name> inputs);
  NodeDraft& insert_after(NodeId node, std::string_view op, std::vector<Name> inputs);
  NodeDraft& prepend(GraphId graph, std::string_view op, std::vector<Name> inputs);
  NodeDraft& append(GraphId graph, std::string_view op, std::vector<Name> inputs);
  /// Adds a copy of a record, as from a function's body. The caller renames it and its values.
  NodeDraft& insert_before(NodeId node, const Node& record);
  /// Gives the node a fresh name, and so too the outputs that are named after it.
  void rename(NodeId node);
  /// Nothing may be left reading its outputs, unless a new node produces them.
  void remove(NodeId node);
  /// `order` has each node of the graph once.
  void reorder(GraphId graph, std::vector<NodeId> order);
  /// Sweeps nothing away in this round.
  void keep_unread() { sweeps_ = false; }

  // Editing values.

  /// Why the readers of `from` cannot be given `to`, if they cannot. `to` must be computed before they run.
  std::expected<void, std::string> can_forward(ValueId from, ValueId to);
  /// Makes all readers of `from`, in subgraphs too, read `to`. If `from` is a graph's output, `to` takes its
  /// name, unless values are ports. Does nothing but say why if `can_forward` fails.
  std::expected<void, std::string> forward(ValueId from, ValueId to);
  /// Removes a node whose first output equals `to`, and whose others are not read. Where that output cannot
  /// be forwarded, or the node has control edges, an identity takes its place.
  void bypass(NodeId node, ValueId to);
  /// Removes the node, and makes each named output the constant in its slot.
  void set_constant(NodeId node, std::span<const Tensor> outputs);
  /// Whether `set_constant` makes the value an initializer; if not, it makes a literal node.
  [[nodiscard]] bool can_be_initializer(ValueId value) const;
  /// If it is an input's default, the input goes too.
  void remove_initializer(ValueId value);
  /// Changes the value's type wherever it is stated. A pass that changes what a name means must call this or
  /// `drop_declaration`; giving the new meaning a fresh name is simpler.
  void restate(ValueId value, const Type& type);
  /// Leaves a graph's inputs and outputs as they are.
  void drop_declaration(ValueId value);
  void annotate(GraphId graph, const QuantizationAnnotation& annotation);

  // Editing graphs and the header.

  std::vector<const Declaration*>& edit_inputs(GraphId graph);
  std::vector<const Declaration*>& edit_outputs(GraphId graph);
  /// Does nothing if the model has, or has been given, a function of that domain, name and overload.
  void add_function(Function function);
  void remove_function(const Function& function);
  /// Adds the import or changes its version, in the function that the graph lies in, or else in the model.
  void import_opset(GraphId graph, std::string_view domain, std::int64_t version);
  /// Of the model itself.
  void drop_opset(Name domain);
  /// Drops what refers to the main graph from outside: signatures, kept nodes and training graphs.
  void drop_outside_references();

  // Rewriting the whole model, in the place of all the edits above.

  /// The result, for the pass to fill. It starts as a fork, and is of the format of `target`.
  Model& rebuild_as(const Backend& target);
  /// The record of a node for that model; its origins are kept.
  const Node* build(const NodeDraft& draft);
  void count_places(std::size_t count) { places_ += count; }

  // Reporting.

  /// `reason` is a clause that can stand alone: "its weight 'w' is not a constant".
  void skip(NodeId node, std::string reason) { skipped_.push_back({node, std::move(reason)}); }
  /// A fault that only the pass can see, such as a `converter-hazard`. Anchor it in `index()`.
  void report(Diagnostic diagnostic) { reported_.push_back(std::move(diagnostic)); }

  // For whoever runs the pass.

  /// The fork, or null if nothing changed. Call it once.
  ModelPtr finish(Origins& origins);
  /// How many nodes, initializers and stated types the pass itself changed; what is swept does not count.
  [[nodiscard]] std::size_t places() const { return places_; }
  [[nodiscard]] const Backend& result_backend() const { return target_ != nullptr ? *target_ : *backend_; }
  std::vector<Skip>& skipped() { return skipped_; }
  std::vector<Diagnostic>& reported() { return reported_; }

 private:
  struct ValueMarks {
    bool is_output = false;
    bool is_in_training = false;
    /// One more than its position in `annotations_`.
    std::uint32_t annotation = 0;
  };
  struct NodeMarks {
    bool is_left_alone = false;
    bool is_kept = false;
  };

  void mark_nodes();
  void mark_values();
  void mark_training();
  [[nodiscard]] bool is_fetched_by_name(ValueId value) const;
  [[nodiscard]] bool is_match(NodeId node, std::string_view op, std::string_view domain) const;
  bool is_pure(GraphId graph);
  NodeDraft& new_draft(std::string_view stem, std::string_view op, std::vector<Name> inputs);
  NodeDraft& new_draft_beside(NodeId node, std::string_view op, std::vector<Name> inputs);
  NodeEdit& change(NodeId node);
  void make_literal(NodeDraft& draft, const Tensor& tensor);
  void add_initializer(GraphId graph, Name name, Tensor tensor);

  WorkingModel* working_;
  const Backend* backend_;
  /// Set by `rebuild_as`.
  const Backend* target_ = nullptr;
  std::vector<std::pair<const Node*, std::vector<const Node*>>> built_;
  AnalysisPtr analysis_;
  Model fork_;
  Edits edits_;
  IdVector<ValueId, ValueMarks> marks_;
  IdVector<NodeId, NodeMarks> node_marks_;
  IdVector<GraphId, std::optional<bool>> purity_;
  std::vector<const QuantizationAnnotation*> annotations_;
  std::vector<Name> training_names_;
  mutable std::optional<NameResolver> scopes_;
  std::unordered_map<std::uint32_t, const Tensor*> constants_;
  /// By the id of a name.
  std::unordered_map<std::uint32_t, const Tensor*> added_constants_;
  /// By the id of a name; empty until a fresh one is asked for.
  std::vector<bool> taken_;
  /// By the id of a name that was taken: the last suffix tried on it.
  std::unordered_map<std::uint32_t, std::uint32_t> suffixes_;
  std::vector<Skip> skipped_;
  std::vector<Diagnostic> reported_;
  std::size_t purity_depth_ = 0;
  std::size_t places_ = 0;
  bool has_new_header_ = false;
  bool sweeps_ = true;
  bool states_outputs_;
};

}  // namespace graphlens
