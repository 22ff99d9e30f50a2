"""The pinned clients that `--through` runs, and the PATH on which each is the only one."""

import os
import platform
import shutil
import sys
from functools import cache
from pathlib import Path

from support.packages import package, package_sets
from support.processes import scratch

CLIENTS = (
    *("claude-code", "codex", "codex-functions", "copilot", "gemini-cli", "opencode", "qwen-code"),
    *("ai-sdk", "google-adk", "langchain", "openai-agents", "pydantic-ai", "strands"),
)

# A client's package set has its name, unless it is another mode of the same program.
_SETS = {"codex-functions": "codex"}
_PLATFORM = f"{sys.platform}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"
# No install script is run, so for these `node_modules/.bin` holds only a placeholder.
_NATIVE_FOLDERS = {
    "claude-code": f"@anthropic-ai/claude-code-{_PLATFORM}",
    "opencode": f"opencode-{_PLATFORM}/bin",
}


def version(client: str) -> str:
    """That of the first package in the client's set."""
    return (
        package_sets()[_SETS.get(client, client)].packages[0].replace("==", "@").rsplit("@", 1)[1]
    )


def search_path(client: str) -> str:
    """Leaves out the system's folders, where a person's own copy of the client may be."""
    packages = _SETS.get(client, client)
    folder = package(packages)
    if package_sets()[packages].registry == "pypi":
        own = [folder / "bin"]
    else:
        programs = folder / "node_modules" / _NATIVE_FOLDERS.get(client, ".bin")
        own = [programs, package("node-22") / "bin"]
    return os.pathsep.join(map(str, [*own, _shell_folder()]))


@cache
def _shell_folder() -> Path:
    folder = scratch()
    for program in ("sh", "env"):
        (folder / program).symlink_to(shutil.which(program) or f"/bin/{program}")
    return folder
