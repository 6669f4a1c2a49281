#include <algorithm>
#include <numeric>
#include <utility>

#include "frontends/onnx/dtypes.h"
#include "frontends/targets/mindspore_lite/narrowing.h"
#include "frontends/targets/mindspore_lite/nodes.h"
#include "frontends/targets/mindspore_lite/passes.h"

namespace graphlens::onnx::lite {
namespace {

/// To the converter, an input with a default is that constant.
void freeze_defaults(Rewriter& rewriter) {
  const Index& index = rewriter.index();
  for (const ValueId input : index[main_graph].inputs) {
    const Tensor* tensor = index[input].initializer;
    const bool is_plain =
        tensor != nullptr && tensor->sparse == nullptr && tensor->flaw.empty() && !index[input].is_ambiguous;
    if (!is_plain || is_weight(index, input) || !can_replace_initializer(rewriter, input)) continue;
    const Type stated = type_of(index[input].declaration->type);
    if (!dtypes_conflict(stated, fact_of(*tensor).type) && !shapes_conflict(stated, fact_of(*tensor).type))
      replace_initializer(rewriter, input, *tensor);
  }
}

void lift_constant(const Op& op) {
  const Tensor* tensor = op.rewriter().constant(op.output());
  if (tensor != nullptr && op.rewriter().can_be_initializer(op.output()))
    op.rewriter().set_constant(op.id(), {tensor, 1});
}

void absorb_transpose(const Op& op) {
  Rewriter& rewriter = op.rewriter();
  const ValueEntry& input = rewriter.index()[op.input(0)];
  const bool is_fed =
      input.kind == ValueKind::input && input.graph == main_graph && input.initializer == nullptr;
  if (!is_fed || !op.node().domain.empty() || !std::ranges::equal(op.integers("perm"), Integers{0, 3, 1, 2}))
    return;
  Type type = type_of(input.declaration->type);
  if (!type.shape || type.shape->size() != 4) return;
  if (input.reads > 1) throw NearMiss("'{}' has other readers, which need it as it is", input.name);
  std::rotate(type.shape->begin() + 1, type.shape->end() - 1, type.shape->end());
  rewriter.restate(op.input(0), type);
  rewriter.bypass(op.id(), op.input(0));
}

void lower_slice(const Op& op, DType dtype) {
  const auto list = [&](std::string_view role, const Integers& values) {
    return dtype == DType::int32 ? add_list(op, role, values) : op.add_constant(role, Array::of(values));
  };
  std::vector<Name> inputs(std::from_range, op.node().inputs);
  inputs.resize(5);
  Integers axes = op.integers("axes");
  Dim count = std::ssize(op.integers("starts"));
  if (op.node().inputs.size() == 1) {
    inputs[1] = list("starts", op.integers("starts"));
    inputs[2] = list("ends", op.integers("ends"));
  } else {
    require_inputs(op, 3, 5);
    count = op.input_type(1).shape ? product(*op.input_type(1).shape) : Dim();
    if (op.input(3) && op.input_type(3).dtype != DType::unknown) dtype = op.input_type(3).dtype;
  }
  if (inputs[4].empty()) {
    constexpr std::int64_t most_axes = 64;
    if (!count.is_number() || count.number() > most_axes)
      throw NearMiss("the number of its starts is not known");
    const auto size = static_cast<std::size_t>(count.number());
    if (axes.empty()) std::ranges::iota(axes = Integers(size), 0);
    if (inputs[3].empty()) inputs[3] = list("axes", axes);
    inputs[4] = list("steps", Integers(size, 1));
  }
  become(op, "StridedSlice", std::move(inputs), {"starts", "ends", "axes"});
}

void lower_resize(const Op& op) {
  if (op.node().inputs.size() < 3) return;
  if (op.text("coordinate_transformation_mode", "") == "tf_crop_and_resize")
    throw NearMiss("it needs its region of interest");
  const auto is_given = [&](std::size_t slot) {
    return op.input(slot) && op.input_type(slot).shape != Dims{0};
  };
  if (is_given(2) == is_given(3)) throw NearMiss("which of its scales and sizes is empty is not known");
  become(op, "Resize", {op.input_name(0), op.input_name(is_given(2) ? 2 : 3)});
}

void lower_unsqueeze(const Op& op) {
  if (!op.input(1)) return;
  const Integers axes = op.read(1, "list of axes").integers();
  if (axes.empty()) throw NearMiss("it has no axes");
  become(op, "Unsqueeze", {op.input_name(0)}).set_integers("axes", axes);
}

void lower_random_normal(const Op& op) {
  constexpr std::size_t most_elements = 1U << 24U;
  Integers dims = op.integers("shape");
  const std::size_t count = count_of(dims);
  if (count == 0 || count > most_elements) throw NearMiss("it would need a constant of {} elements", count);
  const Array zeros(dtype_from_code(op.integer("dtype", code_of(DType::float32))), std::move(dims));
  become(op, "RandomNormal", {op.add_constant("zeros", zeros)}, {"shape", "dtype"});
}

void lower_gather_elements(const Op& op) {
  const Name dim = op.add_scalar("dim", DType::int32, static_cast<double>(op.integer("axis", 0)));
  become(op, "GatherD", {op.input_name(0), dim, op.input_name(1)}, {"axis"});
}

void lower_roi_align(const Op& op) {
  const DType dtype = op.input_type(1).dtype;
  if (dtype == DType::unknown) throw NearMiss("the dtype of its regions is not known");
  const Name column = add_reshape(op, add_cast(op, op.input_name(2), dtype).output(), {-1, 1}).output();
  become(op, "ROIAlign", {op.input_name(0), add_concat(op, {column, op.input_name(1)}, 1).output()});
  // Ours has the default of opset 16.
  if (op.opset() < 16) op.edit().set_string("coordinate_transformation_mode", "output_half_pixel");
}

void lower_multinomial(const Op& op) {
  const auto count = static_cast<double>(op.integer("sample_size", 1));
  become(op, "Multinomial", {op.input_name(0), op.add_scalar("num_samples", DType::int32, count)},
         {"sample_size"});
}

void lower_one_hot(const Op& op) {
  const Array values = op.read(2, "pair of values");
  const auto value = [&](std::string_view role, std::size_t at) {
    Array scalar(values.dtype(), {});
    scalar.copy(0, values, at);
    return op.add_constant(role, scalar);
  };
  become(op, "OneHot", {op.input_name(0), op.input_name(1), value("on_value", 1), value("off_value", 0)});
}

void lower_ops(Rewriter& rewriter, const PassOptions& options) {
  const auto lower = [&](OpNames ops, const std::function<void(const Op&)>& rewrite) {
    for_each_named(rewriter, ops, [&](const Op& op) {
      if (is_onnx(op.node(), ops) && rewriter.schema(op.id()) != nullptr) rewrite(op);
    });
  };
  const DType index_dtype = options.flag("keep-dtype") ? DType::int64 : DType::int32;
  if (!options.flag("mindir")) lower({"Transpose"}, absorb_transpose);
  lower({"Slice"}, [&](const Op& op) { lower_slice(op, index_dtype); });
  lower({"Resize"}, lower_resize);
  lower({"Unsqueeze"}, lower_unsqueeze);
  lower({"RandomNormal"}, lower_random_normal);
  lower({"GatherElements"}, lower_gather_elements);
  lower({"RoiAlign"}, lower_roi_align);
  lower({"Multinomial"}, lower_multinomial);
  lower({"OneHot"}, lower_one_hot);
}

}  // namespace

void adjust_inputs(Rewriter& rewriter, const PassOptions& options) {
  // Each part works on what the one before made, so it takes a round of its own.
  freeze_defaults(rewriter);
  if (rewriter.places() == 0) lower_ops(rewriter, options);
  if (rewriter.places() == 0)
    narrow(rewriter, options.flag("keep-dtype") ? Narrowed::doubles : Narrowed::inputs);
  if (rewriter.places() == 0) for_each_named(rewriter, {"Constant"}, lift_constant);
}

void adjust_dtypes(Rewriter& rewriter, const PassOptions& options) {
  if (!options.flag("keep-dtype") && mentions(rewriter.model(), {"Cast", "ConstantOfShape"}))
    narrow(rewriter, Narrowed::casts);
}

}  // namespace graphlens::onnx::lite
