from datetime import timedelta

import pytest
from django.utils import timezone

from memories.upkeep.chores import CHORES, run_chore


@pytest.fixture
def later(time_machine):
    """Move the clock on, by the arguments of a `timedelta`."""
    return lambda **span: time_machine.move_to(timezone.now() + timedelta(**span))


@pytest.fixture
def upkeep(db):
    """Run every chore, and return the counts of those that did something."""

    def run():
        outcomes = {chore.name: run_chore(chore) for chore in CHORES}
        assert not any(outcome.failed_steps for outcome in outcomes.values())
        return {name: outcome.done for name, outcome in outcomes.items() if outcome.done}

    return run
