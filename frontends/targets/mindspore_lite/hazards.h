#pragma once

#include <cstdint>
#include <vector>

#include "core/analysis/analysis.h"

namespace graphlens::onnx::lite {

/// The part of the import in which a hazard arises.
enum class Stage : std::uint8_t {
  all,
  parsing,
  captures,
  loops,
  quant_params,
  inputs,
  dtypes,
  pad,
  einsum,
  quantize_linear,
  deform_conv,
  custom_op,
  format,
};

struct Modes {
  bool keeps_dtype = false;
  bool is_for_ascend = false;
  bool saves_mindir = false;
};

/// False where the model lacks the ops that the stage is about. It needs no analysis.
bool may_have_hazards(const Model& model, Stage stage);

/// A `converter-hazard` for each place where the converter would refuse an op that it has a parser for (an
/// error), or would change what the model computes (a warning). It reads the constants of 64 bits.
std::vector<Diagnostic> find_hazards(const Analysis& analysis, Stage stage, Modes modes, const Task& task);

}  // namespace graphlens::onnx::lite
