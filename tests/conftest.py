import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("RELSVM_DATA")
    if not folder:
        pytest.skip("RELSVM_DATA does not name the folder of public corpora")
    return Path(folder)
