from functools import cache
from typing import Any

import numpy as np
from django.core.management.base import BaseCommand

from memories.providers.minilm import local_embedder
from memories.writing.local.classifier import WEIGHTS
from memories.writing.local.corpus import read_examples
from memories.writing.local.training import evaluate, train


class Command(BaseCommand):
    help = "Retrain the local extractor on its examples, and print figures on held-out families."

    def handle(self, *args: Any, **options: Any) -> None:
        examples = read_examples()
        embed = cache(lambda text: local_embedder().embed([text])[0])
        families = {example.family for example in examples}
        self.stdout.write(f"{len(examples)} examples in {len(families)} families. Held out:")
        for name, share in evaluate(examples, embed).items():
            self.stdout.write(f"  {name}: {share:.3f}")
        # Running processes load the file lazily, and must never find half of it.
        draft = WEIGHTS.with_suffix(".new.npz")
        np.savez_compressed(draft, allow_pickle=False, **train(examples, embed))
        draft.replace(WEIGHTS)
        self.stdout.write(f"Trained on all of them and wrote {WEIGHTS}")
