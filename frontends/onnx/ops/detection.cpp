#include <array>

#include "frontends/onnx/ops/contents.h"
#include "frontends/onnx/ops/rules.h"
#include "frontends/onnx/ops/shapes.h"

namespace graphlens::onnx {
namespace {

void non_max_suppression(OpContext& op) {
  constexpr std::size_t boxes = 0;
  constexpr std::size_t scores = 1;
  require_rank(op, boxes, 3);
  require_rank(op, scores, 3);
  require_size(op, {boxes, 2}, 4, "the coordinates of a box");
  require_equal(op, {boxes, 0}, {scores, 0}, "batch size");
  require_equal(op, {boxes, 1}, {scores, 2}, "the number of boxes");
  op.set_shape(0, Dims{Dim(), 3});
}

void roi_align(OpContext& op) {
  constexpr std::size_t regions = 1;
  constexpr std::size_t batch_indices = 2;
  require_one_of(op, "mode", {"avg", "max"});
  require_rank(op, 0, 4);
  require_rank(op, regions, 2);
  require_rank(op, batch_indices, 1);
  require_size(op, {regions, 1}, 4, "the coordinates of a region, without its batch index");
  op.set_shape(0, Dims{require_equal(op, {regions, 0}, {batch_indices, 0}, "the number of regions"),
                       op.dim(0, 1), op.integer("output_height", 1), op.integer("output_width", 1)});
}

constexpr auto detection_table = std::to_array<Rule>({
    {"NonMaxSuppression", non_max_suppression},
    {"RoiAlign", roi_align},
});

}  // namespace

std::span<const Rule> detection_rules() { return detection_table; }

}  // namespace graphlens::onnx
