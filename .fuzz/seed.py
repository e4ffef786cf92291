#!/usr/bin/env python3
"""Writes a seed corpus for each fuzz target from the steps in a report.

Usage: derivcheck check --format json NOTES | .fuzz/seed.py OUTPUT_DIRECTORY
"""

import hashlib
import json
import random
import sys
from pathlib import Path

MAX_SEEDS_PER_TARGET = 500
MAX_CLAIM_LENGTH = 300


def build_seeds(hypothesis: str, claim: str) -> dict[str, str]:
    """Returns one input for each target, in which `hypothesis` comes before `claim`."""
    markdown = f"Let ${hypothesis}$. Then\n\n$${claim}$$\n"
    return {
        "parser": claim,
        "claim": f"{claim} ;; {hypothesis}",
        "markdown": f"# Notes\n\n{markdown}",
        "latex": f"\\section{{Notes}}\nLet ${hypothesis}$. Then\n\\begin{{align}}\n{claim}\n\\end{{align}}\n",
        "notebook": json.dumps({"cells": [{"cell_type": "markdown", "source": markdown.splitlines(keepends=True)}]}),
        "deriv": f"let {hypothesis}  // a definition\n\n{claim}  (expand)  by algebra\n",
    }


def main() -> None:
    output_directory = Path(sys.argv[1])
    pairs: list[tuple[str, str]] = []
    for file in json.load(sys.stdin)["files"]:
        claims = [step["claim"] for step in file["steps"] if len(step["claim"]) <= MAX_CLAIM_LENGTH]
        pairs.extend(zip(claims, claims[1:]))
    for hypothesis, claim in random.Random(0).sample(pairs, min(len(pairs), MAX_SEEDS_PER_TARGET)):
        for target, text in build_seeds(hypothesis, claim).items():
            path = output_directory / target / hashlib.sha1(text.encode()).hexdigest()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
