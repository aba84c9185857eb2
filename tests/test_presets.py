import subprocess
import sys

import pytest

from relsvm import RelationalSVC, read_examples
from relsvm.errors import InputError
from relsvm.presets import get_preset
from relsvm.sample import sample_path


@pytest.mark.parametrize("name", ["paper", "best", "qa"])
def test_each_preset_learns_the_sample_without_resources(name):
    model = RelationalSVC.from_preset(name, linker__resources="nowhere")
    model.fit(*read_examples(sample_path("train.jsonl")))
    assert model.score(*read_examples(sample_path("test.jsonl"))) > 0.6


def test_presets_are_fresh():
    get_preset("paper").kernel.set_params(pair__decay=0.9)
    assert get_preset("paper").kernel.get_params()["pair__decay"] == 0.4


def test_an_unknown_preset_is_refused():
    with pytest.raises(InputError, match="the presets are paper, best, qa"):
        get_preset("fast")


def test_importing_the_presets_is_light():
    program = "import sys, relsvm.presets; print({'nltk', 'sklearn', 'spacy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
