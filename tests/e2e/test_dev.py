"""./dev's set-up, with a stand-in for the installer, and the rule on includes."""

import re
import shutil
import subprocess

import pytest
from harness import BIN, ROOT

# Logs its call, and installs a compiler's worth of scripts that build a `graphlens` which prints its folder.
# The check-only one exits with the number that its model holds.
INSTALLER = r"""#!/bin/bash
while [[ $1 != --prefix ]]; do shift; done
[[ ! -e $2 ]] || exit 9
echo installing
mkdir -p "$2/bin"
[[ -z ${INTERRUPT:-} ]] || exit 1
cat >"$2/bin/cmake" <<EOF
#!/bin/bash
echo configuring
printf 'L=$2/bin/ccache\nCMAKE_HOME_DIRECTORY:INTERNAL=%s\n' "\$3" >CMakeCache.txt
echo GRAPHLENS_WARNINGS_AS_ERRORS:BOOL=ON >>CMakeCache.txt
touch build.ninja
EOF
cat >"$2/bin/ninja" <<'EOF'
#!/bin/bash
echo "ninja: no work to do."
mkdir -p bin check-only
if [[ $* == *check_only ]]; then
  printf '#!/bin/bash\necho check-only\nexit $(<"$2")' >check-only/graphlens
else
  printf '#!/bin/bash\necho "$PWD: $1"' >bin/graphlens
fi
chmod +x ./*/graphlens
EOF
chmod +x "$2"/bin/*
"""
TOOLS = "bash cat chmod cut dirname env flock grep mkdir nproc readlink rm sed sha256sum touch uname"


class Machine:
    """A clone, and a path that holds only the system's basic tools."""

    def __init__(self, folder):
        self.folder = folder
        self.clone = folder / "my clone"
        self.bin = folder / "bin"
        self.clone.mkdir()
        self.bin.mkdir()
        for name in ("dev", "environment.yml"):
            shutil.copy(ROOT / name, self.clone)
        for tool in TOOLS.split():
            (self.bin / tool).symlink_to(shutil.which(tool))

    def install(self, installer):
        (self.bin / installer).write_text(INSTALLER)
        (self.bin / installer).chmod(0o755)

    def run(self, arguments=("run", "an argument"), **env):
        env |= {"PATH": str(self.bin), "HOME": str(self.folder)}
        command = [self.clone / "dev", *arguments]
        return subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True, check=False)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize("installer", ["micromamba", "mamba", "conda"])
def test_run_sets_up_once_on_stderr_and_keeps_the_callers_folder(machine, installer):
    machine.install(installer)
    first, second = machine.run(), machine.run()
    assert first.stdout == second.stdout == f"{machine.folder}: an argument\n"
    assert first.stderr.count("installing") == 1
    assert second.stderr == ""


def test_without_an_installer_it_says_how_to_get_one(machine):
    outcome = machine.run()
    assert outcome.returncode == 2
    assert "micromamba-installation" in outcome.stderr


def test_an_interrupted_set_up_starts_again(machine):
    machine.install("micromamba")
    assert machine.run(INTERRUPT="1").returncode != 0
    assert machine.run().returncode == 0


def test_a_changed_environment_is_installed_and_built_with(machine):
    machine.install("micromamba")
    machine.run()
    with (machine.clone / "environment.yml").open("a") as file:
        file.write("  - zlib\n")
    assert "installing\nconfiguring\n" in machine.run().stderr


@pytest.mark.parametrize(("name", "status"), [("a b.onnx", 0), ("a.ONNXTXT", 1)])
def test_a_check_of_onnx_builds_no_more_until_there_is_a_full_build(machine, name, status):
    machine.install("micromamba")
    (machine.folder / name).write_text(str(status))
    outcome = machine.run(["run", "check", name])
    assert (outcome.returncode, outcome.stdout) == (status, "check-only\n")
    assert not (machine.clone / "build/bin/graphlens").exists()
    machine.run(["build", "graphlens"])
    assert machine.run(["run", "check", name]).stdout == f"{machine.folder}: check\n"


@pytest.mark.parametrize("arguments", [["too-hard.onnx"], ["a.onnx", "--watch"], ["a.onnx", "a.pb"], []])
def test_any_other_check_gets_the_full_build(machine, arguments):
    machine.install("micromamba")
    for name, status in (("too-hard.onnx", "2"), ("a.onnx", "0"), ("a.pb", "0")):
        (machine.folder / name).write_text(status)
    outcome = machine.run(["run", "check", *arguments])
    assert (outcome.returncode, outcome.stdout) == (0, f"{machine.folder}: check\n")


@pytest.mark.parametrize(
    ("file", "include", "allowed"),
    [
        ("core/io/a.h", '"core/ir/b.h"', True),
        ("core/ir/a.h", '"frontends/onnx/b.h"', False),
        ("core/ir/a.cpp", "<nlohmann/json.hpp>", False),
        ("core/ir/a.cpp", '"../../daemon/b.h"', False),
        ("frontends/onnx/text/a.cpp", '"frontends/onnx/b.h"', True),
        ("frontends/onnx/a.cpp", '"frontends/other/b.h"', False),
        ("os/a.cpp", "<unistd.h>", True),
        ("os/a.cpp", '"core/ir/b.h"', False),
        ("core/io/a.cpp", '"os/file.h"', True),
        ("core/io/a.cpp", "<unistd.h>", False),
        ("clients/cli/a.cpp", "<sys/socket.h>", False),
        ("protocol/a.h", '"core/ir/b.h"', False),
        ("clients/cli/a.cpp", '"protocol/b.h"', True),
        ("clients/cli/a.cpp", "<onnx/onnx_pb.h>", False),
        ("frontends/onnx/a.cpp", '"frontends/targets/board/b.h"', False),
        ("frontends/onnx/a.cpp", '"frontends/formats.h"', False),
        ("frontends/targets/board/a.cpp", '"frontends/onnx/b.h"', True),
        ("daemon/a.cpp", '"frontends/formats.h"', True),
        ("daemon/a.cpp", '"frontends/onnx/b.h"', False),
    ],
)
def test_a_layer_may_include_only_what_it_knows(tmp_path, file, include, allowed):
    assert_layers_allow(tmp_path, file, f"#include {include}\n", allowed)


@pytest.mark.parametrize(
    ("line", "allowed"),
    [
        ("// As TensorFlow does.", False),
        ('if (format == "ge") {}', False),
        ("bool is_tf_graph;", False),
        ("GraphDef graph;", False),
        ("if (rules.values_are_ports) return;", False),
        ("// An edge, in ascending order of UTF-8 text.", True),
    ],
)
def test_core_may_not_name_the_later_formats(tmp_path, line, allowed):
    assert_layers_allow(tmp_path, "core/ir/a.cpp", line, allowed)


def test_folders_may_not_include_each_other(tmp_path):
    (tmp_path / "frontends/targets/one").mkdir(parents=True)
    (tmp_path / "frontends/targets/one/a.h").write_text('#include "frontends/targets/two/b.h"\n')
    assert_layers_allow(
        tmp_path, "frontends/targets/two/b.h", '#include "frontends/targets/one/a.h"\n', False
    )


@pytest.mark.parametrize(("line", "allowed"), [("  ::unlink(path);", False), ("void File::close() {}", True)])
def test_only_one_folder_calls_the_system(tmp_path, line, allowed):
    assert_layers_allow(tmp_path, "daemon/a.cpp", line, allowed)


def assert_layers_allow(tmp_path, file, text, allowed):
    cmake = re.search(r"CMAKE_COMMAND:INTERNAL=(.*)", (BIN.parent / "CMakeCache.txt").read_text())[1]
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(text)
    command = [cmake, f"-DROOT={tmp_path}", "-P", ROOT / "cmake/layers.cmake"]
    outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (outcome.returncode == 0, file not in outcome.stderr) == (allowed, allowed)
