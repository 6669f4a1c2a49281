#pragma once

#include "core/run/program.h"

namespace graphlens {

/// A run that also fills in `Run::parts`.
///
/// A detector joins boxes, which reach 640, and scores, which end at 1, into one output. The norm of that
/// hardly feels it if every score is lost, as happens when the two are quantized with one scale.
Run run_with_parts(Program& program, InputValues inputs);

/// How a value differs from an output of the run, as a whole and in its parts.
Deviation deviation_from_output(Runtime& runtime, const Run& run, std::size_t position,
                                const RuntimeValue& value, const Tolerance& tolerance);

}  // namespace graphlens
