"""Compares `derivcheck.grade` with Math-Verify, in one process, on the labelled answers of the tests.

Usage: pip install . math-verify && python benches/grading.py
"""

import logging
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from math_verify import parse, verify  # type: ignore[import-not-found,import-untyped,unused-ignore]

import derivcheck

ANSWERS = Path(__file__).resolve().parent.parent / "tests/answers/typical.txt"


class Case(NamedTuple):
    is_correct: bool
    evaluated: bool
    reference: str
    answer: str
    givens: list[str]


def parse_case(line: str) -> Case:
    label, reference, answer, *givens = line.split(" ;; ")
    facts = givens[0].split(" && ") if givens else []
    return Case(label.startswith("correct"), label.endswith("-evaluated"), reference, answer, facts)


def grade_with_derivcheck(case: Case) -> bool:
    return derivcheck.grade(case.reference, case.answer, case.givens, evaluated=case.evaluated).correct


def grade_with_math_verify(case: Case) -> bool:
    has_context = any(mark in case.answer for mark in ("$", r"\(", "answer is"))
    return bool(verify(parse(f"${case.reference}$"), parse(case.answer if has_context else f"${case.answer}$")))


def measure_grader(name: str, grade: Callable[[Case], bool], cases: list[Case]) -> None:
    """Math-Verify caches its parses, so each case is graded once, after a warm-up on another."""
    grade(Case(True, False, r"\frac{u}{2} + \sin v", r"\sin v + 0.5 u", []))
    durations: list[float] = []
    wrong_cases: list[Case] = []
    for case in cases:
        start = time.process_time()
        is_correct = grade(case)
        durations.append(time.process_time() - start)
        if is_correct != case.is_correct:
            wrong_cases.append(case)
    accepted_count = sum(not case.is_correct for case in wrong_cases)
    option_count = sum(case.evaluated or bool(case.givens) for case in wrong_cases)
    print(f"{name}: {len(wrong_cases)} wrong grades of {len(cases)}, of which {accepted_count} accept a wrong answer")
    print(f"  {option_count} of them have a given or demand an evaluated form")
    mean, median = statistics.mean(durations) * 1e3, statistics.median(durations) * 1e3
    print(f"  processor time for one answer: mean {mean:.3f} ms, median {median:.3f} ms")


def main() -> None:
    logging.disable()
    cases = [parse_case(line) for line in ANSWERS.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    measure_grader("derivcheck", grade_with_derivcheck, cases)
    measure_grader("Math-Verify", grade_with_math_verify, cases)


if __name__ == "__main__":
    main()
