"""Results and curves as lines for a terminal."""

from collections.abc import Iterator

from memories.evaluation.calibration import FEWEST_CASES, THRESHOLDS, Curve
from memories.evaluation.trial import Answer, Results

TITLES = {
    "hit_rate": "Hit rate",
    "false_recall_rate": "False recall rate",
    "gate_accuracy": "Gate accuracy",
}
QUOTED_CHARACTERS = 120
BAR_WIDTH = 20


def result_lines(results: Results) -> Iterator[str]:
    for answer in results.misses:
        yield f"Missed, line {answer.question.line}: {_quoted(answer.question.query)}"
        yield f"    needs {_quoted(answer.question.expected)} ({_why_missed(answer)})"
    for answer in results.false_recalls:
        yield f"False recall, line {answer.question.line}: {_quoted(answer.question.query)}"
        for hit in answer.recalled:
            memory = hit.memory
            yield f"    got {_quoted(memory.content)} ({memory.kind}, evidence {hit.evidence:.2f})"
    for case in results.gate_errors:
        verdict = "skipped" if case.remember else "passed"
        yield f"Gate wrongly {verdict}, line {case.line}: {_quoted(case.message)}"
    if results.misses or results.false_recalls or results.gate_errors:
        yield ""
    yield f"{'Embedder':<19}{results.embedder}"
    for name, rate in results.rates.items():
        figure = f"{rate.share:6.1%}  {rate.count} of {rate.total}" if rate.total else "no cases"
        yield f"{TITLES[name]:<19}{figure}"


def curve_lines(curve: Curve) -> Iterator[str]:
    yield f"{curve.kind}: {len(curve.needed)} queries need one, {len(curve.unwanted)} need nothing"
    proposal = curve.proposal()
    if curve.needed:
        yield f"  threshold  {'precision':<{BAR_WIDTH + 7}}recall"
        for threshold in sorted({*_worth_drawing(curve), curve.current, proposal}):
            bars = f"{_bar(curve.precision(threshold))}  {_bar(curve.recall(threshold))}"
            marks = "  current" * (threshold == curve.current)
            marks += "  proposed" * (threshold == proposal and curve.has_enough_cases)
            yield f"  {threshold:9.2f}  {bars}{marks}"
    if not curve.has_enough_cases:
        yield f"  Keeps {curve.current:.2f}: a proposal takes {FEWEST_CASES} queries of each sort."
    yield ""


def _worth_drawing(curve: Curve) -> list[float]:
    """Every fifth threshold, over the stretch where needed memories drop out."""
    found = [evidence for evidence in curve.needed if evidence]
    low, high = min([*found, curve.current]) - 0.1, max(found, default=curve.current)
    return [threshold for threshold in THRESHOLDS[4::5] if low <= threshold <= high]


def _bar(share: float) -> str:
    return f"{'#' * round(share * BAR_WIDTH):.<{BAR_WIDTH}} {share:4.0%}"


def _why_missed(answer: Answer) -> str:
    if (match := answer.match) is None:
        return f"{answer.kind}, not among the candidates"
    return f"{answer.kind}, {match.left_out}, evidence {match.evidence:.2f}"


def _quoted(text: str) -> str:
    """On one line, and with no character that a terminal would obey."""
    shown = "".join(c if c.isprintable() else " " for c in text[:QUOTED_CHARACTERS])
    return f"“{shown}{'…' * (len(text) > QUOTED_CHARACTERS)}”"
