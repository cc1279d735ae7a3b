"""Has a real llama.cpp server, with a model far too small for the job, answer the example's tasks through --model.

    pip install gguf numpy huggingface_hub    # and llama-server on the PATH, such as conda-forge's llama.cpp
    cargo build && python3 scripts/real-backends/small_model.py

The run must end cleanly, and the wrong answers must not raise a finding to `reproduced`.
"""

import argparse
import collections
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from example import EXAMPLE, INCIDENT, ROOT, copy_example, gainsay
from smollm_gguf import convert


def wait_for(url: str, server: subprocess.Popen[bytes]) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while server.poll() is None:
        try:
            direct.open(f"{url}/health").close()
            return
        except OSError:
            time.sleep(0.2)
    sys.exit("llama-server did not start")


def answer(project: Path, url: str, expected_findings: list[str]) -> bool:
    with (project / "gainsay.toml").open("a") as settings:
        settings.write("\n[agents]\ntools = false\nmax_answer_tokens = 150\n")
    variables = {name: os.environ[name] for name in ("PATH", "HOME")}
    status, results = gainsay(
        project, ["run", *INCIDENT, "--model", f"{url}/v1#smollm2", "--budget-tokens", "6k"], variables
    )
    findings = [finding["status"] for finding in results.get("findings", [])]
    for task in gainsay(project, ["task", "list"], variables)[1]["tasks"]:
        lines = (project / ".gainsay/tasks" / task["id"] / "transcript.jsonl").read_text().splitlines()
        events = collections.Counter(json.loads(line)["event"] for line in lines)
        print(f"{task['id']}: {task['standing']} ({task['stopped']}); {dict(events)}; {task['usage']}")
    print(f"exit {status}, findings {findings}")
    return (status, findings) == (3, expected_findings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, help="a new folder to leave the projects and their transcripts in")
    keep = parser.parse_args().keep
    weights = ROOT / "target/smollm2-135m-q8_0.gguf"
    if not weights.exists():
        convert(weights.with_suffix(".part"))
        weights.with_suffix(".part").rename(weights)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    options = f"--host 127.0.0.1 --port {port} --ctx-size 4096 --parallel 1 --threads 1 --seed 1 --log-disable"
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(["llama-server", "-m", weights, *options.split()]) as server,
    ):
        try:
            wait_for(url, server)
            unmodelled, unfixed = (copy_example((keep or Path(folder)) / name) for name in ("unmodelled", "unfixed"))
            shutil.copytree(
                EXAMPLE / "gainsay", unfixed / "gainsay", ignore=shutil.ignore_patterns("findings", "trusted.json")
            )
            passed = [answer(unmodelled, url, []), answer(unfixed, url, ["suspected"])]
        finally:
            server.terminate()
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
