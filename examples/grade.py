"""Grades answers by driving `derivcheck batch`: one JSON request a line in, one JSON result a line out."""

import json
import subprocess

answers: list[str] = ["x^2 + 2x + 1", "x^2 + 1", "g = (1 + x)(x + 1)"]
lines = "".join(json.dumps({"id": answer, "reference": "(x + 1)^2", "answer": answer}) + "\n" for answer in answers)
done = subprocess.run(["derivcheck", "batch"], input=lines, stdout=subprocess.PIPE, encoding="utf-8", check=True)
for result in map(json.loads, done.stdout.splitlines()):
    print(f"{result['id']}: {result['status']}: {result['reason']}")
