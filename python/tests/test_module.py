"""The Python module and its command, as a user calls them."""

import json
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import derivcheck

COMMAND = [sys.executable, "-m", "derivcheck"]


def test_a_claim_has_its_verdict_and_grounds() -> None:
    assert derivcheck.check_claim(r"\sqrt{x^2} = x", given=["x > 0"]).verdict == "proved"
    assert derivcheck.check_claim(r"\sqrt{x^2} = x", "x > 0").verdict == "proved"
    assert derivcheck.check_claim("exp(w + m) propto exp(w)", wrt="w").verdict == "proved"
    outcome = derivcheck.check_claim("(a + b)^2 = a^2 - 2 a b + b^2")
    assert (outcome.verdict, outcome.code, outcome.fix) == ("refuted", "false-step", "a^2 + 2 a b + b^2")
    assert set(outcome.counterexample or {}) == {"a", "b"}
    assert repr(outcome).startswith("Outcome(verdict='refuted', reason=")
    assert derivcheck.check_claim(r"\nosuchmacro = 1").code == "unknown-macro"


def test_claims_come_back_in_order() -> None:
    claims = ({"id": count, "claim": f"x + {count % 3} x = 2 x"} for count in range(1500))
    verdicts = [outcome.verdict for outcome in derivcheck.check_claims(claims, jobs=2)]
    assert verdicts == ["refuted", "proved", "refuted"] * 500
    assert derivcheck.check_claims([{"claim": "|x| = x", "given": ["x > 0"]}])[0].verdict == "proved"
    with pytest.raises(TypeError, match="claim"):
        derivcheck.check_claims([{"given": "x > 0"}])


def test_checking_releases_the_gil() -> None:
    claims = [{"claim": "(a + b)^3 = a^3 + 3 a b (a + b) + b^3"}] * 1000
    results: list[object] = []
    worker = threading.Thread(target=lambda: results.extend(derivcheck.check_claims(claims, jobs=1)))
    interval = sys.getswitchinterval()
    # With no preemption, `start` returns before the worker ends only if the worker releases the GIL.
    sys.setswitchinterval(1000)
    try:
        worker.start()
        assert not results
    finally:
        sys.setswitchinterval(interval)
        worker.join()
    assert len(results) == 1000


def test_a_deep_formula_fits_a_small_stack() -> None:
    side = r"\sin(1 + " * 20 + "x" + ")" * 20
    script = f"""
import threading, derivcheck
threading.stack_size(128 << 10)
threading.Thread(target=lambda: print(derivcheck.grade({side!r}, {side + " + 0"!r}).status)).start()
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert run.stdout == "equivalent\n", run.stderr


def test_a_document_has_steps_and_messages() -> None:
    document = derivcheck.check_document(Path("notes.md"), "é\n\n$$r = (a - b)^2 = a^2 - 2ab - b^2$$\n\n$$ x = 1")
    step = next(step for step in document.steps if step.verdict == "refuted")
    assert (step.line, step.column, step.severity, step.fix) == (3, 19, "error", "a^2 - 2ab + b^2")
    assert document.has_errors
    assert [message.line for message in document.messages] == [5]


def test_a_derivation_and_a_solution_can_be_checked_again() -> None:
    (penalty,) = derivcheck.derive(priors=["w_j ~ Laplace(0, b)"]).penalties
    assert penalty.lambda_ == r"\frac{1}{b}"
    assert derivcheck.grade(derivcheck.solve(r"\nabla_w \|y - X w\|^2").result, "2 X^T (X w - y)")
    assert derivcheck.solve("a x + b = c", unknowns="x").conditions == [r"a \ne 0"]
    estimate = derivcheck.derive_estimate("k ~ Binomial(n, theta)", unknowns="theta")
    assert derivcheck.grade(estimate.result, "k / n")
    posterior = derivcheck.derive_posterior("k ~ Binomial(n, theta)", prior="theta ~ Beta(a, b)")
    assert derivcheck.grade(posterior.parameters[0], "a + k")


def test_proofs_display_in_jupyter() -> None:
    displays = [
        derivcheck.check_claim(r"\log(e^x e^y) = x + y")._repr_latex_(),
        derivcheck.derive("w_j ~ Laplace(0, b)")._repr_latex_(),
        derivcheck.solve("d/dx x^3")._repr_latex_(),
    ]
    for display in displays:
        assert display is not None and "$$\n\\begin{aligned}\n" in display and "&= " in display
    assert derivcheck.check_claim("x = 2 x")._repr_latex_() is None


def test_a_grade_is_true_only_if_correct() -> None:
    assert derivcheck.grade("(x + 1)^2", "x^2 + 2x + 1").correct
    grade = derivcheck.grade("(x + 1)^2", "x^2 - 2x + 1", hint=True)
    assert not grade and grade.status == "wrong" and "sign" in grade.reason and grade.counterexample
    assert derivcheck.grade("1/3", "0.33", min_digits=3).status == "wrong"
    assert derivcheck.grade("2 x", "d/dx x^2", evaluated=True).status == "not-evaluated"
    assert derivcheck.grade("1", "\ud83c").status == "unreadable"


def test_each_failure_has_its_exception() -> None:
    with pytest.raises(derivcheck.InputError, match="in the reference") as caught:
        derivcheck.grade("x +", "x")
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), derivcheck.DerivcheckError)
    with pytest.raises(derivcheck.InputError):
        derivcheck.derive(["w_j ~"])
    with pytest.raises(derivcheck.DocumentError, match="a.ipynb"):
        derivcheck.check_document("a.ipynb", "no JSON")
    with pytest.raises(derivcheck.NoClosedFormError):
        derivcheck.solve("x^5 + sin(x) = a", unknowns="x")


def test_the_command_has_the_output_and_exit_codes_of_the_program() -> None:
    for arguments, exit_code, text in [
        (["claim", "x = 2 x"], 1, "refuted"),
        (["--version"], 0, derivcheck.__version__),
    ]:
        run = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, check=False)
        assert run.returncode == exit_code and text in run.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT to send")
def test_an_interrupt_ends_the_command() -> None:
    with subprocess.Popen([*COMMAND, "batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        process.stdin.write(b'{"reference": "1/4", "answer": "25%"}\n')
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["correct"]
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
