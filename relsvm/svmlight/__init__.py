"""SVM-light-TK's flags, model files and commands; see docs/reference/svmlight.md."""

from relsvm.svmlight.models import is_model_file, load_model, save_model

__all__ = ["is_model_file", "load_model", "save_model"]
