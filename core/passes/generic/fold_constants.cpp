#include <algorithm>
#include <map>
#include <memory>

#include "core/analysis/sizes.h"
#include "core/ops/dialect.h"
#include "core/ops/shapes.h"
#include "core/passes/generic/list.h"
#include "core/passes/op.h"

namespace graphlens {
namespace {

/// A few rows of a large table are not worth reading all of it.
constexpr std::uint64_t most_input_per_result = 64;
/// A weight with fewer readers to come is read again for each, so that it is not held meanwhile.
constexpr std::uint32_t fewest_readers_to_cache = 3;

/// Folds ops in order, by running their rules on constants. A large result is held only until its last reader
/// has been folded too. Only those that the model still reads at the end are stored in it; the producers of
/// the others are swept away.
class Folder final : public FoldedTensors {
 public:
  Folder(Rewriter& rewriter, std::uint64_t most_bytes)
      : rewriter_(&rewriter),
        index_(&rewriter.index()),
        most_bytes_(most_bytes),
        comes_from_shapes_(index_->values().size()),
        readers_seen_(index_->values().size()) {}

  void run() {
    for_each_op(*rewriter_, {}, [&](const Op& op) {
      for (const ValueId input : index_->inputs(op.id())) {
        if (input) ++readers_seen_[input];
      }
      op_ = op;
      inputs_.assign(op.inputs().size(), nullptr);
      results_.assign(op.outputs().size(), std::nullopt);
      fold();
    });
    for (; !held_.empty(); held_.erase(held_.begin())) {
      rewriter_->task().throw_if_cancelled();
      store(held_.begin()->first, *held_.begin()->second.results);
    }
  }

  const Array& input(std::size_t slot) override {
    if (!op_.has_input(slot)) throw NearMiss("it has no input {}", slot);
    if (!inputs_[slot]) inputs_[slot] = read(slot);
    return *inputs_[slot];
  }

  Integers sizes_of(const Type& type) override {
    auto dims = type.shape ? numbers_of(*type.shape) : std::nullopt;
    if (!dims) throw NearMiss("the shape of its result is not known");
    if (!Array::can_hold(type.dtype)) throw NearMiss("tensors of {} are not computed with", type.dtype);
    if (count_of(*dims) > most_bytes_ / (bits_of(type.dtype) / 8))
      throw NearMiss("its result, {}, is larger than max-result-bytes={}", type, most_bytes_);
    return *std::move(dims);
  }

  Array& output(std::size_t slot, const Type& type) override {
    return results_.at(slot).emplace(type.dtype, sizes_of(type));
  }

 private:
  struct Held {
    std::shared_ptr<const std::vector<Array>> results;
    std::size_t unfolded_reads = 0;
  };

  void fold() {
    const auto inputs = index_->inputs(op_.id());
    const bool reads_shape = op_.is({"Shape", "Size", "Rank"});
    const bool follows_shapes = reads_shape || std::ranges::any_of(inputs, [&](ValueId input) {
                                  return input && comes_from_shapes_[input];
                                });
    for (const ValueId output : index_->outputs(op_.id())) comes_from_shapes_[output] = follows_shapes;
    if (op_.node().has_subgraphs || op_.node().names_functions || inputs.empty() || op_.outputs().empty() ||
        index_->role(op_.id()) != NodeRole::plain || rewriter_->backend().has_effect(op_.node()))
      return;

    const auto is_fixed = [&](ValueId input) {
      return !input || held_.contains((*index_)[input].producer) || rewriter_->constant(input) != nullptr;
    };
    const auto is_stored = [&](ValueId input) {
      return is_fixed(input) || (*index_)[input].initializer != nullptr;
    };
    if (reads_shape || (follows_shapes && !std::ranges::all_of(inputs, is_fixed))) {
      if (take_inferred() || reads_shape) return;
    }
    if (std::ranges::all_of(inputs, is_stored)) evaluate();
  }

  /// A constant runs at once, and in no branch or loop.
  void require_free_to_move() const {
    const auto waits = [&](ValueId input) {
      return input && (*index_)[input].producer && !index_->control_inputs((*index_)[input].producer).empty();
    };
    if (index_->has_control_edges(op_.id()) || std::ranges::any_of(index_->inputs(op_.id()), waits))
      throw NearMiss("it, or one of its inputs, has a control edge");
    if (op_.outputs().size() > 1 && !index_->rules().lists_inputs_and_outputs)
      throw NearMiss("a constant node has only one output");
  }

  /// Folds an op whose integer result inference has worked out.
  bool take_inferred() {
    const Fact& fact = rewriter_->fact(op_.output());
    const auto elements = fact.elements ? numbers_of(*fact.elements) : std::nullopt;
    if (op_.outputs().size() != 1 || !elements || is_float(fact.type.dtype) ||
        !Array::can_hold(fact.type.dtype) ||
        std::ranges::contains(*elements, -std::numeric_limits<std::int64_t>::max()))
      return false;
    require_free_to_move();
    if (has_routing()) throw NearMiss("it may lie in a branch or a loop");
    Array& result = results_.front().emplace(fact.type.dtype, *numbers_of(*fact.type.shape));
    for (std::size_t at = 0; at < elements->size(); ++at) result.set_integer(at, (*elements)[at]);
    set_results();
    return true;
  }

  bool has_routing() {
    if (!has_routing_) {
      has_routing_ =
          std::ranges::any_of(rewriter_->proven().sizes().tables().requirements, [](const auto& entry) {
            return std::ranges::contains(*entry.second, Cause::routing, &Requirement::cause);
          });
    }
    return *has_routing_;
  }

  void evaluate() {
    const OpSchema& schema = *rewriter_->schema(op_.id());
    if (rewriter_->backend().is_identity(op_.node())) {
      if (op_.constant(0) == nullptr && !held_.contains((*index_)[op_.input(0)].producer)) return;
      require_free_to_move();
      if (op_.constant(0) != nullptr && index_->rules().lists_inputs_and_outputs) {
        rewriter_->bypass(op_.id(), op_.input(0));
        return;
      }
      results_.front() = input(0);
    } else {
      if (schema.stays_on_constants) throw NearMiss("quantization is kept as it is written");
      if (!schema.is_pure) throw NearMiss("its result is random");
      require_free_to_move();
      run_rule(schema);
    }
    set_results();
  }

  void run_rule(const OpSchema& schema) {
    std::vector<FactPtr> facts;
    for (const ValueId value : index_->inputs(op_.id()))
      facts.push_back(value ? rewriter_->proven().shared_fact(value) : nullptr);
    OpContext context(op_.node(), schema, op_.attributes(), facts, no_subgraphs(),
                      {.may_assume_nonempty = false, .folding = this});
    for (std::size_t slot = 0; slot < results_.size(); ++slot)
      context.output(slot).type = Type::tensor(rewriter_->type(op_.output(slot)).dtype);
    try {
      if (schema.infer) schema.infer(context);
    } catch (const RuleFailure& failure) {
      throw NearMiss("it {}", failure.finding.message);
    }
    for (std::size_t slot = 0; slot < results_.size(); ++slot) {
      if (results_[slot]) continue;
      if (!count_elements(context.output(slot).type.shape).is_number())
        throw NearMiss("the shape of its result is not known");
      throw NearMiss("{} is not among the ops that are folded", op_.op_name());
    }
  }

  std::shared_ptr<const Array> read(std::size_t slot) {
    const ValueId input = op_.input(slot);
    if (const auto held = held_.find((*index_)[input].producer); held != held_.end()) {
      const auto& results = held->second.results;
      return {results, &(*results)[input.index() - rewriter_->output(held->first).index()]};
    }
    const Tensor* tensor = op_.constant(slot);
    if (tensor != nullptr && raw_size(*tensor).value_or(0) / most_input_per_result > most_bytes_)
      throw NearMiss("its input '{}' is over {} times max-result-bytes={}", op_.input_name(slot),
                     most_input_per_result, most_bytes_);
    const std::uint32_t readers_to_come = (*index_)[input].reads - readers_seen_[input];
    if (const auto cached = cache_.find(input); cached != cache_.end())
      return readers_to_come > 0 ? cached->second : cache_.extract(cached).mapped();
    auto array = std::make_shared<const Array>(op_.read(slot, "operand"));
    if (readers_to_come >= fewest_readers_to_cache) cache_.emplace(input, array);
    return array;
  }

  void set_results() {
    std::vector<Array> results;
    std::size_t reads = 0;
    for (std::size_t slot = 0; slot < results_.size(); ++slot) {
      const DType dtype = results.emplace_back(*std::move(results_[slot])).dtype();
      if (!rewriter_->can_be_initializer(op_.output(slot)) &&
          !rewriter_->backend().can_be_literal(dtype, op_.opset()))
        throw NearMiss("at opset {}, a Constant cannot be {}", op_.opset(), dtype);
      reads += (*index_)[op_.output(slot)].reads;
    }
    const bool is_large =
        std::ranges::any_of(results, [](const Array& part) { return part.size() > max_carried_elements; });
    // Where no outputs are stated, a node that nothing reads is one.
    if (is_large && reads > 0 && !rewriter_->is_kept(op_.id()) &&
        (index_->rules().lists_inputs_and_outputs || !rewriter_->is_graph_output(op_.output()))) {
      held_[op_.id()] = {std::make_shared<const std::vector<Array>>(std::move(results)), reads};
    } else {
      store(op_.id(), results);
    }
    for (const ValueId input : index_->inputs(op_.id())) {
      const auto held = input ? held_.find((*index_)[input].producer) : held_.end();
      if (held == held_.end() || --held->second.unfolded_reads > 0) continue;
      held_.erase(held);
      rewriter_->count_places(1);
    }
  }

  void store(NodeId node, std::span<const Array> results) {
    std::vector<Tensor> tensors;
    for (const Array& result : results) tensors.push_back(tensor_of(*rewriter_, result));
    rewriter_->set_constant(node, tensors);
  }

  Rewriter* rewriter_;
  const Index* index_;
  std::uint64_t most_bytes_;
  /// Only these values can be known without being constants, so the others need no analysis.
  IdVector<ValueId, bool> comes_from_shapes_;
  IdVector<ValueId, std::uint32_t> readers_seen_;
  /// By their producers: large results that are not stored yet.
  std::map<NodeId, Held> held_;
  /// Weights that have been read, and will be needed again.
  std::map<ValueId, std::shared_ptr<const Array>> cache_;
  std::optional<bool> has_routing_;
  // Of the op that is being folded.
  Op op_;
  std::vector<std::shared_ptr<const Array>> inputs_;
  std::vector<std::optional<Array>> results_;
};

void fold_constants(Rewriter& rewriter, const PassOptions& options) {
  Folder(rewriter, static_cast<std::uint64_t>(options.integer("max-result-bytes"))).run();
  rewriter.backend().take_decided_branches(rewriter);
}

}  // namespace

Pass fold_constants_pass() {
  return {.name = "fold-constants",
          .summary = "Compute what depends only on constants and known shapes",
          .run = fold_constants,
          .options = {{.name = "max-result-bytes",
                       .summary = "The size of the largest result that is stored",
                       .default_value = "1048576"}}};
}

}  // namespace graphlens
