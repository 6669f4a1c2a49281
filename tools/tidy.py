"""Runs clang-tidy on the sources that have not passed it before, in this clone or another."""

import functools
import hashlib
import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
INCLUDE = re.compile(rb'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)
FINDING = re.compile(r"^(?=\S.*:\d+:\d+: (?:error|warning): )", re.MULTILINE)


@functools.cache
def direct_includes(file: Path) -> list[Path]:
    names = [name.decode() for name in INCLUDE.findall(file.read_bytes())]
    candidates = (folder / name for name in names for folder in (file.parent, ROOT))
    return [path.resolve() for path in candidates if path.is_file()]


@functools.cache
def with_includes(source: Path) -> frozenset[Path]:
    """The source, and each header of the project that it reaches."""
    seen, waiting = {source}, [source]
    while waiting:
        new = set(direct_includes(waiting.pop())) - seen
        seen |= new
        waiting.extend(new)
    return frozenset(seen)


class Tidy:
    def __init__(self, linters: Path, toolchain: Path, cache: Path) -> None:
        self.cache = cache
        entries = json.loads((BUILD / "compile_commands.json").read_text())
        self.compile_commands: dict[Path, str] = {Path(entry["file"]): entry["command"] for entry in entries}
        self.command = [
            str(linters / "bin/clang-tidy"),
            "--quiet",
            f"--extra-arg=--gcc-toolchain={toolchain}",
            f"--extra-arg=--sysroot={toolchain}/x86_64-conda-linux-gnu/sysroot",
            # Compiler warnings are GCC's to give.
            "--extra-arg=-w",
        ]

    def check(self, files: list[Path], jobs: int) -> bool:
        """Prints each finding once, though a header's come from every source that includes it."""
        unbuilt = [file for file in files if not self.sources_reaching(file)]
        for file in unbuilt:
            print(f"{file.relative_to(ROOT)}: error: no part of the build uses this file")
        printed: set[str] = set()
        passed = not unbuilt
        with ThreadPoolExecutor(jobs) as pool:
            for output in pool.map(self.findings, self.sources_covering(files)):
                passed = passed and not output
                for finding in FINDING.split(output):
                    headline = finding.partition("\n")[0]
                    if headline not in printed:
                        printed.add(headline)
                        print(finding.replace(f"{ROOT}/", ""), end="", flush=True)
        return passed

    def sources_reaching(self, file: Path) -> list[Path]:
        return [
            source for source in self.compile_commands if source.is_file() and file in with_includes(source)
        ]

    def sources_covering(self, files: list[Path]) -> list[Path]:
        """A header is checked through a source that includes it: its own, if it has one."""
        sources = [file for file in files if file in self.compile_commands]
        for file in files:
            if any(file in with_includes(source) for source in sources):
                continue
            reaching = self.sources_reaching(file)
            own = file.with_suffix(".cpp")
            sources += [own] if own in reaching else reaching[:1]
        return sources

    def key(self, source: Path) -> str:
        # The commands name the tools' folders, whose names change with their versions.
        flags = " ".join([*self.command, self.compile_commands[source]]).replace(str(ROOT), "")
        digest = hashlib.sha256(flags.encode())
        for file in [ROOT / ".clang-tidy", *sorted(with_includes(source))]:
            digest.update(hashlib.sha256(file.read_bytes()).digest())
        return digest.hexdigest()

    def findings(self, source: Path) -> str:
        mark = self.cache / self.key(source)
        if mark.exists():
            return ""
        command = [*self.command, "-p", str(BUILD), str(source)]
        result = subprocess.run(command, check=False, capture_output=True, text=True, errors="replace")
        if result.returncode != 0:
            return result.stdout or f"{source}: clang-tidy ended with {result.returncode}\n{result.stderr}"
        self.cache.mkdir(parents=True, exist_ok=True)
        mark.touch()
        return ""
