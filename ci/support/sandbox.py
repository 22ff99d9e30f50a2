"""Runs a command with loopback as its only network, and one folder as all that it can write."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from support.paths import CACHE

SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc"]


def sandboxed(command: Sequence[str], folder: Path, readable: Sequence[Path] = ()) -> list[str]:
    """The command under bubblewrap, with a cleared environment, to run in `folder`/work.

    It sees the system's programs, the package cache and `readable`, and no other file.
    """
    if not shutil.which("bwrap"):
        raise RuntimeError("bubblewrap is needed, and is not on the PATH: run ci/install")
    for name in ("work", "home", "tmp"):
        (folder / name).mkdir(exist_ok=True)
    node = Path(shutil.which("node") or "/usr/bin/node").resolve().parent
    environment = {
        "HOME": str(folder / "home"),
        "TMPDIR": str(folder / "tmp"),
        "PATH": f"{node}:/usr/local/bin:/usr/bin:/bin",
        "LANG": "C.UTF-8",
    }
    options = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--clearenv"]
    options += ["--dev", "/dev", "--proc", "/proc"]
    for path in map(str, [*SYSTEM, sys.base_prefix, node, CACHE, *readable]):
        options += ["--ro-bind-try", path, path]
    options += ["--bind", str(folder), str(folder), "--remount-ro", "/"]
    options += ["--chdir", str(folder / "work")]
    for name, value in environment.items():
        options += ["--setenv", name, value]
    return ["bwrap", *options, "--", *command]
