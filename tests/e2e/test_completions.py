import subprocess

import pytest


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("pr", ["print", "preview"]),
        ("check --w", ["--watch", "--weights"]),
        ("check --format ", ["text", "json", "sarif", "github"]),
        ("info --format ", ["text", "json"]),
        ("daemon sto", ["stop"]),
        ("check mod", []),
    ],
)
def test_bash(cli, line, offered):
    words = ["graphlens", *line.split(" ")]
    script = cli.run("completions", "bash", code=0).out + (
        'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _graphlens graphlens "${@: -1}" "${@: -2:1}"; '
        'echo "${COMPREPLY[@]}"'
    )
    done = subprocess.run(["bash", "-c", script, "bash", *words], capture_output=True, text=True, check=True)
    assert done.stdout.split() == offered
