"""The GitHub Action, the two recipes and the release workflow: linted, and their steps run here."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tarfile
from pathlib import Path

import yaml

from support import servers
from support.binary import Json, binary, conform, validate_junit
from support.installed import head, installed_from_git, quick_cargo, stub
from support.packages import package
from support.packed import packed, wheel
from support.paths import ROOT
from support.processes import scratch, succeed

ACTION = ROOT / "ci/action/action.yml"
GITHUB = ROOT / "ci/recipes/github.yml"
GITLAB = ROOT / "ci/recipes/gitlab.yml"
RELEASE = ROOT / ".github/workflows/release.yml"


def load(path: Path) -> Json:
    return yaml.safe_load(path.read_text())


def bash(script: str, cwd: Path, environment: dict[str, str]) -> subprocess.CompletedProcess[str]:
    """Runs a step as both services do."""
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    return subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, check=False
    )


def passing(script: str, cwd: Path, environment: dict[str, str]) -> None:
    done = bash(script, cwd, environment)
    assert done.returncode == 0, f"{script}\n{done.stdout[-3000:]}{done.stderr[-3000:]}"


def project() -> Path:
    """A user's checkout after `mcp-conform init`."""
    folder = scratch()
    conform("init", "--", binary(), "serve", "sound", cwd=folder).exits(0)
    return folder


def is_wanted(step: Json, inputs: dict[str, str]) -> bool:
    """Whether each part of its `if` that tests an input holds."""
    tests = re.findall(r"inputs\.(\w+) ([=!])= ''", step["if"])
    return all((inputs[name] == "") == (sign == "=") for name, sign in tests)


def variables(step: Json, inputs: dict[str, str]) -> dict[str, str]:
    return {
        name: inputs[expression.removeprefix("${{ inputs.").removesuffix(" }}")]
        for name, expression in step.get("env", {}).items()
    }


class Job:
    """One use of the action, on a runner whose cache is empty."""

    def __init__(self, workspace: Path, **inputs: str) -> None:
        action = load(ACTION)
        values = {name: entry["default"] for name, entry in action["inputs"].items()} | inputs
        temp = scratch()
        self.output, self.summary = temp / "output", temp / "summary"
        runner = quick_cargo() | {
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(ACTION.parent),
            "GITHUB_OUTPUT": str(self.output),
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "RUNNER_TEMP": str(temp),
        }
        *installation, last = [step for step in action["runs"]["steps"] if "run" in step]
        for step in installation:
            if is_wanted(step, values):
                passing(step["run"], workspace, runner | variables(step, values))
        self.done = bash(last["run"], workspace, runner | variables(last, values))

    def exits(self, code: int) -> "Job":
        assert self.done.returncode == code, self.done.stdout[-3000:] + self.done.stderr
        assert f"exit-code={code}\n" in self.output.read_text()
        return self


def check_workflows_pass_actionlint() -> None:
    # Laid out as the recipe checks it out, so that its inputs are checked against the action.
    checkout = scratch()
    succeed("git", "init", cwd=checkout)
    shutil.copytree(ACTION.parent, checkout / ".mcp-conform/ci/action")
    shutil.copytree(RELEASE.parent, checkout / ".github/workflows")
    shutil.copy(GITHUB, checkout / ".github/workflows")
    succeed(package("actionlint") / "bin/actionlint", cwd=checkout)


def check_action_and_gitlab_recipe_fit_their_schemas() -> None:
    validator = package("check-jsonschema") / "bin/check-jsonschema"
    succeed(validator, "--builtin-schema", "vendor.github-actions", ACTION)
    succeed(validator, "--builtin-schema", "vendor.gitlab-ci", GITLAB)


def check_action_builds_itself_and_passes() -> None:
    workspace = project()
    job = Job(workspace, shard="1/1").exits(0)
    assert re.search(r"^digest=[0-9a-f]{40}", job.output.read_text())
    validate_junit(workspace / "mcp-conform-reports/junit.xml")
    assert job.summary.read_text() == (workspace / "mcp-conform-reports/summary.md").read_text()


def check_action_installs_a_wheel_and_builds_nothing() -> None:
    workspace = project()
    job = Job(workspace, package=str(wheel())).exits(0)
    assert "digest=" not in job.output.read_text()
    assert json.loads((workspace / "mcp-conform-reports/report.sarif").read_text())["runs"]


def check_action_fails_with_annotations() -> None:
    workspace = scratch()
    # The `${...}` must reach mcp-conform as written; a shell would refuse it.
    arguments = f"--env 'A=two words ${{tmp}}'\n{shlex.join(servers.stdio('mcp-2'))}"
    job = Job(workspace, binary=binary(), args=arguments, reports="my reports").exits(1)
    assert re.search(r"^::error .*portable/no-ref", job.done.stdout + job.done.stderr, re.MULTILINE)
    assert "portable/no-ref" in job.summary.read_text()
    assert json.loads((workspace / "my reports/report.json").read_text())["summary"]["failed"]

    stale = Job(workspace, binary=binary(), args="--no-such-flag", reports="my reports").exits(2)
    assert not stale.summary.exists()


def check_gitlab_recipe_runs() -> None:
    workspace = project()
    # What the cache restores. The same `cargo install` on an empty folder is what made it.
    shutil.copytree(Path(installed_from_git()).parents[1], workspace / ".mcp-conform")
    settings = quick_cargo() | {"MCP_CONFORM_GIT": ROOT.as_uri(), "MCP_CONFORM_REV": head()}
    jobs = load(GITLAB)
    for job in jobs.values():
        passing("\n".join(job["script"]), workspace, settings)
    validate_junit(workspace / jobs["mcp-conform"]["artifacts"]["reports"]["junit"])


def check_release_workflow_packs_and_publishes() -> None:
    workspace = scratch()
    (workspace / "target/release").mkdir(parents=True)
    shutil.copy(binary(), workspace / "target/release/mcp-conform")
    for name in ("README.md", "LICENSE-APACHE", "LICENSE-MIT"):
        shutil.copy(ROOT / name, workspace)
    shutil.copytree(packed(), workspace / "dist")
    version = conform("--version").exits(0).stdout.split()[1]
    runner = stub("gh", 'printf "%s\\n" "$@" >../published') | {
        "GITHUB_REF_NAME": f"v{version}",
        "GITHUB_REPOSITORY": "owner/name",
        "RUNNER_OS": "Linux",
    }
    # `packed` has done the building, and this is the platform that keeps the launcher.
    jobs = load(RELEASE)["jobs"]
    steps = [*jobs["build"]["steps"], *jobs["publish"]["steps"]]
    left_out = ("tools", "build", "launcher")
    scripts = [step["run"] for step in steps if "run" in step and step.get("id") not in left_out]

    wrong_tag = bash(scripts[0], workspace, runner | {"GITHUB_REF_NAME": "v0.0.0"})
    assert wrong_tag.returncode == 1 and "the tag is v0.0.0" in wrong_tag.stdout
    for script in scripts:
        passing(script, workspace, runner)

    (archive,) = workspace.glob("dist/*.tar.gz")
    with tarfile.open(archive) as opened:
        files = {Path(member.name).name for member in opened if member.isfile()}
    assert files == {"mcp-conform", "README.md", "LICENSE-APACHE", "LICENSE-MIT"}
    succeed("sha256sum", "--check", "SHA256SUMS", cwd=archive.parent)
    published = (workspace / "published").read_text().split("\n")
    names = {archive.name, *(path.name for path in packed().iterdir())}
    assert {f"./{name}" for name in [*names, "SHA256SUMS"]} <= set(published)
    assert names <= set((archive.parent / "SHA256SUMS").read_text().split())

    npm = stub("npm", '[ "$1" != publish ] || echo "$2" >>on-npm') | {"NPM_TOKEN": "dummy"}
    for step in jobs["registries"]["steps"]:
        passing(step.get("run", ""), workspace, npm)
    of_binary, of_launcher = (workspace / "on-npm").read_text().split()
    assert "-linux-" in of_binary and of_launcher == f"./dist/mcp-conform-{version}.tgz"
    assert (workspace / "wheels" / wheel().name).is_file()
