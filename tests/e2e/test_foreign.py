"""A file that is no model is named for what it is."""

import gzip
import io
import pickle
import tarfile
import zipfile

import numpy as np
import pytest
from harness import ROOT


def zipped(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, b"content")
    return buffer.getvalue()


def tarred(name):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(tarfile.TarInfo(name))
    return buffer.getvalue()


def saved_by(save):
    buffer = io.BytesIO()
    save(buffer, np.zeros(3))
    return buffer.getvalue()


def safetensors(header_size):
    header = b'{"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}'.ljust(header_size)
    return header_size.to_bytes(8, "little") + header + bytes(4)


LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
FILES = [
    ("empty", b""),
    ("white space", b"\n"),
    ("Git LFS", LFS_POINTER.encode()),
    ("Git LFS", LFS_POINTER.replace("\n", "\r\n").encode("utf-8-sig")),
    ("git-annex", b"/annex/objects/SHA256E-s12--4d7a.onnx\n"),
    ("HTML", b"\n\n\n<!DOCTYPE html>\n<html lang='en'>"),
    ("PyTorch zip", zipped("archive/data.pkl")),
    ("NumPy zip", saved_by(np.savez)),
    ("is a zip", zipped("model.onnx")),
    ("is a zip", zipped("export/data/model.onnx")),
    ("pickle", pickle.dumps({"w": [1.0]}, protocol=2)),
    ("pickle", pickle.dumps({"w": [1.0]}, protocol=5)),
    ("safetensors", safetensors(64)),
    # These lengths start as an ONNX model and as a pickle do.
    ("safetensors", safetensors(0x0808)),
    ("safetensors", safetensors(0x0280)),
    ("GGUF", b"GGUF\3\0\0\0" + bytes(16)),
    ("HDF5", b"\x89HDF\r\n\x1a\n" + bytes(16)),
    ("TensorFlow Lite", b"\x1c\0\0\0TFL3" + bytes(16)),
    ("ORT format", b"\x14\0\0\0ORTM" + bytes(16)),
    ("NumPy array", saved_by(np.save)),
    ("compressed", gzip.compress(b"content")),
    ("tar", tarred("model.onnx")),
    ("image", b"\x89PNG\r\n\x1a\n" + bytes(16)),
    ("zeros", bytes(10_000)),
    ("UTF-16", "<ir_version: 8>".encode("utf-16")),
    ("XML", b'<?xml version="1.0"?><Error>AccessDenied</Error>'),
    ("JSON", b'{"error": "not found"}'),
    ("text", b"Entry not found"),
]


@pytest.mark.parametrize(("what", "content"), FILES, ids=[what for what, _ in FILES])
def test_a_foreign_file_is_named(cli, tmp_path, what, content):
    path = tmp_path / "model.onnx"
    path.write_bytes(content)
    (result,) = cli.json("check", path, code=1)["models"]
    (diagnostic,) = result["diagnostics"]
    assert diagnostic["code"] == "unreadable-model"
    assert what in diagnostic["message"]


@pytest.mark.parametrize("length", [10, 100, 400])
def test_a_cut_off_model_says_where(cli, save, length):
    path = save((ROOT / "examples/classifier.onnxtxt").read_text())
    path.write_bytes(path.read_bytes()[:length])
    (diagnostic,) = cli.check(path)["diagnostics"]
    assert diagnostic["code"] == "unreadable-model"
    assert f"cut off at byte {length}" in diagnostic["message"]
