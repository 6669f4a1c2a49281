#include <algorithm>
#include <numeric>
#include <utility>

#include "frontends/onnx/dtypes.h"
#include "frontends/targets/mindspore_lite/narrowing.h"
#include "frontends/targets/mindspore_lite/passes.h"
#include "frontends/targets/mindspore_lite/site.h"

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

void lift_constant(const Site& site) {
  const Tensor* tensor = site.rewriter().constant(site.output());
  if (tensor != nullptr && site.rewriter().can_be_initializer(site.output()))
    site.rewriter().set_constant(site.id(), {tensor, 1});
}

void absorb_transpose(const Site& site) {
  Rewriter& rewriter = site.rewriter();
  const ValueEntry& input = rewriter.index()[site.input(0)];
  const bool is_fed =
      input.kind == ValueKind::input && input.graph == main_graph && input.initializer == nullptr;
  if (!is_fed || !site.node().domain.empty() ||
      !std::ranges::equal(integers_of(site.node(), "perm"), Integers{0, 3, 1, 2}))
    return;
  Type type = type_of(input.declaration->type);
  if (!type.shape || type.shape->size() != 4) return;
  if (input.reads > 1) throw NearMiss("'{}' has other readers, which need it as it is", input.name);
  std::rotate(type.shape->begin() + 1, type.shape->end() - 1, type.shape->end());
  rewriter.restate(site.input(0), type);
  rewriter.bypass(site.id(), site.input(0));
}

void lower_slice(const Site& site, DType dtype) {
  const auto list = [&](std::string_view role, const Integers& values) {
    return dtype == DType::int32 ? site.add_list(role, values) : site.add_constant(role, Array::of(values));
  };
  const auto stated = [&](std::string_view name) {
    return Integers(std::from_range, integers_of(site.node(), name));
  };
  std::vector<Name> inputs(std::from_range, site.node().inputs);
  inputs.resize(5);
  Integers axes = stated("axes");
  Dim count = std::ssize(stated("starts"));
  if (site.node().inputs.size() == 1) {
    inputs[1] = list("starts", stated("starts"));
    inputs[2] = list("ends", stated("ends"));
  } else {
    site.require_inputs(3, 5);
    count = site.type(1).shape ? product(*site.type(1).shape) : Dim();
    if (site.input(3) && site.type(3).dtype != DType::unknown) dtype = site.type(3).dtype;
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
  site.become("StridedSlice", std::move(inputs), {"starts", "ends", "axes"});
}

void lower_resize(const Site& site) {
  if (site.node().inputs.size() < 3) return;
  if (text_of(site.node(), "coordinate_transformation_mode", "") == "tf_crop_and_resize")
    throw NearMiss("it needs its region of interest");
  const auto is_given = [&](std::size_t slot) {
    return site.input(slot) && site.type(slot).shape != Dims{0};
  };
  if (is_given(2) == is_given(3)) throw NearMiss("which of its scales and sizes is empty is not known");
  site.become("Resize", {site.name(0), site.name(is_given(2) ? 2 : 3)});
}

void lower_unsqueeze(const Site& site) {
  if (!site.input(1)) return;
  const Integers axes = site.read(1, "list of axes").integers();
  if (axes.empty()) throw NearMiss("it has no axes");
  site.become("Unsqueeze", {site.name(0)});
  site.rewriter().edit(site.id()).set_integers("axes", axes);
}

void lower_random_normal(const Site& site) {
  constexpr std::size_t most_elements = 1U << 24U;
  Integers dims(std::from_range, integers_of(site.node(), "shape"));
  const std::size_t count = passes::count_of(dims);
  if (count == 0 || count > most_elements) throw NearMiss("it would need a constant of {} elements", count);
  const Array zeros(dtype_from_code(site.node().integer("dtype").value_or(code_of(DType::float32))),
                    std::move(dims));
  site.become("RandomNormal", {site.add_constant("zeros", zeros)}, {"shape", "dtype"});
}

void lower_gather_elements(const Site& site) {
  const Name dim =
      site.add_scalar("dim", DType::int32, static_cast<double>(site.node().integer("axis").value_or(0)));
  site.become("GatherD", {site.name(0), dim, site.name(1)}, {"axis"});
}

void lower_roi_align(const Site& site) {
  const DType dtype = site.type(1).dtype;
  if (dtype == DType::unknown) throw NearMiss("the dtype of its regions is not known");
  const Name column = site.reshape(site.cast(site.name(2), dtype).output(), {-1, 1}).output();
  site.become("ROIAlign", {site.name(0), site.concat({column, site.name(1)}, 1).output()});
  // Ours has the default of opset 16.
  if (site.opset() < 16)
    site.rewriter().edit(site.id()).set_string("coordinate_transformation_mode", "output_half_pixel");
}

void lower_multinomial(const Site& site) {
  const auto count = static_cast<double>(site.node().integer("sample_size").value_or(1));
  site.become("Multinomial", {site.name(0), site.add_scalar("num_samples", DType::int32, count)},
              {"sample_size"});
}

void lower_one_hot(const Site& site) {
  const Array values = site.read(2, "pair of values");
  const auto value = [&](std::string_view role, std::size_t at) {
    Array scalar(values.dtype(), {});
    scalar.copy(0, values, at);
    return site.add_constant(role, scalar);
  };
  site.become("OneHot", {site.name(0), site.name(1), value("on_value", 1), value("off_value", 0)});
}

void lower_ops(Rewriter& rewriter, const PassOptions& options) {
  const auto lower = [&](OpNames ops, const std::function<void(const Site&)>& rewrite) {
    for_each_site(rewriter, ops, [&](const Site& site) {
      if (is_onnx(site.node(), ops) && rewriter.schema(site.id()) != nullptr) rewrite(site);
    });
  };
  const DType index_dtype = options.flag("keep-dtype") ? DType::int64 : DType::int32;
  if (!options.flag("mindir")) lower({"Transpose"}, absorb_transpose);
  lower({"Slice"}, [&](const Site& site) { lower_slice(site, index_dtype); });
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
  if (rewriter.places() == 0) for_each_site(rewriter, {"Constant"}, lift_constant);
}

void adjust_dtypes(Rewriter& rewriter, const PassOptions& options) {
  if (!options.flag("keep-dtype") && mentions(rewriter.model(), {"Cast", "ConstantOfShape"}))
    narrow(rewriter, Narrowed::casts);
}

}  // namespace graphlens::onnx::lite
