"""The hook's definition, run by pre-commit itself."""

import os
import shutil
import subprocess
import sys

from harness import BIN, ROOT


def test_the_hook_stops_a_faulty_model(cli, tmp_path):
    env = cli.env | {"PATH": f"{BIN}:{os.defpath}", "HOME": str(tmp_path)}

    def repository(name, files):
        folder = tmp_path / name
        folder.mkdir()
        for target, source in files.items():
            shutil.copy(ROOT / source, folder / target)
        commit = ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Add"]
        for arguments in (["init"], ["add", "."], commit):
            subprocess.run(["git", *arguments], cwd=folder, env=env, check=True, capture_output=True)
        return folder

    hooks = repository("hooks", {".pre-commit-hooks.yaml": ".pre-commit-hooks.yaml"})
    files = {"good.onnxtxt": "examples/classifier.onnxtxt", "my bad.ONNXTXT": "examples/broken.onnxtxt"}
    project = repository("project", files | {"LICENSE": "LICENSE"})

    def run(*names):
        command = [sys.executable, "-m", "pre_commit", "try-repo", hooks, "--files", *names]
        return subprocess.run(command, cwd=project, env=env, capture_output=True, text=True, check=False)

    assert "Passed" in run("good.onnxtxt", "LICENSE").stdout
    refused = run(*files)
    assert (refused.returncode, "error[unresolved-input]" in refused.stdout) == (1, True)
