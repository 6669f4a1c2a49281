"""What `pip install .` calls. The work is done by `./dev wheel`."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    # pip's isolation would reach into the Pythons that the build sets up.
    env = {name: value for name, value in os.environ.items() if name not in {"PYTHONPATH", "PYTHONHOME"}}
    # A newer compiler's warning must not stop an installation.
    env.setdefault("GRAPHLENS_WARNINGS_AS_ERRORS", "OFF")
    command = [str(ROOT / "dev"), "wheel", str(Path(wheel_directory).resolve())]
    done = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit("graphlens could not be built, for the reason above.")
    return Path(done.stdout.strip()).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    sys.exit("graphlens has no source distribution. Install it from a wheel, a clone or a Git URL.")
