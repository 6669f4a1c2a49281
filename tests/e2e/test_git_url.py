"""Installing from a git URL. The repository is what `git add --all` makes of this checkout."""

import os
import re
import shutil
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
    return done.stdout + done.stderr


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


def test_the_manuals_hook_builds_itself_and_stops_the_commit_of_a_faulty_model(new_daemon, url, tmp_path):
    """pre-commit runs `pip install .` in its own clone."""
    settings = re.search(r"```yaml\n(repos:.*?)```", (ROOT / "docs/installing.md").read_text(), re.DOTALL)[1]
    settings = settings.replace("URL_OF_THIS_REPOSITORY", url).replace("A_TAG_OR_COMMIT", "release")
    project = tmp_path / "project"
    project.mkdir()
    (project / ".pre-commit-config.yaml").write_text(settings)
    # With the flags of our own build, so that the compiler's cache serves it.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
        # The hook's daemon may be of another build, and would then replace the one that the tests share.
        "GRAPHLENS_SOCKET": str(new_daemon().socket),
        "GRAPHLENS_WARNINGS_AS_ERRORS": "ON",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "PRE_COMMIT_HOME": str(tmp_path / "hooks"),
    }
    options = {"cwd": project, "env": env}
    run(*GIT, "init", **options)
    run(sys.executable, "-m", "pre_commit", "install", **options)

    for example, name, code in [("classifier", "net.onnxtxt", 0), ("broken", "my bad.ONNXTXT", 1)]:
        (project / name).write_bytes((ROOT / f"examples/{example}.onnxtxt").read_bytes())
        run(*GIT, "add", "--all", **options)
        printed = run(*GIT, "commit", "-m", example, code=code, **options)
        assert ("error[unresolved-input]" if code else "Passed") in printed
    assert list((tmp_path / "hooks").glob("repo*/py_env*/bin/graphlensd"))


def test_pip_says_what_a_build_lacks(clone, tmp_path):
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in (
        "bash",
        "cat",
        "cut",
        "dirname",
        "flock",
        "mkdir",
        "nproc",
        "readlink",
        "rm",
        "sha256sum",
        "uname",
    ):
        (tools / name).symlink_to(shutil.which(name))
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--target", ".", clone]
    assert "micromamba, mamba or conda is needed" in run(*pip, cwd=tmp_path, env={"PATH": str(tools)}, code=1)
