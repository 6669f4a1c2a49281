#include "frontends/targets/mindspore_lite/passes.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/passes/registry.h"
#include "core/passes/rewriter.h"
#include "frontends/onnx/backend.h"
#include "frontends/onnx/dialect.h"
#include "frontends/targets/mindspore_lite/domains.h"
#include "frontends/targets/mindspore_lite/hazards.h"

namespace graphlens::onnx::lite {
namespace {

constexpr PassOption keep_dtype{"keep-dtype", PassOption::Kind::flag,
                                "Keep int64, as under `KEEP_ORIGIN_DTYPE=1`", "false"};
constexpr PassOption mindir{"mindir", PassOption::Kind::flag,
                            "Keep the layout of the inputs, as when saving MindIR", "false"};
constexpr PassOption ascend{"ascend", PassOption::Kind::flag,
                            "Convert for Ascend, which stores quantized weights as integers", "false"};

void report(Rewriter& rewriter, const PassOptions& options, Stage stage) {
  if (!may_have_hazards(rewriter.model(), stage)) return;
  const auto is_set = [&](const PassOption& option) {
    return options.has(option.name) && options.flag(option.name);
  };
  const Modes modes{
      .keeps_dtype = is_set(keep_dtype), .is_for_ascend = is_set(ascend), .saves_mindir = is_set(mindir)};
  for (Diagnostic& found : find_hazards(rewriter.proven(), stage, modes, rewriter.task()))
    rewriter.report(std::move(found));
}

/// A pass that first tells what the converter would get wrong at that stage.
template <Stage stage, auto rewrite>
void step(Rewriter& rewriter, const PassOptions& options) {
  report(rewriter, options, stage);
  rewrite(rewriter, options);
}

void report_all(Rewriter& rewriter, const PassOptions& options) { report(rewriter, options, Stage::all); }

/// `lite-import`, then its steps in their order.
std::vector<Pass> pass_list() {
  std::vector<Pass> list{
      {.name = "lite-hazards",
       .summary = "Report what MindSpore Lite's converter would get wrong, and change nothing",
       .run = report_all,
       .options = {keep_dtype, mindir, ascend}},
      {.name = "explicit-captures",
       .summary = "Pass the outer values that If and Loop read as their inputs",
       .run = step<Stage::captures, explicit_captures>},
      {.name = "loop-to-while",
       .summary = "Lower Loop to a While with a condition graph, a counter and tensor lists",
       .run = step<Stage::loops, loop_to_while>},
      {.name = "lite-quant-params",
       .summary = "Put quantization parameters from annotations, attributes and named tensors on the nodes",
       .run = step<Stage::quant_params, gather_quant_params>},
      {.name = "lite-megatron", .summary = "Spell out Megatron's ops", .run = adjust_megatron},
      {.name = "lite-inputs",
       .summary = "Narrow constants and inputs to 32 bits, and give ops the inputs that MindSpore's have",
       .run = step<Stage::inputs, adjust_inputs>,
       .options = {keep_dtype, mindir, ascend},
       .is_lossy = true},
      {.name = "lite-dtypes",
       .summary = "Make Cast and ConstantOfShape give int32 for int64",
       .run = step<Stage::dtypes, adjust_dtypes>,
       .options = {keep_dtype},
       .is_lossy = true},
      {.name = "lite-pad",
       .summary = "Order Pad's amounts as a begin and an end for each axis",
       .run = step<Stage::pad, adjust_pad>,
       .options = {keep_dtype}},
      {.name = "lite-concat", .summary = "Remove each Concat of one input", .run = adjust_concat},
      {.name = "lite-nonzero", .summary = "Make NonZero a Where and a Transpose", .run = adjust_nonzero},
      {.name = "lite-einsum",
       .summary = "Spell out the seven forms of Einsum that the converter knows",
       .run = step<Stage::einsum, adjust_einsum>},
      {.name = "lite-quantize-linear",
       .summary =
           "Bypass QuantizeLinear and DequantizeLinear, and keep their parameters on the nodes beside them",
       .run = step<Stage::quantize_linear, adjust_quantize_linear>,
       .options = {ascend},
       .is_lossy = true},
      {.name = "lite-deform-conv",
       .summary = "Regroup the offsets and the mask of MMCV's deformable convolution",
       .run = step<Stage::deform_conv, adjust_deform_conv>},
      {.name = "lite-custom-op",
       .summary = "Spell out rot90 and RandomUniformLike",
       .run = step<Stage::custom_op, adjust_custom_op>},
      {.name = "lite-nhwc",
       .summary =
           "Move layout-sensitive ops, their weights and the model's inputs to NHWC, as the converter does",
       .run = step<Stage::format, unify_format>,
       .options = {mindir}},
  };
  Pass pipeline{.name = "lite-import",
                .summary = "Import the model as MindSpore Lite's converter would",
                .options = {keep_dtype, mindir, ascend},
                .repeats = false,
                .is_lossy = true};
  for (const Pass& pass : list) pipeline.steps.push_back(pass.name);
  list.insert(list.begin(), std::move(pipeline));
  for (Pass& pass : list) pass.imitates_converter = true;
  return list;
}

}  // namespace

constexpr Converter converter{"lite-import", [](const Analysis& analysis, const Task& task) {
                                return find_hazards(analysis, Stage::all, {}, task);
                              }};

bool step_reports(std::string_view step, const Diagnostic& found) {
  using StepRule = std::pair<std::string_view, std::string_view>;
  static constexpr auto about = std::to_array<StepRule>({
      {"loop-to-while", "loop-iteration-number"},
      {"loop-to-while", "loop-omitted-input"},
      {"lite-inputs", "random-empty"},
      {"lite-inputs", "resize-both-amounts"},
      {"lite-inputs", "resize-coordinates"},
      {"lite-inputs", "slice-computed-starts"},
      {"lite-inputs", "unsqueeze-axes"},
      {"lite-pad", "pad-axes"},
      {"lite-pad", "pad-edge"},
      {"lite-pad", "pad-shared-amounts"},
      {"lite-pad", "pad-wrap"},
      {"lite-custom-op", "random-dtype"},
      {"lite-nhwc", "resize-plane"},
  });
  return found.code == Code::converter_hazard &&
         (step == "lite-hazards" || std::ranges::contains(about, StepRule(step, found.rule)));
}

void register_with_formats() {
  static const std::vector<Pass> passes = pass_list();
  register_passes(backend(), passes);
  register_ops(find_op);
}

}  // namespace graphlens::onnx::lite
