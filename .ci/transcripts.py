"""Runs the `console` blocks of Markdown pages, and fails if a command no longer prints what the page shows.

Each page runs in a new directory that holds a copy of `derivations/` and `examples/`. A fenced block marked
`file=NAME` is written there first. `--update` rewrites the pages instead of comparing.
"""

import argparse
import difflib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FENCE = re.compile(r"^```(?P<info>[^\n]*)\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)


def replay_transcript(transcript: str, directory: Path) -> str:
    """The commands of a transcript, each with what it prints today."""
    replayed, status = "", 0
    for command in COMMAND.findall(transcript):
        script = f"exec 2>&1; (exit {status}); {command}"  # So that `echo $?` gives the status of the previous command.
        process = subprocess.run(
            ["bash", "-c", script], cwd=directory, stdout=subprocess.PIPE, encoding="utf-8", check=False
        )
        replayed, status = f"{replayed}$ {command}\n{process.stdout}", process.returncode
    return re.sub(r" +$", "", replayed, flags=re.MULTILINE)


def refresh_page(page: str, directory: Path) -> str:
    def refresh_block(fence: re.Match[str]) -> str:
        if name := re.search(r"\bfile=(\S+)", fence["info"]):
            (directory / name[1]).write_text(fence["body"], encoding="utf-8")
        return (
            f"```console\n{replay_transcript(fence['body'], directory)}```" if fence["info"] == "console" else fence[0]
        )

    for samples in ("derivations", "examples"):
        shutil.copytree(ROOT / samples, directory / samples)
    return FENCE.sub(refresh_block, page)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--update", action="store_true")
    args = parser.parse_args()
    failure_count = 0
    for path in args.pages:
        shown = path.read_text(encoding="utf-8")
        with tempfile.TemporaryDirectory() as directory:
            actual = refresh_page(shown, Path(directory))
        if args.update:
            path.write_text(actual, encoding="utf-8")
        elif actual != shown:
            failure_count += 1
            sys.stdout.writelines(
                difflib.unified_diff(shown.splitlines(True), actual.splitlines(True), str(path), "today")
            )
    print(f"transcripts: {len(args.pages) - failure_count} passed, {failure_count} failed")
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
