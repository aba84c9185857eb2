"""What the linkers share: checked parameters, and folders that stay found."""

import copy
import os
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar

from relsvm._util.atomic import PathLike
from relsvm.data.examples import AnyExample, reading_of
from relsvm.errors import InputError
from relsvm.formats.tables.frames import examples_from
from relsvm.text.disk_cache import is_keeping, keeping
from relsvm.text.settings import maker_of, settings_of
from relsvm.text.warm import fork_waits

# A parameter's test, and what an error says that it must be.
Check = tuple[Callable[[Any], bool], str]
NAME: Check = (lambda name: isinstance(name, str | os.PathLike | None), "a name, a folder or None")
JOBS: Check = (lambda jobs: isinstance(jobs, Integral | None) and jobs != 0, "a non-zero integer")


class BaseLinker:
    # The preset that a model with this linker takes, unless it is told another.
    preset: ClassVar[str | None] = None
    _TYPE: ClassVar[str]
    _CHECKS: ClassVar[Mapping[str, Check]]

    language: str | None
    n_jobs: int | None
    _folders: Mapping[str, str] = {}
    # How the data of ``fit`` was read, and so how a later DataFrame is.
    _reading: Mapping[str, Any] | None = None

    @classmethod
    def for_data(cls, examples: Sequence[AnyExample]) -> Any:
        """The one that made the examples, or else one at its defaults that suits them."""
        if examples and maker_of(examples[0]) == cls._TYPE:
            return cls.from_dict(settings_of(examples[0]))
        return cls._default_for(examples)

    @classmethod
    def from_dict(cls, settings: Any) -> Any:
        raise NotImplementedError

    @classmethod
    def _default_for(cls, examples: Sequence[AnyExample]) -> Any:
        return cls()

    def suited_to(self, examples: Sequence[AnyExample]) -> Any:
        """A copy for training, which links new text as these examples were linked."""
        return copy.copy(self)  # shallow, since a parser of the user's own may hold gigabytes

    def fit(self, X: Any = None, y: Any = None) -> Any:
        raise NotImplementedError

    def fit_transform(self, X: Any, y: Any = None) -> list[Any]:
        """For training examples, which alone are kept in the disk cache."""
        examples = examples_from(X)
        with keeping():
            return self.fit(examples).transform(examples)

    def _training_examples(self, X: Any) -> list[AnyExample]:
        examples = [] if X is None else examples_from(X)
        self._reading = reading_of(examples) or None
        return examples

    def set_output(self, *, transform: str | None = None) -> Any:
        """For a scikit-learn ``Pipeline``. Trees fit no table, so the output stays a list."""
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=False), TransformerTags(), requires_fit=False)

    def _check_parameters(self) -> None:
        for name, (is_valid, wanted) in self._CHECKS.items():
            if not is_valid(value := getattr(self, name)):
                raise InputError(f"the linker's {name} must be {wanted}, not {repr(value)[:60]}")

    def _insists_on_english(self) -> bool:
        """Only in training: a restored linker has a language even if none was given."""
        return is_keeping() and (self.language or "").lower() == "en"

    def _remember_folders(self, *names: PathLike | None) -> None:
        """For ``fit``, after which the working directory may change."""
        found = [os.fspath(name) for name in names if name and os.path.isdir(name)]
        self._folders = {name: os.path.abspath(name) for name in found}

    def _located(self, name: PathLike | None) -> str | None:
        """The full path of a folder; any other name as it is."""
        if not name:
            return None
        name = os.fspath(name)
        return self._folders.get(name) or (os.path.abspath(name) if os.path.isdir(name) else name)

    @fork_waits()
    def _workers(self) -> int:
        if self.n_jobs and self.n_jobs > 0:
            return int(self.n_jobs)
        from multiprocessing import current_process

        from joblib import cpu_count  # slow to import

        if current_process().daemon:  # one of a pool, whose other processes take the other cores
            return 1
        return max(1, cpu_count() + 1 + int(self.n_jobs or -1))
