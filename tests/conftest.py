import os
import shutil
import signal
import sys
from pathlib import Path

import joblib
import pytest

from relsvm import read_examples
from relsvm.errors import MissingResourceError
from relsvm.sample import sample_path
from relsvm.text.constituency.resources import PARSER_MODEL, WORDNET, WORDNET_COUNTS, find_resource

# For the experiments; last, so that an installed relsvm is the one under test.
sys.path.append(str(Path(__file__).parents[1]))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return joblib.cpu_count()  # which respects a container's limit


def pytest_make_parametrize_id(val, argname):
    # Every worker must find the same names, and compressed bytes hold the time of their making.
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("RELSVM_DATA")
    if not folder:
        pytest.skip("RELSVM_DATA does not name the folder of public corpora")
    return Path(folder)


@pytest.fixture(scope="session")
def sample():
    """The shipped sample's linked training pairs and labels."""
    return read_examples(sample_path("train.jsonl"))


@pytest.fixture(scope="session")
def held_out():
    return read_examples(sample_path("test.jsonl"))


@pytest.fixture(autouse=True)
def private_parse_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RELSVM_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def interruptible():
    """A run in the background ignores Ctrl-C, and so would the processes that it starts."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def find_or_skip(resource):
    try:
        return find_resource(resource, None)
    except MissingResourceError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def wordnet_files():
    return find_or_skip(WORDNET), find_or_skip(WORDNET_COUNTS)


@pytest.fixture(scope="session")
def parser_model():
    pytest.importorskip("bllipparser", reason="the extra relsvm[text] is not installed")
    return find_or_skip(PARSER_MODEL)


@pytest.fixture(scope="session")
def english_pipeline():
    pytest.importorskip("onnxruntime", reason="the extra relsvm[nlp] is not installed")
    pytest.importorskip("en_core_web_sm", reason="spaCy's English pipeline is not installed")


@pytest.fixture
def browser():
    webdriver = pytest.importorskip("selenium.webdriver", reason="relsvm[browser] is not installed")
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("chromedriver is not installed")
    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened
