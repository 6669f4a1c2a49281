#include <algorithm>

#include "frontends/onnx/passes/folding/kernels.h"
#include "frontends/onnx/passes/list.h"
#include "frontends/onnx/passes/support/splice.h"

namespace graphlens::onnx::passes {
namespace {

/// A few rows of a large table are not worth reading all of it.
constexpr std::uint64_t most_input_per_result = 64;

class Folder {
 public:
  Folder(Rewriter& rewriter, std::uint64_t most_bytes)
      : rewriter_(&rewriter),
        index_(&rewriter.index()),
        most_bytes_(most_bytes),
        comes_from_shapes_(index_->values().size()) {}

  void fold(const Op& op) {
    if (op.is("Constant")) return;
    const auto inputs = index_->inputs(op.id());
    const bool follows_shapes = op.is({"Shape", "Size"}) || std::ranges::any_of(inputs, [&](ValueId input) {
                                  return input && comes_from_shapes_[input];
                                });
    for (const ValueId output : index_->outputs(op.id())) comes_from_shapes_[output] = follows_shapes;

    const auto is_fixed = [&](ValueId input) { return !input || rewriter_->constant(input) != nullptr; };
    const auto is_stored = [&](ValueId input) {
      return is_fixed(input) || (*index_)[input].initializer != nullptr;
    };
    if (op.is("If")) {
      take_branch(op);
    } else if (op.node().has_subgraphs || inputs.empty() ||
               (follows_shapes && !std::ranges::all_of(inputs, is_fixed) && fold_known(op))) {
      return;
    } else if (op.is({"Shape", "Size"})) {
      fold_known(op);
    } else if (std::ranges::all_of(inputs, is_stored)) {
      evaluate(op);
    }
  }

 private:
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
    set_results(op, {&result, 1});
    return true;
  }

  void evaluate(const Op& op) {
    if (op.is("Identity") && op.constant(0) != nullptr) {
      rewriter_->bypass(op.id(), op.input(0));
      return;
    }
    const Kernel kernel = kernel_for(op);
    if (kernel == nullptr) return;
    Evaluation evaluation{.op = op};
    for (const ValueId output : index_->outputs(op.id())) evaluation.results.push_back(allocate(output));
    for (std::size_t slot = 0; slot < op.node().inputs.size(); ++slot)
      evaluation.inputs.push_back(read(op, slot));
    kernel(evaluation);
    set_results(op, evaluation.results);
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

  [[nodiscard]] std::optional<Array> read(const Op& op, std::size_t slot) const {
    if (!op.input(slot)) return std::nullopt;
    const Tensor* tensor = op.constant(slot);
    if (tensor != nullptr && raw_size(*tensor).value_or(0) / most_input_per_result > most_bytes_) {
      throw NearMiss("its input '{}' is over {} times max-result-bytes={}", op.input_name(slot),
                     most_input_per_result, most_bytes_);
    }
    return op.read(slot, "operand");
  }

  void set_results(const Op& op, std::span<const Array> results) {
    std::vector<Tensor> tensors;
    for (const Array& result : results) {
      const ValueId output = op.output(tensors.size());
      const DType dtype = tensors.emplace_back(tensor_of(*rewriter_, result)).dtype;
      if (op.opset() < 9 && !is_float(dtype) && !rewriter_->can_be_initializer(output))
        throw NearMiss("before opset 9, a Constant cannot be {}", dtype);
    }
    rewriter_->set_constant(op.id(), tensors);
  }

  std::optional<bool> condition_of(const Op& op) {
    if (const auto value = op.scalar(0)) return *value != 0;
    const std::optional<Dims>& known = rewriter_->fact(op.input(0)).elements;
    if (!known || known->size() != 1 || !known->front().is_number()) return std::nullopt;
    return !known->front().is(0);
  }

  void take_branch(const Op& op) {
    const std::optional<bool> condition = condition_of(op);
    if (!condition) return;
    const Graph& branch = *op.node().attribute(*condition ? "then_branch" : "else_branch")->graphs().front();
    if (branch.outputs.size() != op.node().outputs.size())
      throw NearMiss("its branch has another number of outputs");
    splice(*rewriter_, op.id(), branch, {.new_name = [&](Name name) {
      return is_unique(name) ? name : rewriter_->fresh_name(name.text());
    }});
  }

  /// Whether only one value or node has the name, so that it can move to an outer graph.
  bool is_unique(Name name) {
    if (bearers_.empty()) {
      bearers_.resize(index_->model().store.name_count());
      for (const ValueId value : index_->values()) ++bearers_[(*index_)[value].name.id()];
      for (const NodeId node : index_->nodes()) ++bearers_[(*index_)[node].name.id()];
    }
    return bearers_[name.id()] == 1;
  }

  Rewriter* rewriter_;
  const Index* index_;
  std::uint64_t most_bytes_;
  /// Only these values can be known without being constants, so the others need no analysis.
  IdVector<ValueId, bool> comes_from_shapes_;
  std::vector<std::uint32_t> bearers_;
};

void fold_constants(Rewriter& rewriter, const PassOptions& options) {
  Folder folder(rewriter, static_cast<std::uint64_t>(options.integer("max-result-bytes")));
  for_each_op(rewriter, {}, [&](const Op& op) { folder.fold(op); });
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
