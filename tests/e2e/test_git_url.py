"""Installing from a git URL. The repository is what `git add --all` makes of this checkout."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BIN, ROOT

GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]


def run(*command, cwd, env=None, code=0):
    # Neither the user's settings nor the variables of a git hook apply.
    env = {"PATH": f"{BIN}:{os.defpath}", "HOME": str(cwd)} | (env or {})
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("origin")
    run(*GIT, "init", "--bare", cwd=folder)
    for arguments in (["add", "--all"], ["commit", "-m", "Add"], ["tag", "release"]):
        run(*GIT, "--git-dir", folder, "--work-tree", ROOT, *arguments, cwd=folder)
    return folder.as_uri()


@pytest.fixture(scope="module")
def clone(url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clones")
    run(*GIT, "clone", url, "graphlens", cwd=folder)
    return folder / "graphlens"


def files_that_the_build_read():
    """Sources, headers, embedded data and CMake's own files, by their paths in the checkout."""
    build = BIN.resolve().parent
    settings = dict(re.findall(r"^(\w+):\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.MULTILINE))
    ninja, source = settings["CMAKE_MAKE_PROGRAM"], Path(settings["CMAKE_HOME_DIRECTORY"])
    # Without -n, Ninja may rewrite its logs.
    listed = run(ninja, "-n", "-t", "deps", cwd=build)
    listed += run(ninja, "-n", "-t", "inputs", "--no-shell-escape", "all", cwd=build)
    listed += run(ninja, "-n", "-t", "query", "build.ninja", cwd=build)
    paths = {(build / name).resolve() for name in {line.strip(" |") for line in listed.splitlines()}}
    own = (path for path in paths if path.is_relative_to(source) and not path.is_relative_to(build))
    return {path.relative_to(source).as_posix() for path in own if path.is_file()}


def test_a_clone_has_each_file_that_the_build_read(clone):
    needed = files_that_the_build_read()
    assert needed > {
        "CMakeLists.txt",
        "clients/cli/main.cpp",
        "clients/cli/client.h",
        "frontends/targets/tensorrt/tensorrt.toml",
    }
    assert sorted(name for name in needed if not (clone / name).is_file()) == []


def test_a_clone_has_what_sets_it_up_and_what_is_packaged(clone):
    assert "Usage" in run(clone / "dev", "help", cwd=clone)
    needed = [ROOT / "environment.yml"]
    for top in ("editors", "examples", "protocol", "tools"):
        for folder, folders, files in os.walk(ROOT / top):
            folders[:] = set(folders) - {"node_modules", "__pycache__"}
            needed += [Path(folder, name) for name in files]
    assert [path for path in needed if not (clone / path.relative_to(ROOT)).is_file()] == []


def test_pip_installs_the_client_as_the_manual_says(cli, url, tmp_path):
    requirement = re.search(r"pip install '(git\+.*?)'", (ROOT / "docs/python.md").read_text())[1]
    pip = [sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-index", "--target", "."]
    run(*pip, requirement.replace("URL_OF_THIS_REPOSITORY", url), cwd=tmp_path)

    script = "import graphlens, sys; print(len(graphlens.check(sys.argv[1]).errors))"
    broken = ROOT / "examples/broken.onnxtxt"
    env = {"GRAPHLENS_SOCKET": str(cli.socket)}
    assert run(sys.executable, "-S", "-c", script, broken, cwd=tmp_path, env=env) == "4\n"


def test_the_manuals_hook_stops_the_commit_of_a_faulty_model(cli, url, tmp_path):
    settings = re.search(r"```yaml\n(repos:.*?)```", (ROOT / "docs/installing.md").read_text(), re.DOTALL)[1]
    settings = settings.replace("URL_OF_THIS_REPOSITORY", url).replace("A_TAG_OR_COMMIT", "release")
    project = tmp_path / "project"
    project.mkdir()
    (project / ".pre-commit-config.yaml").write_text(settings)
    options = {"cwd": project, "env": {"GRAPHLENS_SOCKET": str(cli.socket), "HOME": str(tmp_path)}}
    run(*GIT, "init", **options)
    run(sys.executable, "-m", "pre_commit", "install", **options)

    for example, code in [("classifier", 0), ("broken", 1)]:
        (project / "net.onnxtxt").write_bytes((ROOT / f"examples/{example}.onnxtxt").read_bytes())
        run(*GIT, "add", "--all", **options)
        run(*GIT, "commit", "-m", example, code=code, **options)
