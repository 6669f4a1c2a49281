#pragma once

#include "core/passes/pass.h"
#include "core/policy/target.h"

namespace graphlens::onnx::lite {

extern const Converter converter;

/// Whether a step of `lite-import`, run alone, shows what a rule of the target's file has found.
bool step_reports(std::string_view step, const Diagnostic& found);

/// Gives ONNX the pipeline `lite-import`, its steps, and the ops that they make.
void register_with_formats();

void explicit_captures(Rewriter& rewriter, const PassOptions& options);
void loop_to_while(Rewriter& rewriter, const PassOptions& options);
void gather_quant_params(Rewriter& rewriter, const PassOptions& options);
void adjust_megatron(Rewriter& rewriter, const PassOptions& options);
void adjust_inputs(Rewriter& rewriter, const PassOptions& options);
void adjust_dtypes(Rewriter& rewriter, const PassOptions& options);
void adjust_pad(Rewriter& rewriter, const PassOptions& options);
void adjust_concat(Rewriter& rewriter, const PassOptions& options);
void adjust_nonzero(Rewriter& rewriter, const PassOptions& options);
void adjust_einsum(Rewriter& rewriter, const PassOptions& options);
void adjust_quantize_linear(Rewriter& rewriter, const PassOptions& options);
void adjust_deform_conv(Rewriter& rewriter, const PassOptions& options);
void adjust_custom_op(Rewriter& rewriter, const PassOptions& options);
void unify_format(Rewriter& rewriter, const PassOptions& options);

}  // namespace graphlens::onnx::lite
