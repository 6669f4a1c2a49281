#include "core/diagnostics/check.h"

namespace graphlens {

constexpr Check checks::float16_overflow{
    .summary = "In a run, a node's result is too large for float16.",
    .meaning =
        "float16 ends at 65,504. A larger result becomes infinite on a GPU, though a CPU may hide that by "
        "computing in float32. `graphlens run` reports nodes that overflow, and float32 nodes that would "
        "if they were converted. It leaves out masks, and overflows that change no output.",
    .cure = "Keep the node in float32, as the pass `to-float16` does, or scale its inputs down."};

}  // namespace graphlens
