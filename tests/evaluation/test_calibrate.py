import pytest
from django.core.management import CommandError
from hypothesis import given
from hypothesis import strategies as st

from memories.evaluation.calibration import MOST_FALSE_RECALLS, Curve
from memories.models import Calibration, Kind
from memories.providers.embedding import configured_embedder
from memories.upkeep import tasks

EVIDENCE = st.lists(st.floats(0, 0.999), min_size=10, max_size=40)


@given(EVIDENCE, EVIDENCE)
def test_a_proposal_keeps_false_recalls_rare(needed, unwanted):
    proposal = Curve("fact", 0.5, needed, unwanted).proposal()
    assert sum(value >= proposal for value in unwanted) <= MOST_FALSE_RECALLS * len(unwanted)


@pytest.mark.parametrize(
    ("needed", "unwanted", "proposal"),
    [([0.9] * 10, [0.7] * 10, 0.73), ([0.9] * 10, [0.1] * 10, 0.5), ([0.9] * 9, [0.7] * 10, 0.5)],
    ids=["moves clear of the wrong ones", "stays where it is right", "stays on too few cases"],
)
def test_a_threshold_moves_only_as_far_as_it_must(needed, unwanted, proposal):
    assert Curve("fact", 0.5, needed, unwanted).proposal() == proposal


def test_proposals_reach_recall_only_when_applied(run, saved, api):
    things = ["kayak", "tent", "sofa", "van", "kettle", "scarf", "door", "rug", "lamp", "hat"]
    rows = [f"What colour is my {thing}?,My {thing} is orange" for thing in things]
    file = saved("\n".join(["query,memory", *rows, *["Who wrote Hamlet?"] * 10]))
    name = configured_embedder().name
    Calibration.objects.create(embedder=name, thresholds={"fact": 1.0, "goal": 0.9})
    api.store("My canoe is green")

    assert "proposed" in run("calibrate", file)
    assert "green" not in api.recall("What colour is my canoe?")["prompt"]
    run("calibrate", file, "--apply")
    assert "green" in api.recall("What colour is my canoe?")["prompt"]
    assert Calibration.objects.get().thresholds["goal"] == 0.9


def test_too_few_cases_change_nothing(run, saved):
    with pytest.raises(CommandError, match="No kind has enough cases"):
        run("calibrate", saved("query,memory\nkayak,My kayak\n"), "--apply")
    assert not Calibration.objects.exists()


def test_a_new_embedder_is_calibrated_once_and_the_local_one_never(db, go_remote):
    tasks.calibrate()
    assert not Calibration.objects.exists()
    remote = go_remote()
    tasks.calibrate()
    assert set(Calibration.objects.get(embedder="remote::other").thresholds) == set(Kind.values)
    remote.requests.clear()
    tasks.calibrate()
    assert remote.requests == []
