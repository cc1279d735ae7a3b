"""Runs real agent CLIs from npm through the example's tasks, against a scripted server.

    cargo build && python3 scripts/real-backends/agent_cli.py [codex claude ...]

Each agent gets an empty home, a cleared environment and a network of loopback alone, so it can reach no account and no
model. Linux only.
"""

import argparse
import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from agent_homes import PACKAGES, furnish
from example import EXAMPLE, GAINSAY, INCIDENT, ROOT, copy_example, gainsay
from scripted_server import ANSWER_TOKENS, PROMPT_TOKENS, ScriptedServer

SIOCSIFFLAGS, UP_AND_RUNNING = 0x8914, 0x41


def play(agent: str) -> bool:
    """Runs inside the network namespace."""
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
        sys.exit("refusing to start an agent where there is a network")
    fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", UP_AND_RUNNING))
    home = Path(os.environ["HOME"])
    server = ScriptedServer(str(Path(__file__).resolve().with_name("answer.sh")))
    variables = dict(os.environ, PLAYED_GAINSAY=str(GAINSAY), PLAYED_EXAMPLE=str(EXAMPLE))
    variables |= furnish(agent, home, server.url)
    project = copy_example(home.with_name("project"))
    # With a secret to hide, the agent is confined in the stricter way.
    (project / ".env").write_text("PASSWORD=none\n")
    status, results = gainsay(project, ["run", *INCIDENT, "--agent", agent, "--budget-time", "10m"], variables)
    tasks = gainsay(project, ["task", "list"], variables)[1]["tasks"]
    findings = [finding["status"] for finding in results.get("findings", [])]
    steps = [(task["standing"], task["tries"], task["attempts"]) for task in tasks]
    counted = sum(task["usage"]["prompt_tokens"] + task["usage"]["answer_tokens"] for task in tasks)
    served = server.calls * (PROMPT_TOKENS + ANSWER_TOKENS)
    print(f"{agent}: exit {status}, findings {findings}, tasks {steps}, {counted} of {served} tokens counted")
    has_passed = (status, findings, steps) == (1, ["reproduced"], [("accepted", 1, 2)] * 3)
    if not has_passed:
        kept = shutil.copytree(project / ".gainsay/tasks", tempfile.mkdtemp(), dirs_exist_ok=True)
        print(f"{agent}: FAILED; the transcripts are in {kept}")
    return has_passed


def isolate(agent: str, packages: Path) -> bool:
    programs = packages / "node_modules/.bin"
    if not (programs / agent).exists():
        subprocess.run(["npm", "install", "--prefix", packages, PACKAGES[agent]], check=True)
    path = [
        programs,
        Path(shutil.which("node") or "/usr/bin/node").parent,
        Path(sys.executable).parent,
        "/usr/bin",
        "/bin",
    ]
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "home")
        home.mkdir()
        variables = {"GAINSAY_PROGRAM": str(GAINSAY), "HOME": str(home), "PATH": os.pathsep.join(map(str, path))}
        command = ["unshare", "--map-root-user", "--net", sys.executable, "-B", __file__, "--inside", agent]
        return subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, check=False).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("agents", nargs="*", default=list(PACKAGES))
    parser.add_argument("--packages", type=Path, default=ROOT / "target/agent-clis", help="where npm installs them")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    passed = [
        play(name) if arguments.inside else isolate(name, arguments.packages.resolve()) for name in arguments.agents
    ]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
