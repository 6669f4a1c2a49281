#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/node.h"
#include "core/ops/schema.h"
#include "core/symbolic/condition.h"
#include "core/types/fact.h"

namespace graphlens {

class Array;
struct Function;

/// The part of an input that a fault is about. The diagnostic traces it back to where it came from.
struct Blame {
  enum class Aspect : std::uint8_t { dtype, shape, dim, contents };

  std::uint32_t input = 0;
  Aspect aspect = Aspect::shape;
  std::uint32_t axis = 0;

  static Blame dtype(std::size_t input) { return {static_cast<std::uint32_t>(input), Aspect::dtype}; }
  static Blame shape(std::size_t input) { return {static_cast<std::uint32_t>(input), Aspect::shape}; }
  static Blame contents(std::size_t input) { return {static_cast<std::uint32_t>(input), Aspect::contents}; }
  static Blame dim(std::size_t input, std::size_t axis) {
    return {static_cast<std::uint32_t>(input), Aspect::dim, static_cast<std::uint32_t>(axis)};
  }
};

/// A fault of one node, stated without ids, so that it holds in any revision where the node and its inputs
/// do.
struct Finding {
  Code code = Code::shape_mismatch;
  /// The end of a sentence that starts with the node: "multiplies [2, 3] by [4, 5], ...".
  std::string message;
  /// Unless `part` says otherwise, the first is underlined, and is the diagnostic's value.
  std::vector<Blame> blames;
  Part part = Part::node;
  std::uint32_t slot = 0;
  Severity severity = Severity::error;
  std::string help;
  std::string_view quirk;
  /// Casting the first blamed input to this would cure it.
  DType cast_to = DType::unknown;
  /// Whether other shapes might not have it, so that it is no fault in a branch that these never take.
  bool depends_on_shapes = false;
  /// Whether the node is sound, and the type stated for output `slot` is what is wrong.
  bool contradicts_declaration = false;
  /// For a warning of what the specification allows and runtimes refuse: at given sizes it is an error.
  bool fails_in_runtimes = false;

  /// Whether a run that reaches the node with these shapes fails there.
  [[nodiscard]] bool stops_run() const {
    return severity == Severity::error && depends_on_shapes && !contradicts_declaration;
  }
};

/// What a requirement comes from, and so how it is explained and cured.
enum class Cause : std::uint8_t {
  reshape,
  broadcast,
  equal_sizes,
  fixed_axis,
  blocks,
  window,
  index,
  too_short,
  /// The node runs either way, but mixes rows of its input where the condition fails.
  mixed_rows,
  // These have no condition.
  /// The op may need sizes that no rule knows of.
  unknown_rule,
  /// Its indices count up with the sizes, in a way that was not followed.
  unknown_indices,
  /// What reads its outputs runs only for some data.
  routing,
};

/// A condition on sizes that a node needs, and that inference could neither prove nor disprove.
struct Requirement {
  Cause cause = Cause::equal_sizes;
  Condition condition;
  std::vector<Blame> blames;
  /// If the node is a call: the node of the function that needs it. The blames then count among its inputs.
  const Node* inner = nullptr;
  /// Whether it is needed only for some data.
  bool depends_on_data = false;

  /// Makes it a requirement of what runs only if this truth value is 1.
  void guard_by(const Dim& truth);
};

/// The constants of a node that is being folded. Each call may throw `NearMiss`.
class FoldedTensors {
 public:
  virtual ~FoldedTensors() = default;
  virtual const Array& input(std::size_t slot) = 0;
  /// Throws unless a result of this type may be stored.
  virtual std::vector<std::int64_t> sizes_of(const Type& type) = 0;
  /// All zeros at first.
  virtual Array& output(std::size_t slot, const Type& type) = 0;
};

/// What a rule is run for.
struct Purpose {
  /// Whether its formulas need hold only where no input of the model is empty. A rewrite needs more.
  bool may_assume_nonempty = true;
  bool counts_cost = false;
  /// If set, the rule computes its outputs' elements whatever their number.
  FoldedTensors* folding = nullptr;
};

/// What a rule says of a node besides its outputs and its faults.
struct Remarks {
  std::vector<Requirement> requirements;
  bool assumes_nonempty = false;
  /// Unknown unless the rule counts them.
  Dim multiply_adds;
};

/// Ends a rule at its first fault. The node's outputs keep only their dtypes.
struct RuleFailure : std::exception {
  explicit RuleFailure(Finding found) : finding(std::move(found)) {}
  Finding finding;
};

struct CallResult {
  /// One for each of the function's outputs. Nothing is known of them if the call cannot be followed.
  std::vector<FactPtr> outputs;
  /// The first fault that these arguments cause. Its blames count among the function's inputs.
  std::optional<Finding> fault;
  Remarks remarks;
};

/// Runs the subgraphs of the node under inference, and the functions that it names.
class SubgraphRunner {
 public:
  enum class Mode : std::uint8_t {
    /// It runs whenever its owner does.
    certain,
    /// A branch that these shapes never take: it need not fit them.
    untaken,
    /// A branch that may or may not be taken.
    conditional,
  };

  virtual ~SubgraphRunner() = default;
  /// The facts of the graph's outputs. `inputs` must have one fact for each of its inputs. Only the faults of
  /// a graph's last run are reported.
  virtual std::vector<FactPtr> run(const Graph& graph, std::span<const FactPtr> inputs, Mode mode) = 0;
  /// Says when the graph runs, as a truth value. Without it, that is taken to depend on data.
  virtual void set_guard(const Graph& /*graph*/, const Dim& /*truth*/) {}
  /// Whether the graph's last run met an error.
  [[nodiscard]] virtual bool failed(const Graph& graph) const = 0;
  /// False in loops nested so deep that running each several times would take exponential time.
  [[nodiscard]] virtual bool may_iterate() const = 0;

  /// Null if the model defines none of that name.
  [[nodiscard]] virtual const Function* function(std::string_view name) const;
  /// For a function that one of the node's attributes names. `inputs` must have one fact for each of its
  /// inputs.
  virtual CallResult call(const Function& function, std::span<const Attribute> attributes,
                          std::span<const FactPtr> inputs);
};

/// For looking at a node outside an analysis: it runs nothing, and knows nothing of any output.
SubgraphRunner& no_subgraphs();

/// What a rule sees of one node, and where it puts the outputs. A rule must depend on nothing else: its
/// result is reused for every node with the same op, attributes and input facts. So names are only for
/// messages.
class OpContext {
 public:
  /// An absent input has a null fact. `attributes` are the node's, with a function's references bound.
  OpContext(const Node& node, const OpSchema& schema, std::span<const Attribute> attributes,
            std::span<const FactPtr> inputs, SubgraphRunner& subgraphs, Purpose purpose = {});
  /// The same node with other inputs. Remarks made on the copy go to this one.
  [[nodiscard]] OpContext with_inputs(std::span<const FactPtr> inputs) const;

  [[nodiscard]] const Node& node() const { return *node_; }
  [[nodiscard]] const OpSchema& schema() const { return *schema_; }
  /// The opset in which this form of the op came.
  [[nodiscard]] std::int64_t version() const { return schema_->since_version; }
  [[nodiscard]] SubgraphRunner& subgraphs() const { return *subgraphs_; }
  [[nodiscard]] FoldedTensors* folding() const { return purpose_.folding; }
  [[nodiscard]] bool may_assume_nonempty() const { return purpose_.may_assume_nonempty; }

  [[nodiscard]] std::size_t input_count() const { return inputs_.size(); }
  [[nodiscard]] bool has_input(std::size_t slot) const { return slot < inputs_.size() && inputs_[slot]; }
  /// Of an absent input nothing is known.
  [[nodiscard]] const FactPtr& shared_input(std::size_t slot) const {
    return has_input(slot) ? inputs_[slot] : unknown_fact();
  }
  [[nodiscard]] const Fact& input(std::size_t slot) const { return *shared_input(slot); }
  [[nodiscard]] DType dtype(std::size_t slot) const { return input(slot).type.dtype; }
  [[nodiscard]] const Shape& shape(std::size_t slot) const { return input(slot).type.shape; }
  /// A negative axis counts from the end. Unknown if the rank is, or has no such axis.
  [[nodiscard]] Dim dim(std::size_t slot, std::int64_t axis) const;
  /// The input's contents, if all are numbers.
  [[nodiscard]] std::optional<std::vector<std::int64_t>> numbers(std::size_t slot) const;
  /// The only element of the input.
  [[nodiscard]] Dim scalar(std::size_t slot) const;
  /// For messages: "'w' [64, 3]".
  [[nodiscard]] std::string show(std::size_t slot) const;

  [[nodiscard]] std::span<const Attribute> attributes() const { return attributes_; }
  [[nodiscard]] const Attribute* attribute(std::string_view name) const {
    return find_attribute(attributes_, name);
  }
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name) const;
  [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t fallback) const {
    return integer(name).value_or(fallback);
  }
  [[nodiscard]] std::optional<std::vector<std::int64_t>> integers(std::string_view name) const;
  [[nodiscard]] std::string_view string(std::string_view name, std::string_view fallback) const;
  [[nodiscard]] bool flag(std::string_view name, bool fallback = false) const {
    return integer(name, fallback ? 1 : 0) != 0;
  }
  [[nodiscard]] DType dtype_attribute(std::string_view name, DType fallback = DType::unknown) const {
    const Attribute* found = attribute(name);
    return found != nullptr ? found->dtype() : fallback;
  }
  [[nodiscard]] std::span<const FactPtr> inputs() const { return inputs_; }

  [[nodiscard]] std::size_t output_count() const { return outputs_.size(); }
  [[nodiscard]] bool has_output(std::size_t slot) const {
    return slot < outputs_.size() && !node_->outputs[slot].empty();
  }
  /// Writing to an output that the node lacks is harmless.
  Fact& output(std::size_t slot = 0) { return slot < outputs_.size() ? outputs_[slot] : discarded_; }
  /// Also makes the output a tensor.
  void set_shape(std::size_t slot, Shape shape);
  std::vector<Fact>& outputs() { return outputs_; }

  template <class... Args>
  [[noreturn]] void fail(Code code, std::vector<Blame> blames, fmt::format_string<Args...> message,
                         Args&&... args) const {
    throw RuleFailure({code, fmt::format(message, std::forward<Args>(args)...), std::move(blames)});
  }
  /// An `invalid-attribute`: "has NAME ...", underlined at that attribute.
  template <class... Args>
  [[noreturn]] void fail_attribute(std::string_view name, fmt::format_string<Args...> message,
                                   Args&&... args) const {
    throw RuleFailure(attribute_finding(name, fmt::format(message, std::forward<Args>(args)...)));
  }
  /// States that the node runs only if one of the relations holds. If that is neither proved nor disproved,
  /// it is kept as a requirement. Returns false if it is disproved; the rule must then say so.
  [[nodiscard]] bool needs(std::span<const Relation> any_of, Cause cause,
                           std::span<const Blame> blames) const;
  /// As `needs`, and ends the rule with a `shape-mismatch` if it is disproved. `message` is called only then.
  template <class Message>
  void require(std::initializer_list<Relation> any_of, Cause cause, std::initializer_list<Blame> blames,
               const Message& message) const {
    if (!needs(any_of, cause, blames)) throw RuleFailure({.message = message(), .blames = blames});
  }
  /// Whether the rule may take the value to be `least` or more: that is proved, or holds unless an input of
  /// the model is empty and the purpose allows that.
  [[nodiscard]] bool assume_at_least(const Dim& value, std::int64_t least = 1) const;
  /// `count` is called only if the cost is asked for.
  template <class Count>
  void set_multiply_adds(const Count& count) const {
    if (purpose_.counts_cost) remarks().multiply_adds = count();
  }
  [[nodiscard]] Remarks& remarks() const { return outer_ != nullptr ? outer_->remarks() : remarks_; }

  /// Reports a fault that the rule can go on after.
  void report(Finding finding) { findings_.push_back(std::move(finding)); }
  std::vector<Finding>& findings() { return findings_; }

  [[nodiscard]] Finding attribute_finding(std::string_view name, std::string_view message) const;

 private:
  const Node* node_;
  const OpSchema* schema_;
  std::span<const Attribute> attributes_;
  std::span<const FactPtr> inputs_;
  SubgraphRunner* subgraphs_;
  Purpose purpose_;
  const OpContext* outer_ = nullptr;
  mutable Remarks remarks_;
  std::vector<Fact> outputs_;
  Fact discarded_;
  std::vector<Finding> findings_;
};

}  // namespace graphlens
