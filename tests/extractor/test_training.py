from functools import cache

import numpy as np
import pytest

from memories.models import HoldReason
from memories.providers.minilm import local_embedder
from memories.vocabulary import load_vocabulary
from memories.writing.local.classifier import Classifier, classifier
from memories.writing.local.corpus import BLANK, read_examples, with_blanks_filled
from memories.writing.local.training import train


def test_the_shipped_weights_know_every_label_of_the_examples():
    labels = {pair for example in read_examples() for pair in example.labels.items()}
    assert labels == {tuple(pair) for pair in classifier().classes}


def test_labels_come_from_the_vocabulary():
    vocabulary = load_vocabulary()
    known = {
        "subject": vocabulary.subjects,
        "attribute": vocabulary.attributes,
        "sensitivity": ["none", *HoldReason.values],
    }
    assert all(name in known[head] for head, name in classifier().classes if head in known)


def test_a_blank_takes_a_value_of_its_attribute(tmp_path):
    header = "# family=home label=fact attribute=residence"
    (tmp_path / "en.txt").write_text(f"{header}\nI live in «Ayr»\n«{BLANK}» is home\n", "utf-8")
    filled = with_blanks_filled(read_examples(tmp_path))[-1]
    assert (filled.text, filled.value) == ("Ayr is home", (0, 3))


def test_an_unlabelled_line_is_named(tmp_path):
    (tmp_path / "en.txt").write_text("I live in Ayr\n")
    with pytest.raises(ValueError, match=r"en\.txt:1"):
        read_examples(tmp_path)


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_training_is_deterministic_and_fits_its_examples():
    written = [example for example in read_examples() if BLANK not in example.text]
    one_of_each = {label: example for example in written for label in example.labels.items()}
    examples = [*written[::80], *one_of_each.values()]
    embed = cache(lambda text: local_embedder().embed([text])[0])
    first, second = train(examples, embed), train(examples, embed)
    assert all(np.array_equal(first[name], second[name]) for name in first)
    model = Classifier(first)
    fitted = [
        model.read(e.text, embed(e.text)).best("label") == e.labels["label"] for e in examples
    ]
    assert np.mean(fitted) > 0.8
