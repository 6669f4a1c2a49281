#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "frontends/tensorflow/ops/rules.h"

namespace graphlens::tensorflow {
namespace {

/// Makes output 0 a handle to tensors of this type.
void set_handle(OpContext& op, Dims dims, DType dtype, Shape shape) {
  op.set_shape(0, std::move(dims));
  op.output().type.element = std::make_shared<const Type>(Type::tensor(dtype, std::move(shape)));
}

/// The shape of what input 0 is a handle to.
Shape held_shape(const OpContext& op) {
  const auto& held = op.input(0).type.element;
  return held ? held->shape : Shape();
}

void require_held_dtype(const OpContext& op) {
  const auto& held = op.input(0).type.element;
  const DType stated = op.dtype_attribute("dtype");
  if (!held || held->dtype == stated || held->dtype == DType::unknown) return;
  op.fail(Code::type_mismatch, {Blame::dtype(0)}, "has the dtype {}, but the variable '{}' holds {}", stated,
          op.node().inputs[0], held->dtype);
}

void infer_variable_handle(OpContext& op) {
  set_handle(op, {}, op.dtype_attribute("dtype"), shape_attribute(op, "shape"));
}

void infer_read_variable(OpContext& op) {
  require_held_dtype(op);
  op.set_shape(0, held_shape(op));
}

void infer_write_variable(OpContext& op) {
  require_held_dtype(op);
  const Shape held = held_shape(op);
  if (shapes_conflict({.shape = held}, {.shape = op.shape(1)}))
    op.fail(Code::shape_mismatch, {Blame::shape(1)}, "writes {} to the variable '{}', which is {}",
            op.show(1), op.node().inputs[0], to_string(*held));
}

void infer_assign(OpContext& op) {
  op.set_shape(0, op.flag("validate_shape", true) ? require_same_shape(op, 0, 2) : op.shape(1));
}

/// A list states its elements' shape with -1 for an unknown size, and as a scalar for an unknown rank.
Shape element_shape_in(const OpContext& op, std::size_t slot) {
  if (!op.shape(slot) || op.shape(slot)->size() != 1) return std::nullopt;
  Shape shape = shape_from_contents(op, slot);
  if (shape) std::ranges::replace_if(*shape, [](const Dim& dim) { return provably_less(dim, 0); }, Dim());
  return shape;
}

void infer_new_list(OpContext& op) {
  set_handle(op, {}, op.dtype_attribute("element_dtype"), element_shape_in(op, 0));
}

void infer_list_from_tensor(OpContext& op) {
  require_rank_at_least(op, 0, 1);
  set_handle(op, {}, op.dtype_attribute("element_dtype"),
             merge_shapes(trailing_shape(op.shape(0), 1), element_shape_in(op, 1)));
}

void infer_list_scatter(OpContext& op) {
  set_handle(op, {}, op.dtype_attribute("element_dtype"), element_shape_in(op, 2));
}

void infer_list_resize(OpContext& op) { set_handle(op, {}, DType::unknown, held_shape(op)); }

void infer_list_with_item(OpContext& op) {
  const Shape held = held_shape(op);
  const bool fits = !shapes_conflict({.shape = held}, {.shape = op.shape(op.input_count() - 1)});
  set_handle(op, {}, op.dtype_attribute("element_dtype"), fits ? held : Shape());
}

/// The last input states the elements' shape too.
Shape item_shape(const OpContext& op) {
  return merge_shapes(element_shape_in(op, op.input_count() - 1), held_shape(op));
}

void infer_list_item(OpContext& op) { op.set_shape(0, item_shape(op)); }

void infer_list_pop(OpContext& op) {
  set_handle(op, {}, op.dtype_attribute("element_dtype"), held_shape(op));
  op.set_shape(1, item_shape(op));
}

void infer_list_stack(OpContext& op) {
  const std::int64_t count = op.integer("num_elements", -1);
  op.set_shape(0, join_shapes(Dims{count >= 0 ? count : Dim()}, item_shape(op)));
}

void infer_list_gather(OpContext& op) { op.set_shape(0, join_shapes(Dims{op.dim(1, 0)}, item_shape(op))); }

void infer_new_array(OpContext& op) {
  set_handle(op, {2}, op.dtype_attribute("dtype"), shape_attribute(op, "element_shape"));
  op.set_shape(1, Dims());
}

void infer_array_gradient(OpContext& op) {
  set_handle(op, {2}, DType::unknown, held_shape(op));
  op.set_shape(1, Dims());
}

void infer_array_item(OpContext& op) { op.set_shape(0, held_shape(op)); }

void infer_array_gather(OpContext& op) {
  op.set_shape(
      0, join_shapes(Dims{op.dim(1, 0)}, merge_shapes(shape_attribute(op, "element_shape"), held_shape(op))));
}

/// The handles of TensorFlow 1 were two strings, and that of a stack keeps that shape.
void infer_old_handle(OpContext& op) { op.set_shape(0, Dims{2}); }

void infer_stack_push(OpContext& op) { op.set_shape(0, op.shape(1)); }

void infer_lookup(OpContext& op) {
  // A table's values are scalars where its default is one.
  if (op.shape(2) == Dims() && op.input(0).type.element) op.set_shape(0, op.shape(1));
}

void infer_hash_table(OpContext& op) { set_handle(op, {}, op.dtype_attribute("value_dtype"), Dims()); }

}  // namespace

std::span<const Binding> state_rules() {
  static constexpr auto rules = std::to_array<Binding>({
      {"VarHandleOp", infer_variable_handle},
      {"ReadVariableOp", infer_read_variable},
      {"AssignAddVariableOp AssignSubVariableOp AssignVariableOp", infer_write_variable},
      {"Assign AssignAdd AssignSub", infer_assign},
      {"ApplyAdaMax ApplyAdadelta ApplyAdagradV2 ApplyFtrlV2 StridedSliceAssign SparseApplyAdadelta "
       "SparseApplyFtrl SparseApplyRMSProp ApplyAdagrad ApplyAdam ApplyCenteredRMSProp ApplyFtrl "
       "ApplyGradientDescent ApplyMomentum ApplyRMSProp DestroyTemporaryVariable RefIdentity ScatterAdd "
       "ScatterDiv ScatterMax ScatterMin ScatterMul ScatterNdAdd ScatterNdSub ScatterNdUpdate ScatterSub "
       "ScatterUpdate SparseApplyAdagrad SparseApplyMomentum",
       ops::same_shape},
      {"EmptyTensorList TensorListReserve", infer_new_list},
      {"TensorListFromTensor", infer_list_from_tensor},
      {"TensorListPushBack TensorListSetItem", infer_list_with_item},
      {"TensorListScatter TensorListScatterV2", infer_list_scatter},
      {"TensorListResize TensorListScatterIntoExistingList", infer_list_resize},
      {"TensorListGetItem", infer_list_item},
      {"TensorListPopBack", infer_list_pop},
      {"TensorListStack", infer_list_stack},
      {"TensorListGather", infer_list_gather},
      {"TensorArrayV3", infer_new_array},
      {"TensorArrayGradV3", infer_array_gradient},
      {"TensorArrayReadV3", infer_array_item},
      {"TensorArrayGatherV3", infer_array_gather},
      {"TensorArrayScatterV3 TensorArraySplitV3 TensorArrayWriteV3", infer_scalars},
      {"FIFOQueue HashTable MutableHashTable PaddingFIFOQueue RandomShuffleQueue Stack StackV2",
       infer_old_handle},
      {"StackPush StackPushV2", infer_stack_push},
      {"HashTableV2 MutableHashTableV2", infer_hash_table},
      {"LookupTableFindV2", infer_lookup},
  });
  return rules;
}

}  // namespace graphlens::tensorflow
