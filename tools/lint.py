"""Runs each linter, or each formatter, on the files that it is for. `./dev` passes the options."""

import argparse
import subprocess
import sys
from pathlib import Path

from tidy import ROOT, Tidy

EDITORS = ROOT / "editors"
NODE_TOOLS = EDITORS / "node_modules/.bin"


def project_files() -> list[Path]:
    """All that Git tracks or would track."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
    return sorted({ROOT / name for name in names.split("\0") if (ROOT / name).is_file()})


def select(paths: list[Path]) -> list[Path]:
    """The files at or under the paths."""
    files = project_files()
    selected: set[Path] = set()
    for path in paths:
        resolved = path.resolve()
        found = [file for file in files if file.is_relative_to(resolved)]
        if not found:
            sys.exit(f"lint: {path} is no file or folder of the project")
        selected.update(found)
    return sorted(selected)


def is_shell_script(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.readline(100).strip() == b"#!/usr/bin/env bash"


def passes(command: list[str | Path], files: list[Path]) -> bool:
    names = [file.relative_to(ROOT) for file in files]
    return not names or subprocess.run([*command, *names], cwd=ROOT, check=False).returncode == 0


def typescript_projects(scripts: list[Path]) -> list[Path]:
    """The nearest tsconfig.json above each file."""
    nearest = (
        next(config for folder in script.parents if (config := folder / "tsconfig.json").is_file())
        for script in scripts
    )
    return sorted(set(nearest))


def type_checks(scripts: list[Path]) -> bool:
    results = [passes([NODE_TOOLS / "tsc", "--project"], [config]) for config in typescript_projects(scripts)]
    return all(results)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--linters", type=Path, required=True)
    parser.add_argument("--toolchain", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("--format", action="store_true")
    parser.add_argument("paths", type=Path, nargs="*")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    files = select(arguments.paths or [ROOT])
    cpp = [file for file in files if file.suffix in {".cpp", ".h"}]
    python = [file for file in files if file.suffix == ".py"]
    typed = [file for file in python if not file.is_relative_to(ROOT / "tests/e2e")]
    scripts = [file for file in files if file.suffix in {".ts", ".js", ".mjs"}]
    web = scripts + [
        file for file in files if file.is_relative_to(EDITORS) and file.suffix in {".css", ".html", ".json"}
    ]
    workflows = [file for file in files if file.parent == ROOT / ".github/workflows"]
    prettier: list[str | Path] = [NODE_TOOLS / "prettier", "--log-level=warn"]
    clang_format = arguments.linters / "bin/clang-format"
    ruff = [sys.executable, "-m", "ruff", "--quiet"]

    if arguments.format:
        results = {
            "clang-format": passes([clang_format, "-i"], cpp),
            "ruff check": passes([*ruff, "check", "--select=I", "--fix"], python),
            "ruff format": passes([*ruff, "format"], python),
            "prettier": passes([*prettier, "--write"], web),
        }
    else:
        results = {
            "clang-format": passes([clang_format, "--dry-run", "-Werror", "--ferror-limit=1"], cpp),
            "ruff check": passes([*ruff, "check"], python),
            "ruff format": passes([*ruff, "format", "--diff"], python),
            "mypy": passes([sys.executable, "-m", "mypy", "--no-error-summary"], typed),
            "prettier": passes([*prettier, "--check"], web),
            "eslint": passes([NODE_TOOLS / "eslint", "--max-warnings=0"], scripts),
            "tsc": type_checks(scripts),
            "shellcheck": passes(
                [arguments.linters / "bin/shellcheck"], list(filter(is_shell_script, files))
            ),
            "actionlint": passes([arguments.linters / "bin/actionlint"], workflows),
            "clang-tidy": Tidy(arguments.linters, arguments.toolchain, arguments.cache).check(
                cpp, arguments.jobs
            ),
        }

    failed = [name for name, passed in results.items() if not passed]
    if failed:
        print(f"lint: failed: {', '.join(failed)}")
    elif not arguments.format:
        print(f"lint: clean (files of C++: {len(cpp)}, Python: {len(python)}, TypeScript: {len(scripts)})")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
