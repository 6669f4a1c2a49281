#include "core/diagnostics/manual_text.h"

#include <array>

namespace graphlens {
namespace {

constexpr auto entries = std::to_array<ManualEntry>({
    {.code = Code::unreadable_model,
     .summary = "The file cannot be read as a model.",
     .meaning = "The file is empty, cut off, in another format or past one of the reader's limits, or its "
                "text has a syntax error. The message says which, and where.",
     .example = R"(
main (float[4] x) => (float[4] y) {
  y = Relu(x
}
)",
     .fault = "Relu(x",
     .mend = "Relu(x)",
     .cure = "Export or download the model again. A Git LFS pointer needs `git lfs pull`, and a PyTorch "
             "checkpoint needs `torch.onnx.export`. In a text model, mend the place that the message names."},

    {.code = Code::ir_version,
     .summary = "The model's IR version is missing, or does not fit the model.",
     .meaning = "The IR version says which revision of the file format a model follows. Runtimes refuse a "
                "model that has none, one whose version is newer than they know, and one that breaks the "
                "rules of its own version.",
     .example = R"(
<opset_import: ["": 17]>
main (float[4] x) => (float[4] y) {
  y = Relu(x)
}
)",
     .fault = "<opset_import",
     .mend = "<ir_version: 8, opset_import",
     .cure = "Set `ir_version`. `onnx.helper.make_model` writes the newest that the installed onnx knows, so "
             "pass a lower one for an older runtime."},

    {.code = Code::missing_opset,
     .summary = "A node uses a domain that the model does not import.",
     .meaning = "What an op means depends on the version of its domain, and `opset_import` is the only place "
                "that states it. A function has imports of its own. Imports are often lost when nodes are "
                "added by hand or models are merged.",
     .example = R"(
<ir_version: 8, opset_import: ["": 17]>
main (float[4] x) => (float[4] y) {
  y = ai.onnx.ml.Binarizer<threshold = 0.5>(x)
}
)",
     .fault = R"("": 17)",
     .mend = R"("": 17, "ai.onnx.ml": 3)",
     .cure = "Add the domain to `opset_import`, at the version that the nodes were written for."},

    {.code = Code::external_data,
     .summary = "A tensor's data file cannot be used.",
     .meaning = "A large model keeps its weights in other files, which it names relative to its own folder. "
                "Such a file is missing, is too short for the stated offset and length, or lies outside the "
                "model's folder. Files outside the folder are never opened.",
     .example = R"(
main (float[2] x) => (float[2] y)
<float[2] scale = ["location": "lost.bin"]>
{
  y = Mul(x, scale)
}
)",
     .fault = R"(["location": "lost.bin"])",
     .mend = "{0.5, 2}",
     .cure = "Copy the data files along with the model, and keep their names. To rename or move them, load "
             "the model and save it again."},

    {.code = Code::tensor_size,
     .summary = "A tensor holds more or less data than its shape and dtype need.",
     .meaning = "The number of values, or of raw bytes, in an initializer or a tensor attribute must follow "
                "from its dimensions and dtype. Commonly one of these was changed and the data was not, as "
                "when float32 bytes are labelled float16.",
     .example = R"(
main (float[4] x) => (float[4] y)
<float[4] bias = {1, 2, 3}>
{
  y = Add(x, bias)
}
)",
     .fault = "{1, 2, 3}",
     .mend = "{1, 2, 3, 4}",
     .cure = "Build the tensor with `onnx.numpy_helper.from_array`, which sets the data, the dimensions and "
             "the dtype together."},

    {.code = Code::invalid_dtype,
     .summary = "A tensor or a value has no dtype, or one that does not exist.",
     .meaning = "Initializers, and the inputs and outputs of the main graph, must state a dtype that ONNX "
                "defines. This code is for a dtype that is absent or undefined; a real dtype in the wrong "
                "place is a `type-mismatch`.",
     .example = R"(
main (x) => (float[4] y) {
  y = Relu(x)
}
)",
     .fault = "(x) =>",
     .mend = "(float[4] x) =>",
     .cure = "State the dtype. Where a script builds the declaration, look for a `TensorProto.UNDEFINED` or "
             "a 0 that was copied from a value of unknown type."},

    {.code = Code::invalid_shape,
     .summary = "A shape is wrong by itself.",
     .meaning = "No tensor can have this shape, whatever it is combined with: a weight has a negative "
                "dimension, say, or a Reshape leaves two dimensions free. Shapes that disagree with each "
                "other are a `shape-mismatch`.",
     .example = R"(
main (float[N, 3, 4] x) => (float[N, 12] y)
<int64[2] shape = {-1, -1}>
{
  y = Reshape(x, shape)
}
)",
     .fault = "{-1, -1}",
     .mend = "{0, -1}",
     .cure = "Correct the shape. A Reshape may have one -1; a 0 there copies the input's dimension, which "
             "suits a dynamic batch."},

    {.code = Code::unresolved_input,
     .summary = "A node reads a value that nothing provides.",
     .meaning = "Each input of a node must name a graph input, an initializer or a node's output, in the "
                "node's graph or in one around it. A subgraph's values cannot be seen from outside it. The "
                "usual causes are a value renamed in only some places, and a producer that was cut away. A "
                "control input must name a node of the same graph.",
     .example = R"(
main (float[4] x, float[4] bias) => (float[4] y) {
  h = Mul(x, bias)
  y = Add(h, bais)
}
)",
     .fault = "bais",
     .mend = "bias",
     .cure = "Read the value that was meant, which the message suggests if a name is close. Otherwise "
             "restore the producer, or make the value a graph input."},

    {.code = Code::unresolved_output,
     .summary = "A graph returns a value that it does not produce.",
     .meaning = "Each output of a graph must name one of that graph's own values. A branch or a loop body "
                "cannot return a value of the graph around it directly.",
     .example = R"(
main (float[4] x) => (float[4] y, float[4] probs) {
  y = Relu(x)
  prob = Softmax(y)
}
)",
     .fault = "prob =",
     .mend = "probs =",
     .cure = "Give the output the name that its producer writes. To return an outer value from a subgraph, "
             "pass it through an Identity node there."},

    {.code = Code::duplicate_output,
     .summary = "A value is written twice.",
     .meaning = "Each name has one definition, or a reader could not tell which it gets. A node may not "
                "write the name of another node's output, a graph input, an initializer, or a value of a "
                "graph around it. The error stands at the second producer.",
     .example = R"(
main (float[4] x) => (float[4] y) {
  t = Relu(x)
  t = Neg(x)
  y = Add(t, t)
}
)",
     .fault = "t = Neg(x)\n  y = Add(t, t)",
     .mend = "u = Neg(x)\n  y = Add(t, u)",
     .cure = "Rename one of the two, and the inputs that mean it. Before merging models, prefix their names "
             "with `onnx.compose.add_prefix`."},

    {.code = Code::duplicate_initializer,
     .summary = "Two initializers have the same name.",
     .meaning = "The initializers of a graph must have distinct names. Runtimes that accept a duplicate keep "
                "one of the two, which may not be the one that was meant.",
     .example = R"(
main (float[2] x) => (float[2] y)
<float[2] w = {1, 2}, float[2] w = {1, 2}>
{
  y = Mul(x, w)
}
)",
     .fault = ", float[2] w = {1, 2}>",
     .mend = ">",
     .cure = "If the two are identical, `graphlens fix` drops one. Otherwise remove the stale one, or rename "
             "one along with its readers."},

    {.code = Code::duplicate_node_name,
     .summary = "Two nodes of a graph have the same name.",
     .meaning = "A node need not have a name, but one that it has must be unique in its graph. ONNX's "
                "checker lets this pass, and onnxruntime refuses the model.",
     .example = R"(
main (float[4] x) => (float[4] y) {
  [act] h = Relu(x)
  [act] y = Tanh(h)
}
)",
     .fault = "[act] y",
     .mend = "[act_1] y",
     .cure =
         "`graphlens fix` renames the later node. Nothing in an ONNX model refers to a node by name, so the "
         "results do not change. Where edges do name nodes, that may take `--unsafe`."},

    {.code = Code::shadowed_value,
     .summary = "A subgraph's input or initializer hides a value of a graph around it.",
     .meaning =
         "Within the subgraph the name means the inner value, and the outer one cannot be reached. Such a "
         "model runs, so this is a warning, but tools that flatten or rename graphs may confuse the two.",
     .example = R"(
main (int64 n, float[4] x) => (float[4] y) {
  y = Loop(n, "", x) <body = step (int64 i, bool go, float[4] x) => (bool again, float[4] next) {
    again = Identity(go)
    next = Relu(x)
  }>
}
)",
     .fault = "x) => (bool again, float[4] next) {\n    again = Identity(go)\n    next = Relu(x)",
     .mend = "state) => (bool again, float[4] next) {\n    again = Identity(go)\n    next = Relu(state)",
     .cure = "Rename the inner value."},

    {.code = Code::no_outputs,
     .summary = "The graph has no outputs.",
     .meaning = "A graph that returns nothing computes nothing, and cannot be run. Its list of outputs was "
                "probably never filled, or was cleared in an edit.",
     .example = R"(
main (float[4] x) => () {
  y = Relu(x)
}
)",
     .fault = "=> ()",
     .mend = "=> (float[4] y)",
     .cure = "Declare the values that you want as outputs of the graph."},

    {.code = Code::cycle,
     .summary = "Nodes depend on each other in a ring.",
     .meaning = "No order of the nodes lets each run after its inputs are ready. The error stands at the "
                "ring's first node in the file, and lists the ring. It often comes from inserting a node "
                "after a value and then redirecting all of that value's readers, the new node too. Functions "
                "that call themselves, directly or through others, are a cycle too. Control edges count; a "
                "ring through a loop's NextIteration is no fault.",
     .example = R"(
main (float[4] x) => (float[4] y) {
  a = Add(x, b)
  b = Relu(a)
  y = Neg(b)
}
)",
     .fault = "Add(x, b)",
     .mend = "Add(x, x)",
     .cure = "Reconnect the input that points backwards. A real recurrence needs a Loop or a Scan."},

    {.code = Code::unsorted_nodes,
     .summary = "A node is listed before the node that produces its input.",
     .meaning = "ONNX requires the nodes of a graph to stand in an order in which they can run. Here the "
                "wiring is sound and only the order is wrong, typically because a new node was appended at "
                "the end. Some runtimes sort the nodes themselves; with such a `--target` this is a warning.",
     .example = R"(
main (float[4] x) => (float[4] y) {
  y = Neg(h)
  h = Relu(x)
}
)",
     .fault = "y = Neg(h)\n  h = Relu(x)",
     .mend = "h = Relu(x)\n  y = Neg(h)",
     .cure = "`graphlens fix` sorts the nodes."},

    {.code = Code::input_order,
     .summary = "A data input is listed after a control input.",
     .meaning = "Where a node lists both kinds of input together, the control inputs (`^name`) must come "
                "last. ONNX has no control inputs.",
     .example = R"(
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_BOOL } } }
node { name: "ready" op: "NoOp" }
node { name: "y" op: "LogicalNot" input: "^ready" input: "x" }
)",
     .fault = R"(input: "^ready" input: "x")",
     .mend = R"(input: "x" input: "^ready")",
     .cure = "`graphlens fix` moves the control inputs to the end of the list."},

    {.code = Code::unknown_op,
     .summary = "No version of the node's domain has this op.",
     .meaning =
         "In a domain whose ops are known, which includes one in which the model defines functions, "
         "this is an error: the name is mistyped, a custom op was left in the default domain, or a "
         "function was lost. For any other domain it is one warning for each op type, and the node's "
         "outputs are taken as declared, or as unknown. So it is for an op of a compiler's graph that the "
         "catalogue lacks.",
     .example = R"(
main (float[4] x) => (float[4] y) {
  y = ReLU(x)
}
)",
     .fault = "ReLU",
     .mend = "Relu",
     .cure = "Correct the name or the domain, or restore the function. Declare ops of your own in "
             "`graphlens.toml`."},

    {.code = Code::opset_mismatch,
     .summary = "The op does not exist at the opset that the model imports.",
     .meaning =
         "The domain has the op, but only from a later version on, or it has since been removed. The message "
         "names the versions. This happens when an opset number is changed without converting the nodes.",
     .example = R"(
<ir_version: 8, opset_import: ["": 13]>
main (float[4] x) => (float[4] y) {
  y = HardSwish(x)
}
)",
     .fault = R"("": 13)",
     .mend = R"("": 14)",
     .cure = "Export again at an opset that has the op. Changing the number alone can alter the meaning of "
             "other nodes; `onnx.version_converter` converts them too."},

    {.code = Code::arity,
     .summary = "A node has too few or too many inputs or outputs.",
     .meaning = "An op, or a function, takes a certain number of inputs and gives a certain number of "
                "outputs, and those that are required may not be left empty. The numbers can change between "
                "opsets: many attributes have become inputs.",
     .example = R"(
main (float[4] x) => (float[4] y) {
  y = Add(x, x, x)
}
)",
     .fault = "Add",
     .mend = "Sum",
     .cure = "Give the node the inputs and outputs of its op at the model's opset. To skip an optional input "
             "before another, write an empty name."},

    {.code = Code::missing_attribute,
     .summary = "A node lacks an attribute that its op requires.",
     .meaning = "The attribute has no default, so the op is not defined without it.",
     .example = R"(
main (float[4] x) => (int64[4] y) {
  y = Cast(x)
}
)",
     .fault = "Cast(x)",
     .mend = "Cast<to = 7>(x)",
     .cure = "Add the attribute that the message names."},

    {.code = Code::invalid_attribute,
     .summary = "An attribute is unknown to the op, or has a wrong type or value.",
     .meaning = "The op has no such attribute at the model's opset, or wants another type, or does not allow "
                "the value, such as an axis that the input does not have. If the attribute has become an "
                "input, the message says so.",
     .example = R"(
main (float[2, 4] x) => (float[2, 4] y) {
  y = Softmax<axis = 2>(x)
}
)",
     .fault = "axis = 2",
     .mend = "axis = 1",
     .cure = "Correct the name, the type or the value. Pass an attribute that has become an input as an "
             "initializer."},

    {.code = Code::type_mismatch,
     .summary = "A value has a dtype that is not allowed where it is used.",
     .meaning = "The op does not take this dtype, or two inputs that must agree do not, or a declared type "
                "contradicts the computed one. ONNX never converts a dtype implicitly. A conversion to "
                "float16 that missed some tensors is a common cause.",
     .example = R"(
main (float[4] x, float16[4] bias) => (float[4] y) {
  y = Add(x, bias)
}
)",
     .fault = "y = Add(x, bias)",
     .mend = "wide = Cast<to = 1>(bias)\n  y = Add(x, wide)",
     .cure =
         "Convert the weight or correct the declaration that the related notes point to, or insert a Cast."},

    {.code = Code::shape_mismatch,
     .summary = "Shapes that must agree do not.",
     .meaning = "The inputs' shapes do not fit the op: they do not broadcast, a MatMul's inner dimensions or "
                "a Conv's channels differ, or a Reshape changes the number of elements. Or a declared shape "
                "contradicts the computed one. A mismatch that depends on a symbolic dimension shows only "
                "when `--input-shape` gives it a size.",
     .example = R"(
main (float[N, 8] x, float[4, 8] w) => (float[N, 4] y) {
  y = MatMul(x, w)
}
)",
     .fault = "y = MatMul(x, w)",
     .mend = "wt = Transpose(w)\n  y = MatMul(x, wt)",
     .cure = "Follow the related notes to where each dimension comes from, and correct the wrong one. If "
             "only the declaration of an inner value is stale, `graphlens fix` drops it."},

    {.code = Code::layout_mismatch,
     .summary = "A value has another memory layout than its reader expects.",
     .meaning =
         "In a compiler's graph, each end of an edge states a layout, such as NCHW or NHWC, and the two "
         "differ. It is a warning, since a later stage may insert the conversion. ONNX values carry no "
         "layout; a wrong one shows there as a `shape-mismatch`, if at all.",
     .example = R"(
graph {
  op { name: "x" type: "Data" output_desc { dtype: DT_FLOAT layout: "NCHW" } }
  op { name: "end" type: "NetOutput" input: "x:0" input_desc { dtype: DT_FLOAT layout: "NHWC" } }
}
)",
     .fault = "NHWC",
     .mend = "NCHW",
     .cure = "Insert a conversion between the two nodes, or correct the stated layout."},

    {.code = Code::quantization,
     .summary = "Quantization parameters do not fit each other or their tensor.",
     .meaning = "A scale and its zero point must have the same shape. Per-channel parameters need one value "
                "for each index of the quantized axis, and the zero point needs a dtype that the op allows. "
                "A quantization annotation must name tensors that exist.",
     .example = R"(
main (int8[2, 3] q) => (float[2, 3] y)
<float[2] scale = {0.1, 0.2}>
{
  y = DequantizeLinear(q, scale)
}
)",
     .fault = "DequantizeLinear(",
     .mend = "DequantizeLinear<axis = 0>(",
     .cure = "Check `axis` first: it is 1 by default, while a Conv's weights are usually quantized along "
             "axis 0. Otherwise quantize the model again."},

    {.code = Code::subgraph_signature,
     .summary = "A subgraph has the wrong number of inputs or outputs for its node.",
     .meaning = "Both branches of an If take nothing, and return as many values as the node. A Loop's body "
                "takes the iteration number, the condition and the carried values, and returns the "
                "condition, the carried values and the scan outputs. A Scan's body takes one value for each "
                "state and each scanned input. Dtypes that disagree across a subgraph are a `type-mismatch`.",
     .example = R"(
main (bool c, float[4] x) => (float[4] y) {
  y = If(c) <
    then_branch = yes () => (float[4] a) { a = Relu(x) },
    else_branch = no () => (float[4] b, float[4] t) { t = Abs(x) b = Neg(t) }
  >
}
)",
     .fault = "(float[4] b, float[4] t)",
     .mend = "(float[4] b)",
     .cure = "Add or remove inputs and outputs until the subgraph and its node agree."},

    {.code = Code::control_flow,
     .summary = "The model's control flow cannot run.",
     .meaning =
         "Branches and loops that are built from single nodes do not fit together: a Switch's predicate "
         "is no scalar bool, or a value enters or leaves a loop's frame without its Enter or Exit. A "
         "node that needs both branches of one predicate never runs, which is a warning. For control "
         "flow by subgraphs, as ONNX has it, see `subgraph-signature`.",
     .example = R"(
node { name: "p" op: "Placeholder" attr { key: "dtype" value { type: DT_BOOL } } }
node { name: "s" op: "Switch" input: "p" input: "p" attr { key: "T" value { type: DT_BOOL } } }
node { name: "y" op: "LogicalOr" input: "s:0" input: "s:1" }
)",
     .fault = R"(input: "s:1")",
     .mend = R"(input: "p")",
     .cure = "Join the two branches of a Switch with a Merge. Restore a missing Enter or Exit, or export the "
             "model again."},

    {.code = Code::dead_node,
     .summary = "No output of the graph depends on this node.",
     .meaning = "The node costs load time, and run time too unless the runtime removes it. It may also be a "
                "sign that a later node reads the wrong value. It is never an error.",
     .example = R"(
main (float[4] x) => (float[4] y) {
  h = Relu(x)
  y = Neg(x)
}
)",
     .fault = "Neg(x)",
     .mend = "Neg(h)",
     .cure = "If the node was meant to be used, reconnect it. Otherwise `graphlens fix` removes it."},

    {.code = Code::unused_initializer,
     .summary = "Nothing reads this initializer.",
     .meaning = "The weight only makes the file larger. Edits that remove or fuse nodes often leave their "
                "weights behind. It is never an error.",
     .example = R"(
main (float[4] x) => (float[4] y)
<float[4] bias = {1, 2, 3, 4}>
{
  y = Relu(x)
}
)",
     .fault = "y = Relu(x)",
     .mend = "h = Add(x, bias)\n  y = Relu(h)",
     .cure = "If the weight was meant to be used, reconnect it. Otherwise `graphlens fix` removes it."},

    {.code = Code::unused_input,
     .summary = "Nothing reads this input of the graph.",
     .meaning = "Callers must supply the input, but it has no effect. An exporter that traces the model may "
                "have recorded the example's value as a constant. It is never an error.",
     .example = R"(
main (float[4] x, float[4] mask) => (float[4] y) {
  y = Relu(x)
}
)",
     .fault = "y = Relu(x)",
     .mend = "h = Relu(x)\n  y = Mul(h, mask)",
     .cure = "Check that the export used the input. Otherwise remove it, here and in the callers."},

    {.code = Code::constant_node,
     .summary = "A node computes the same result in every run.",
     .meaning = "All of the node's inputs are constants, so its result could be stored in the model. Most "
                "runtimes compute it once, at load time. It is never an error.",
     .example = R"(
main (float[4] x) => (float[4] y)
<float size = {64}>
{
  root = Sqrt(size)
  y = Div(x, root)
}
)",
     .fault = "size = {64}>\n{\n  root = Sqrt(size)",
     .mend = "root = {8}>\n{",
     .cure = "Replace the node with an initializer that holds its result, or turn on constant folding in the "
             "exporter."},

    {.code = Code::unsupported_op,
     .summary = "The target cannot run this op, or not with these dtypes.",
     .meaning = "The model may be valid, but the runtime that `--target` names has no implementation of the "
                "op at this opset or for this dtype. A target describes one version of its runtime.",
     .example = R"(
<ir_version: 8, opset_import: ["": 17]>
main (float[1, 1] x) => (float y) {
  y = Det(x)
}
)",
     .fault = "Det(x)",
     .mend = "Squeeze(x)",
     .flags = "--target tensorrt",
     .cure = "Express the op through others, change the dtype or the opset, or supply a plugin. If your "
             "version of the runtime has the op, write a target file that says so."},

    {.code = Code::converter_hazard,
     .summary = "A converter would refuse this part of the model, or change its result.",
     .meaning =
         "The model is valid, but a converter on the way to the target is known to mishandle this "
         "pattern. It is an error where the converter refuses, and a warning where it changes the "
         "result. `--target mindspore-lite` reports it, and so do previews of that converter's passes.",
     .example = R"(
<ir_version: 8, opset_import: ["": 17]>
main (float[2, 2] x) => (float[2, 2] y) {
  y = Einsum<equation = "ij->ji">(x)
}
)",
     .fault = R"(Einsum<equation = "ij->ji">)",
     .mend = "Transpose",
     .flags = "--target mindspore-lite",
     .cure = "Rewrite the pattern before converting the model; each diagnostic says how."},

    {.code = Code::non_finite_weight,
     .summary = "A weight holds NaN, infinity, or a value too large for float16.",
     .meaning = "A NaN spreads to every result that depends on it. An infinity may be meant, as in an "
                "attention mask. A value past 65,504 becomes infinite when the model runs in float16. "
                "Weights are read only with `--weights`.",
     .example = R"(
main (float[2] x) => (float[2] y)
<float[2] w = {1, nan}>
{
  y = Mul(x, w)
}
)",
     .fault = "nan",
     .mend = "2",
     .flags = "--weights",
     .cure = "Look at the weight with `graphlens tensor`. NaN usually means that training diverged, so "
             "export an earlier checkpoint. Clamp large values before converting to float16."},
});

constexpr bool has_each_code_in_order() {
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].code != static_cast<Code>(i)) return false;
  }
  return entries.back().code == Code::non_finite_weight;
}
static_assert(has_each_code_in_order());

}  // namespace

std::span<const ManualEntry> manual_entries() { return entries; }

}  // namespace graphlens
