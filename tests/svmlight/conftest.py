import pytest


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The commands write svm_model and svm_predictions to the working directory."""
    monkeypatch.chdir(tmp_path)
