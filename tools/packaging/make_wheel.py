"""Packs an installed graphlens and the Python client as a wheel, and prints the wheel's path.

Usage: make_wheel.py PREFIX FOLDER
"""

import base64
import hashlib
import stat
import subprocess
import sys
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CLIENT = ROOT / "clients/python"
TAG = "py3-none-manylinux_2_28_x86_64"
# `graphlens[run]` installs onnxruntime's own wheel.
LEFT_OUT = ("lib/graphlens/libonnxruntime.so", "share/licenses/onnxruntime/")
# The wheel has its own C++ runtime, which is newer than manylinux's. Under the system's names, auditwheel
# would take it for a demand on the system, and onnxruntime would load it too. Each pair is of one length.
PRIVATE_NAMES = {
    b"\0libstdc++.so.6\0": b"\0libowncxx.so.6\0",
    b"\0libgcc_s.so.1\0": b"\0libowngc.so.1\0",
    b"\0GCC_12.0.0\0": b"\0OWN_12.0.0\0",
    b"\0GLIBCXX_": b"\0OWN_CXX_",
    b"\0CXXABI_": b"\0OWNABI_",
}


def with_private_names(content: bytes) -> bytes:
    for name, private in PRIVATE_NAMES.items():
        content = content.replace(name, private)
    return content


def installed_files(prefix: Path) -> Iterator[tuple[str, bytes, bool]]:
    """Each file's name, its content, and whether it is a program or a library."""
    for path in sorted(prefix.rglob("*")):
        name = path.relative_to(prefix).as_posix()
        if path.is_dir() or name.startswith(LEFT_OUT):
            continue
        content = path.read_bytes()
        is_binary = content.startswith(b"\x7fELF")
        name = name.replace("libstdc++", "libowncxx").replace("libgcc_s", "libowngc")
        yield name, with_private_names(content) if is_binary else content, is_binary


def metadata(project: dict[str, Any], version: str) -> str:
    lines = [
        "Metadata-Version: 2.4",
        f"Name: {project['name']}",
        f"Version: {version}",
        f"Summary: {project['description']}",
        f"Requires-Python: {project['requires-python']}",
    ]
    for extra, packages in project["optional-dependencies"].items():
        lines.append(f"Provides-Extra: {extra}")
        lines += [f'Requires-Dist: {package}; extra == "{extra}"' for package in packages]
    return "\n".join(lines) + "\n"


def make_wheel(prefix: Path, folder: Path) -> Path:
    project = tomllib.loads((CLIENT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    version = subprocess.check_output([prefix / "bin/graphlens", "--version"], text=True).split()[-1]
    release = f"{project['name']}-{version}"
    path = folder / f"{release}-{TAG}.whl"
    record = [f"{release}.dist-info/RECORD,,\n"]
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as wheel:

        def add(name: str, content: bytes, is_executable: bool = False) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if is_executable else 0o644)) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            record.append(f"{name},sha256={digest},{len(content)}\n")

        for file in sorted((CLIENT / "graphlens").glob("*.*")):
            add(f"graphlens/{file.name}", file.read_bytes())
        # pip puts these under the environment's prefix, where the programs find each other as in the archive.
        for name, content, is_executable in installed_files(prefix):
            if name.startswith("share/licenses/"):
                add(f"{release}.dist-info/{name.removeprefix('share/')}", content)
            else:
                add(f"{release}.data/data/{name}", content, is_executable)
        add(f"{release}.dist-info/METADATA", metadata(project, version).encode())
        settings = f"Wheel-Version: 1.0\nGenerator: graphlens\nRoot-Is-Purelib: false\nTag: {TAG}\n"
        add(f"{release}.dist-info/WHEEL", settings.encode())
        add(f"{release}.dist-info/RECORD", "".join(record).encode())
    return path


if __name__ == "__main__":
    print(make_wheel(Path(sys.argv[1]), Path(sys.argv[2])))
