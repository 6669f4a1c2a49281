#pragma once

#include <span>

#include "core/policy/coded_rule.h"

namespace graphlens::onnx::lite {

/// The hazards that depend on the converter's mode, or on more than one node. Each is also listed in
/// `hazard_rules`. The others are in mindspore-lite.rules.toml.
namespace hazard {

inline constexpr CodedRule empty_graph{"empty-graph",
                                       "The converter refuses a graph or a subgraph with no node.",
                                       "Pass the result through an Identity."};
inline constexpr CodedRule sparse_initializer{"sparse-initializer",
                                              "The converter does not read sparse initializers.",
                                              "Store the tensor as a dense one."};
inline constexpr CodedRule omitted_outputs{
    "omitted-outputs", "The converter takes two outputs that are left empty for two values of one name.",
    "Give the omitted outputs names of their own."};
inline constexpr CodedRule unused_input{
    "unneeded-input",
    "The runtime's model is built from what the outputs need, and must then have every input.",
    "Remove the input."};
inline constexpr CodedRule shapeless_input{
    "input-without-shape", "The converter reads an input that states no shape as a scalar.",
    "State its shape, as set-input-shapes does, or give it to the converter."};
inline constexpr CodedRule input_default{
    "input-with-default", "An input that has an initializer becomes that constant, and cannot be fed.",
    "If it is to be fed, remove its initializer; if not, remove it from the inputs."};
inline constexpr CodedRule input_transpose{
    "input-transpose",
    "Unless it saves MindIR, the converter folds a Transpose to NCHW into the input that it reads.",
    "Put an Identity before this node, or save as MindIR."};
inline constexpr CodedRule wide_constant{
    "wide-constant", "The converter narrows int64 to int32, and float64 to float32.",
    "Keep the value within 32 bits. Integers stay as they are under KEEP_ORIGIN_DTYPE=1."};
inline constexpr CodedRule empty_input{
    "empty-input", "The converter drops an input that is left empty, and takes the others by position.",
    "Give that input its default value as a constant."};
inline constexpr CodedRule captured_input{
    "captured-input",
    "A subgraph may read the initializers and the results of an outer graph, but not its inputs.",
    "Pass that input through an Identity before this node, and read the result."};
inline constexpr CodedRule control_name{
    "control-flow-name",
    "The converter finds an If or a Loop by its name, to give it the outer values it reads.",
    "Give each If and Loop a name of its own."};
inline constexpr CodedRule softmax_import{
    "softmax-first-import",
    "The converter takes the version of the model's first import for the opset, whatever its domain.",
    "State the axis, or import the default domain first."};
inline constexpr CodedRule one_hot_values{
    "one-hot-values", "The converter splits OneHot's values, of float32 or int32, into two float32 scalars.",
    "Give it float32 values, and cast its result."};
inline constexpr CodedRule pad_amounts{"pad-int64-amounts", "The converter reorders stored pads as int32.",
                                       "Convert without that mode, or pass the pads through an Identity."};
inline constexpr CodedRule einsum_form{
    "einsum-form", "The converter spells out a few forms of Einsum, and tells them apart loosely.",
    "Write it with MatMul, Transpose, Mul and ReduceSum."};
inline constexpr CodedRule deform_conv_weight{
    "deform-conv-weight", "The parser reads a deformable convolution's channels from its stored weight.",
    "Store the weight as an initializer of that graph."};
inline constexpr CodedRule quant_storage{"quantization-parameter",
                                         "The converter takes annotations, and tensors named scale_X or "
                                         "zero_point_X, for the parameters of a port X. "
                                         "It reads one float32 or int64 from an initializer.",
                                         "Store one float32 scale and one int64 zero point as initializers; "
                                         "or, if the tensor is neither, rename it."};
inline constexpr CodedRule quant_port{
    "quantization-port", "The converter numbers only the ports that have quantization parameters.",
    "Give each earlier port parameters too."};
inline constexpr CodedRule quantize_inputs{
    "quantize-inputs",
    "The parser reads a QuantizeLinear's scale and its 8-bit zero point as it meets the node.",
    "Give it a scale and an int8 or uint8 zero point, as initializers of its own graph."};
inline constexpr CodedRule quantize_per_tensor{
    "quantize-weight-per-tensor", "For Ascend, the converter stores a weight with a scale for each channel.",
    "Quantize the weight per channel."};
inline constexpr CodedRule quantize_unpaired{
    "quantize-unpaired",
    "The converter bypasses every QuantizeLinear and DequantizeLinear, which keeps the meaning only of a "
    "pair with equal parameters.",
    "Keep them in pairs with equal parameters, or spell the rounding and the scaling out."};

}  // namespace hazard

std::span<const CodedRule> hazard_rules();

}  // namespace graphlens::onnx::lite
