"""``relsvm predict`` and ``relsvm explain``."""

import os
import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import Any

from relsvm._util.progress import progress
from relsvm.cli import output, reading
from relsvm.cli.arguments.common import given
from relsvm.cli.destinations import check_output, sources_of
from relsvm.cli.kernels import smoothed
from relsvm.cli.linking import place_linker
from relsvm.cli.predictions import PRINTERS, Prediction, predictions
from relsvm.data.coercion import as_examples
from relsvm.data.examples import AnyExample, Example
from relsvm.data.labels import Positive, class_like, identity
from relsvm.data.survey import Survey
from relsvm.data.trees import Tree
from relsvm.errors import InputError, placed
from relsvm.formats import iter_examples
from relsvm.formats.options import ReadingOptions
from relsvm.svm import AnyModel, Classifier, Regressor, load_as

_BATCH, _CLUSTER_BATCH = 8192, 131_072


def predict(args: Namespace) -> None:
    model = load_model(args, args.model)
    form = args.output_format or ("jsonl" if args.json else "text")
    if form == "trec" and isinstance(model, Classifier) and len(model.classes_) > 2:
        raise InputError("a run file needs one score for each example, so two classes or a ranker")
    PRINTERS[form](args, _predicted(args, model, form == "jsonl"))


def _predicted(args: Namespace, model: AnyModel, with_evidence: bool) -> Iterator[Prediction]:
    """Batch by batch, so that a file of any size takes the same memory."""
    batches: Iterable[tuple[list[AnyExample], Any]]
    size = _CLUSTER_BATCH if args.scheduler else _BATCH
    if args.data is None or _is_typed(args):
        batches = [(_typed(args, model), None)]
    else:
        options: dict[str, Any] = reading.given(args) | {"remembered": reading.of(model)}
        batches = iter_examples(args.data, size, labels=False, **options)
    done, survey = 0, Survey()
    with progress("predicting", None, "examples") as advance:
        for X, _ in batches:
            survey.may_continue = len(X) >= size
            try:
                values, _ = model.decide(X, client=args.scheduler, survey=survey)
            except InputError as error:
                if not done:
                    raise
                raise placed(f"counting from example {done:,} of {args.data}", error) from None
            yield from predictions(model, X, values, with_evidence)
            done += len(X)
            advance(len(X))
    survey.close()


def explain(args: Namespace) -> None:
    if args.html:
        check_output(args.html, args.model, *sources_of(args))
    model = load_model(args, args.model)
    which: dict[str, Any] = {} if args.label is None else {"label": class_named(model, args.label)}
    if args.data is None or _is_typed(args):
        X = _typed(args, model)
    else:
        X = reading.read(args, args.data, remembered=reading.of(model), unlabelled="keep")[0]
    explanation = model.explain(_chosen(args, X), top=args.top, **which)
    if args.html:
        explanation.save_html(args.html)
    if args.json:
        output.print_json(explanation.to_dict())
    else:
        print(explanation)


def class_named(model: AnyModel, name: str | None) -> Any:
    """The class that ``--label`` spells."""
    if name is None:
        return None
    if not isinstance(model, Classifier):
        raise InputError("--label names a class, and this model has none")
    classes = model.classes_.tolist()
    for spelled in (str, identity):
        if found := [label for label in classes if spelled(label) == spelled(name)]:
            return found[0]
    raise InputError(f"the model has no class {name!r}; it has {classes}")


def load_model(args: Namespace, path: str) -> AnyModel:
    model = load_as(path, Classifier, Regressor)
    model.n_jobs, model.store = getattr(args, "jobs", None), getattr(args, "store", None)
    if (named := vars(args).get("positive_label")) is not None:
        _name_positive(model, named, path)
    encoder = getattr(model.linker_, "encoder", None)
    # A mapping of word vectors is in the model, so it cannot have moved.
    readers = [k for k in smoothed(model.kernel_) if isinstance(k.get_params()["embeddings"], str)]
    for basic in readers:
        shares_the_encoder = encoder in (None, basic.get_params()["embeddings"])
        if args.embeddings and (shares_the_encoder or os.path.isfile(args.embeddings)):
            basic.set_params(embeddings=args.embeddings)
    if model.linker_ is not None:
        place_linker(model.linker_, args)
    lacks = {
        "embeddings": None if encoder or readers else "word vectors on disk",
        "pipeline": None if model.linker_ else "linker",
        "resources": None if model.linker_ else "linker (NLTK_DATA names the folder)",
    }
    for flag in given(args, *filter(lacks.get, lacks)):
        warnings.warn(f"{path} has no {lacks[flag]}, so --{flag} has no effect", stacklevel=1)
    return model


def _name_positive(model: AnyModel, named: str, path: str) -> None:
    if not isinstance(model, Classifier) or model.positive_ is None:
        raise InputError(
            f"--positive-label applies only to a classifier of two classes, not {path}"
        )
    if (positive := class_like(named, classes := model.classes_.tolist())) is None:
        raise InputError(f"--positive-label: {path} has no class {named!r}; it has {classes}")
    model.positive_ = Positive(positive, "as an option says")


def _is_typed(args: Namespace) -> bool:
    return args.text is not None or args.hypothesis is not None


def _typed(args: Namespace, model: AnyModel) -> list[AnyExample]:
    if args.data is not None or args.text is None:
        raise InputError("give either DATA, or --text and --hypothesis")
    is_alone = args.hypothesis is None
    if is_alone and model.schema_.kind == "pairs" and not args.text.lstrip().startswith("("):
        raise InputError("--text needs --hypothesis, since the model was trained on pairs")
    (example,) = as_examples([args.text if is_alone else (args.text, args.hypothesis)])
    literal = ReadingOptions(model.schema_.reading, **reading.given(args)).literal_labels
    if literal and isinstance(example, Example):
        return [example.replace(trees=[Tree(tree, literal_labels=True) for tree in example.trees])]
    return [example]


def _chosen(args: Namespace, X: list[AnyExample]) -> AnyExample:
    if args.id is not None:
        X = [example for example in X if example.id == args.id]
        if len(X) != 1:
            raise InputError(f"{args.data} has {len(X)} examples with the id {args.id!r}")
    elif args.index is not None:
        if not 0 <= args.index < len(X):
            raise InputError(f"--index must be from 0 to {len(X) - 1}, got {args.index}")
        return X[args.index]
    elif len(X) > 1:
        raise InputError(f"{args.data} has {len(X):,} examples: choose one with --id or --index")
    return X[0]
