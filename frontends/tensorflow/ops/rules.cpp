#include "frontends/tensorflow/ops/rules.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace graphlens::tensorflow {

ops::Rule find_rule(std::string_view op) {
  return ops::find_rule({control_flow_rules(), elementwise_rules(), gathering_rules(), generator_rules(),
                         layer_rules(), linear_algebra_rules(), media_rules(), record_rules(),
                         reduction_rules(), reshaping_rules(), state_rules(), window_rules()},
                        op);
}

void infer_scalars(OpContext& op) {
  for (std::size_t slot = 0; slot < op.output_count(); ++slot) op.set_shape(slot, Dims());
}

void infer_from_old_shape_attribute(OpContext& op) {
  if (Shape shape = shape_attribute(op, "shape"); shape && !shape->empty()) op.set_shape(0, std::move(shape));
}

Shape shape_attribute(const OpContext& op, std::string_view name, std::size_t position) {
  const Attribute* found = op.attribute(name);
  return found != nullptr && position < found->types().size() ? type_of(found->types()[position]).shape
                                                              : Shape();
}

Shape sizes_in(const OpContext& op, std::size_t slot) {
  if (op.shape(slot) && op.shape(slot)->size() > 1) require_rank(op, slot, 1);
  return graphlens::sizes_in(op, from_input(op, slot));
}

Dim size_in(const OpContext& op, std::size_t slot) {
  require_single(op, slot);
  return graphlens::sizes_in(op, from_input(op, slot)).value_or(Dims(1)).front();
}

}  // namespace graphlens::tensorflow
