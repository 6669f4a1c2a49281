"""Making GE's graphs in each of their forms, with a schema that owes nothing to the product's."""

import json
import struct

import onnx
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format

DTYPES = """UNDEFINED FLOAT FLOAT16 INT8 UINT8 INT16 UINT16 INT32 INT64 UINT32 UINT64 BOOL DOUBLE STRING
    DUAL_SUB_INT8 DUAL_SUB_UINT8 COMPLEX64 COMPLEX128 QINT8 QINT16 QINT32 QUINT8 QUINT16 RESOURCE STRING_REF
    DUAL VARIANT BF16"""
LISTS = "NONE STRING INT FLOAT BOOL BYTES TENSOR_DESC TENSOR GRAPH NAMED_ATTRS DATA_TYPE"
# Each field is name:number:type. A `*` repeats it.
MESSAGES = {
    "Model": "name:1:string version:2:uint32 custom_version:3:string graph:7:Graph* attr:11:map",
    "Graph": "name:1:string input:4:string* output:5:string* op:6:Op* attr:11:map",
    "Op": """name:1:string type:2:string input:5:string* attr:10:map has_out_attr:20:bool id:21:int64
        stream_id:22:int64 input_name:23:string* src_name:24:string* src_index:25:int64* dst_name:26:string*
        dst_index:27:int64* input_i:28:int64* output_i:29:int64* workspace:30:int64* workspace_bytes:31:int64*
        is_input_const:32:bool* input_desc:33:Desc* output_desc:34:Desc* subgraph_name:35:string*""",
    "Desc": """name:1:string dtype:2:DType shape:3:Shape layout:4:string attr:5:map has_out_attr:9:bool
        size:10:int64 weight_size:11:int64 reuse_input:12:bool output_tensor:13:bool device_type:14:string
        input_tensor:15:bool real_dim_cnt:16:int64 reuse_input_index:17:int64 data_offset:18:int64
        cmps_size:19:int64 cmps_tab:20:string cmps_tab_offset:21:int64""",
    "Shape": "dim:1:int64*",
    "Tensor": "desc:1:Desc data:2:bytes",
    "Named": "name:1:string attr:2:map",
    "Value": """list:1:List s:2:bytes i:3:int64 f:4:float b:5:bool bt:7:bytes func:10:Named td:11:Desc
        t:12:Tensor g:13:Graph list_list_int:14:IntRows dt:15:int64 list_list_float:16:FloatRows""",
    "List": """s:2:bytes* i:3:int64* f:4:float* b:5:bool* bt:7:bytes* td:8:Desc* t:9:Tensor* g:10:Graph*
        na:11:Named* dt:12:int64* val_type:20:ListType""",
    "IntRows": "list_list_i:1:IntRow*",
    "IntRow": "list_i:1:int64*",
    "FloatRows": "list_list_f:1:FloatRow*",
    "FloatRow": "list_f:1:float*",
}


def _add_field(message, name, number, kind):
    field = message.field.add(name=name, number=int(number))
    if kind == "map":
        entry = message.nested_type.add(name="AttrEntry", options={"map_entry": True})
        _add_field(entry, "key", 1, "string")
        _add_field(entry, "value", 2, "Value")
        kind = "AttrEntry*"
    field.label = field.LABEL_REPEATED if kind.endswith("*") else field.LABEL_OPTIONAL
    kind = kind.removesuffix("*")
    if kind.islower():
        field.type = field.Type.Value(f"TYPE_{kind.upper()}")
    else:
        field.type = field.TYPE_ENUM if kind in ("DType", "ListType") else field.TYPE_MESSAGE
        field.type_name = kind
    if message.name == "Value":
        field.oneof_index = 0


def _make_classes():
    file = descriptor_pb2.FileDescriptorProto(name="ge.proto", syntax="proto3")
    for name, prefix, words in (("DType", "DT_", DTYPES), ("ListType", "VT_LIST_", LISTS)):
        values = [{"name": prefix + word, "number": number} for number, word in enumerate(words.split())]
        file.enum_type.add(name=name, value=values)
    for name, fields in MESSAGES.items():
        message = file.message_type.add(name=name, oneof_decl=[{"name": "value"}] if name == "Value" else [])
        for field in fields.split():
            _add_field(message, *field.split(":"))
    types = descriptor_pool.DescriptorPool().AddSerializedFile(file.SerializeToString()).message_types_by_name
    return (
        message_factory.GetMessageClass(types[name]) for name in ("Model", "Graph", "Op", "Desc", "Value")
    )


Model, Graph, Op, Desc, Value = _make_classes()
SCALARS = {bool: ("b", "BOOL"), int: ("i", "INT"), float: ("f", "FLOAT"), bytes: ("s", "STRING")}


def value(plain):
    if isinstance(plain, Value):
        return plain
    items = plain if isinstance(plain, list) else [plain]
    items = [item.encode() if isinstance(item, str) else item for item in items]
    if items and isinstance(items[0], list):
        return Value(list_list_int={"list_list_i": [{"list_i": row} for row in items]})
    field, kind = SCALARS[type(items[0]) if items else int]
    if isinstance(plain, list):
        return Value(list={field: items, "val_type": f"VT_LIST_{kind}"})
    return Value(**{field: items[0]})


def values(attributes):
    return {name: value(plain) for name, plain in attributes.items()}


def desc(dtype="FLOAT", shape=(2, 4), layout="ND", **attributes):
    return Desc(dtype=f"DT_{dtype}", shape={"dim": shape}, layout=layout, attr=values(attributes))


FLOAT = desc()
UNSET = Desc(layout="FORMAT_RESERVED")


def op(name, kind, reads="", ins=None, outs=(FLOAT,), fields=None, **attributes):
    """In `reads`, `a` is `a:0`, `^a` a control edge, and `-` a port that is not connected."""

    def edge(word):
        if word.startswith("^"):
            return f"{word[1:]}:-1"
        return "" if word == "-" else word if ":" in word else f"{word}:0"

    if ins is None:
        ins = [UNSET if word == "-" else FLOAT for word in reads.split() if not word.startswith("^")]
    return Op(
        name=name,
        type=kind,
        input=map(edge, reads.split()),
        input_desc=ins,
        output_desc=outs,
        attr=values(attributes),
        **fields or {},
    )


def data(name, tensor=FLOAT, **attributes):
    return op(name, "Data", "-", [tensor], [tensor], **attributes)


def const(name, tensor, content):
    return op(name, "Const", outs=[tensor], value=Value(t={"desc": tensor, "data": bytes(content)}))


def output(reads, ins=None, name="output"):
    return op(name, "NetOutput", reads, ins, outs=[])


def model(*ops, **subgraphs):
    graphs = [Graph(name=name, op=inner) for name, inner in subgraphs.items()]
    return Model(graph=[Graph(name="root", op=ops), *graphs])


def om(partitions, wide=False):
    """A compiled model's container around pairs of a type and its bytes."""
    table, offset = struct.pack("<I4x" if wide else "<I", len(partitions)), 0
    for kind, content in partitions:
        table += struct.pack("<I4xQQ" if wide else "<III", kind, offset, len(content))
        offset += len(content)
    header = bytearray(256)
    struct.pack_into("<4sII", header, 0, b"IMOD", 256, 0x20000000)
    struct.pack_into("<I20s", header, 156, 1, b"Ascend310")
    struct.pack_into("<Q" if wide else "<I", header, 184 if wide else 76, len(table) + offset)
    return bytes(header) + table + b"".join(content for _, content in partitions)


def _flat_attributes(node, as_json):
    flat = {"id": node.id, "stream_id": node.stream_id}
    for side, tensors in (("input", node.input_desc), ("output", node.output_desc)):
        flat[f"{side}_desc_nums"] = len(tensors)
        for port, tensor in enumerate(tensors):
            dtype = f"DT_{DTYPES.split()[tensor.dtype]}"
            parts = {"dtype": dtype, "shape": list(tensor.shape.dim), "layout": tensor.layout}
            if as_json:
                flat[f"{side}_desc_{port}"] = json.dumps(parts)
            else:
                flat |= {f"{side}_desc_{part}:{port}": held for part, held in parts.items()}
    for name, held in node.attr.items():
        if held.WhichOneof("value") in ("i", "f", "b"):
            flat[name] = getattr(held, held.WhichOneof("value"))
        elif held.list.i:
            flat[name] = list(held.list.i)
    return [
        onnx.helper.make_attribute(name, held, attr_type=onnx.AttributeProto.INTS if held == [] else None)
        for name, held in flat.items()
    ]


def viewer_text(message, as_json=False, bare=False):
    """The ge_onnx dump, which has no strings among its attributes, and with `bare` no attributes at all."""
    graphs = [onnx.GraphProto(name=graph.name) for graph in message.graph]
    for graph, source in zip(graphs, message.graph, strict=True):
        for node in source.op:
            attributes = [] if bare else _flat_attributes(node, as_json)
            graph.node.add(name=node.name, op_type=f"ge:{node.type}", input=node.input, attribute=attributes)
    for inner in graphs[1:]:
        graphs[0].node.append(onnx.helper.make_node("subgraph", [], [], inner.name, graph=inner))
    return text_format.MessageToString(onnx.ModelProto(ir_version=6, producer_name="GE", graph=graphs[0]))


def write(message, path):
    """As ge_proto (.txt), ge_onnx (.pbtxt), .om or .air."""
    if path.suffix == ".txt":
        path.write_text(text_format.MessageToString(message))
    elif path.suffix == ".pbtxt":
        path.write_text(viewer_text(message))
    else:
        content = message.SerializeToString(deterministic=True)
        path.write_bytes(om([(0, content)]) if path.suffix == ".om" else content)
    return path


def load(path):
    if path.suffix == ".txt":
        return text_format.Parse(path.read_text(), Model())
    return Model.FromString(path.read_bytes())


def faults(result):
    return [(d["severity"], d["code"], d["node"]) for d in result["diagnostics"]]
