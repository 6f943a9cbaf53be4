"""Building a Dockerfile into plain folders, and running commands in them with chroot.

This machine's system folders and Python, mounted read-only, stand in for the base image. Each
command has a mount namespace of its own, so no mount outlives it.
"""

import copy
import json
import os
import re
import shlex
import shutil
import string
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

_SYSTEM_FOLDERS = ("/bin", "/dev", "/etc", "/lib", "/lib64", "/proc", "/sbin", "/sys", "/usr")
# How this machine reaches its packages.
_BUILD_VARIABLES = re.compile(r"PIP_.*|SSL_CERT_.*|.*_CA_BUNDLE|.*_PROXY", re.IGNORECASE)


class ReplayError(Exception):
    pass


@dataclass
class Image:
    root: Path
    env: dict[str, str]
    workdir: str = "/"
    user: str = "0:0"
    entrypoint: list[str] = field(default_factory=list)
    cmd: list[str] = field(default_factory=list)
    health_check: list[str] = field(default_factory=list)

    def path(self, inner):
        return self.root / Path(self.workdir, inner).relative_to("/")

    def command(self, words, env, mounts=(), root_mode="rw"):
        """A command line that becomes `words`, inside the image. Mounts are (from, to, mode)."""
        system = [path for path in (*_SYSTEM_FOLDERS, sys.base_prefix) if Path(path).exists()]
        steps = []
        for source, target, mode in [*((path, path, "ro") for path in system), *mounts]:
            self.path(target).mkdir(parents=True, exist_ok=True)
            steps.append(["mount", "--rbind", "-o", mode, source, self.path(target)])
        steps.insert(0, ["mount", "--bind", "-o", root_mode, self.root, self.root])
        variables = [f"{name}={value}" for name, value in (self.env | env).items()]
        chroot = ["exec", "chroot", f"--userspec={self.user}", "--groups=", self.root]
        steps.append([*chroot, "env", "-i", f"--chdir={self.workdir}", *variables, *words])
        script = " && ".join(shlex.join(map(str, step)) for step in steps)
        return ["unshare", "--mount", "--propagation", "private", "sh", "-c", script]


def build(project, scratch):
    """The last stage of the project's Dockerfile."""
    context = _copy_context(project, scratch / "context")
    stages = {}
    for instruction, argument in _instructions(project / "Dockerfile"):
        started = time.monotonic()
        if instruction == "FROM":
            parent, _, name = argument.partition(" AS ")
            root = scratch / f"stage-{len(stages)}"
            image = stages[name] = _new_stage(stages, parent, root)
        else:
            _apply(image, instruction, argument, context, stages)
        print(f"{time.monotonic() - started:5.1f} s  {instruction} {argument[:70]}", flush=True)
    return image


def _instructions(dockerfile):
    text = re.sub(r"(?m)^\s*#.*\n", "", dockerfile.read_text()).replace("\\\n", "")
    return [line.split(maxsplit=1) for line in text.splitlines() if line.strip()]


def _copy_context(project, context):
    """What .dockerignore lets through. It must exclude everything, then list exceptions."""
    first, *rules = re.findall(r"(?m)^[^#\n].*", (project / ".dockerignore").read_text())
    if first != "*":
        raise ReplayError(".dockerignore must begin with *")
    for rule in rules:
        if rule.startswith("!"):
            _copy(project / rule[1:], context / rule[1:])
        else:
            subprocess.run(["rm", "-rf", *context.glob(rule)], check=True)
    return context


def _new_stage(stages, parent, root):
    if parent in stages:
        image = copy.deepcopy(stages[parent])
        _copy(image.root, root)
        image.root = root
        return image
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    if not parent.startswith(f"python:{version}-"):
        raise ReplayError(f"Python {version} cannot stand in for {parent}. Use that version.")
    for folder in ("tmp", "var/cache"):
        (root / folder).mkdir(parents=True)
    (root / "tmp").chmod(0o1777)
    search_path = f"{sys.base_prefix}/bin:/usr/bin:/bin"
    return Image(root, {"HOME": "/", "LANG": "C.UTF-8", "PATH": search_path})


def _apply(image, instruction, argument, context, stages):
    match instruction:
        case "ENV":
            for pair in shlex.split(string.Template(argument).substitute(image.env)):
                name, _, image.env[name] = pair.partition("=")
        case "WORKDIR":
            image.workdir = argument
            image.path(".").mkdir(parents=True, exist_ok=True)
        case "COPY":
            *sources, target = argument.split()
            if sources[0].startswith("--from="):
                context = stages[sources.pop(0).removeprefix("--from=")].root
            for source in sources:
                name = Path(source).name if target.endswith("/") else ""
                _copy(context / source.lstrip("/"), image.path(target) / name)
        case "RUN":
            _run(image, argument)
        case "USER":
            image.user = argument
        case "ENTRYPOINT":
            image.entrypoint = json.loads(argument)
        case "CMD":
            image.cmd = json.loads(argument)
        case "HEALTHCHECK":
            image.health_check = json.loads(argument.partition(" CMD ")[2])
        case "EXPOSE" | "VOLUME":
            pass
        case _:
            raise ReplayError(f"{instruction} cannot be replayed. Add it to {__file__}.")


def _run(image, script):
    env = {name: value for name, value in os.environ.items() if _BUILD_VARIABLES.fullmatch(name)}
    pip_settings = Path.home() / ".config/pip"
    mounts = [(pip_settings, "/.config/pip", "ro")] if pip_settings.is_dir() else []
    command = image.command(["sh", "-c", script], env, mounts)
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        raise ReplayError(f"RUN {script}\n{done.stdout}")


def _copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    else:
        shutil.copy2(source, target)
