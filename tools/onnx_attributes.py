"""An attribute's item in a signature. frontends/onnx/ops/signature.h explains the form."""

from typing import Any

import numpy as np
import onnx


def attribute_text(attribute: Any, default: onnx.AttributeProto) -> str:
    item = f"{attribute.name}{'' if attribute.required else '?'}:{attribute.type.name.lower()}"
    if not default.type:
        return item
    value = onnx.helper.get_attribute_value(default)
    text = ",".join(map(value_text, value if isinstance(value, list) else [value]))
    return f"{item}={text}" if text else item


def value_text(value: bytes | float) -> str:
    if isinstance(value, bytes):
        text = value.decode()
        assert not set(text) & set(' ,"\\'), text
        return text
    return str(np.float32(value) if isinstance(value, float) else value)
