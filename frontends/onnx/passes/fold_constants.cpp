#include <algorithm>
#include <map>
#include <memory>

#include "frontends/onnx/passes/folding/kernels.h"
#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/passes/support/splice.h"

namespace graphlens::onnx::passes {
namespace {

/// A few rows of a large table are not worth reading all of it.
constexpr std::uint64_t most_input_per_result = 64;
/// A weight with fewer readers to come is read again for each, so that it is not held meanwhile.
constexpr std::uint32_t fewest_readers_to_cache = 3;

/// Folds ops in order. A large result is held only until its last reader has been folded too. Only those that
/// the model still reads at the end are stored in it; the producers of the others are swept away.
class Folder {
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
      fold(op);
    });
    for (; !held_.empty(); held_.erase(held_.begin())) {
      rewriter_->task().throw_if_cancelled();
      store(held_.begin()->first, *held_.begin()->second.results);
    }
  }

 private:
  struct Held {
    std::shared_ptr<const std::vector<Array>> results;
    std::size_t unfolded_reads = 0;
  };

  void fold(const Op& op) {
    if (op.is("Constant")) return;
    const auto inputs = index_->inputs(op.id());
    const bool follows_shapes = op.is({"Shape", "Size"}) || std::ranges::any_of(inputs, [&](ValueId input) {
                                  return input && comes_from_shapes_[input];
                                });
    for (const ValueId output : index_->outputs(op.id())) comes_from_shapes_[output] = follows_shapes;

    const auto is_fixed = [&](ValueId input) {
      return !input || held_.contains((*index_)[input].producer) || rewriter_->constant(input) != nullptr;
    };
    const auto is_stored = [&](ValueId input) {
      return is_fixed(input) || (*index_)[input].initializer != nullptr;
    };
    if (op.node().has_subgraphs || inputs.empty() ||
        (follows_shapes && !std::ranges::all_of(inputs, is_fixed) && fold_known(op)))
      return;
    if (op.is({"Shape", "Size"})) {
      fold_known(op);
    } else if (std::ranges::all_of(inputs, is_stored)) {
      evaluate(op);
    }
  }

  /// Folds an op whose integer result inference has worked out.
  bool fold_known(const Op& op) {
    if (op.node().outputs.size() != 1) return false;
    const Fact& fact = rewriter_->fact(op.output());
    if (!fact.elements || !fact.type.shape || is_float(fact.type.dtype) || !Array::can_hold(fact.type.dtype))
      return false;
    const auto dims = numbers_of(*fact.type.shape);
    const auto elements = numbers_of(*fact.elements);
    if (!dims || !elements) return false;

    Array result(fact.type.dtype, *dims);
    for (std::size_t at = 0; at < elements->size(); ++at) result.set_integer(at, (*elements)[at]);
    set_results(op, {std::move(result)});
    return true;
  }

  void evaluate(const Op& op) {
    if (op.is("Identity") && op.constant(0) != nullptr) {
      rewriter_->bypass(op.id(), op.input(0));
      return;
    }
    if (op.is("Identity") && held_.contains((*index_)[op.input(0)].producer)) {
      set_results(op, {*read(op, 0)});
      return;
    }
    const Kernel kernel = kernel_for(op);
    if (kernel == nullptr) return;
    Evaluation evaluation{.op = op};
    for (const ValueId output : index_->outputs(op.id())) evaluation.results.push_back(allocate(output));
    for (std::size_t slot = 0; slot < op.node().inputs.size(); ++slot)
      evaluation.inputs.push_back(read(op, slot));
    kernel(evaluation);
    set_results(op, std::move(evaluation.results));
  }

  [[nodiscard]] Kernel kernel_for(const Op& op) const {
    const Name name = op.node().op;
    if (const Kernel kernel = indexing_kernel(name.text())) return kernel;
    if (const Kernel kernel = arithmetic_kernel(name.text())) return kernel;
    if (op.is({"DequantizeLinear", "QuantizeLinear"})) {
      op.skip("quantization is kept as it is written");
    } else if (!rewriter_->schema(op.id())->is_pure) {
      op.skip("its result is random");
    } else if (!op.is("Identity")) {
      op.skip(fmt::format("{} is not among the ops that are folded", name));
    }
    return nullptr;
  }

  Array allocate(ValueId output) {
    const Type& type = rewriter_->type(output);
    auto dims = type.shape ? numbers_of(*type.shape) : std::nullopt;
    if (!dims) throw NearMiss("the shape of its result is not known");
    if (!Array::can_hold(type.dtype)) throw NearMiss("tensors of {} are not computed with", type.dtype);
    if (count_of(*dims) > most_bytes_ / (bits_of(type.dtype) / 8)) {
      throw NearMiss("its result, {}, is larger than max-result-bytes={}", type, most_bytes_);
    }
    return {type.dtype, *std::move(dims)};
  }

  std::shared_ptr<const Array> read(const Op& op, std::size_t slot) {
    const ValueId input = op.input(slot);
    if (!input) return nullptr;
    if (const auto held = held_.find((*index_)[input].producer); held != held_.end()) {
      const auto& results = held->second.results;
      return {results, &(*results)[input.index() - rewriter_->output(held->first).index()]};
    }
    const Tensor* tensor = op.constant(slot);
    if (tensor != nullptr && raw_size(*tensor).value_or(0) / most_input_per_result > most_bytes_) {
      throw NearMiss("its input '{}' is over {} times max-result-bytes={}", op.input_name(slot),
                     most_input_per_result, most_bytes_);
    }
    const std::uint32_t readers_to_come = (*index_)[input].reads - readers_seen_[input];
    if (const auto cached = cache_.find(input); cached != cache_.end())
      return readers_to_come > 0 ? cached->second : cache_.extract(cached).mapped();
    auto array = std::make_shared<const Array>(op.read(slot, "operand"));
    if (readers_to_come >= fewest_readers_to_cache) cache_.emplace(input, array);
    return array;
  }

  void set_results(const Op& op, std::vector<Array> results) {
    std::size_t reads = 0;
    for (std::size_t slot = 0; slot < results.size(); ++slot) {
      const DType dtype = results[slot].dtype();
      if (op.opset() < 9 && !is_float(dtype) && !rewriter_->can_be_initializer(op.output(slot)))
        throw NearMiss("before opset 9, a Constant cannot be {}", dtype);
      reads += (*index_)[op.output(slot)].reads;
    }
    // Small results are stored at once, as kernels look up their axes and bounds among the model's constants.
    if (std::ranges::any_of(results, [](const Array& part) { return part.size() > max_carried_elements; })) {
      if (reads > 0) held_[op.id()] = {std::make_shared<const std::vector<Array>>(std::move(results)), reads};
    } else {
      store(op.id(), results);
    }
    for (const ValueId input : index_->inputs(op.id())) {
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
};

void fold_constants(Rewriter& rewriter, const PassOptions& options) {
  Folder(rewriter, static_cast<std::uint64_t>(options.integer("max-result-bytes"))).run();
  take_decided_branches(rewriter);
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

}  // namespace graphlens::onnx::passes
