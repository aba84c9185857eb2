"""A small cross-encoder beside the preset ``rules``: accuracy, and processor time on one thread."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from experiments.accuracy.sentences import TASKS, labelled
from relsvm import RelationalSVC
from relsvm.errors import MissingExtraError

NAMES = ("SNLI", "SICK", "RTE2")
_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_EPOCHS, _BATCH = 3, 32
_RATES = (3e-5, 1e-4, 3e-4)
# The learning rate is chosen on so many training pairs, of which a quarter are held out.
_FOR_CHOOSING = 2000

Predictor = Callable[[list[Any]], Any]


def measure_transformer(data: Path) -> dict[str, Any]:
    results = {}
    for name in NAMES:
        task = TASKS[name]
        train, test = (labelled(data / path, task) for path in (task.train, task.test))
        rate = _best_rate(*train)
        results[name] = {
            "rate": rate,
            "transformer": _timed(partial(_fine_tuned, rate=rate), train, test),
            "relsvm": _timed(_ours, train, test),
        }
    return results


def report_transformer(results: dict[str, Any]) -> str:
    rows = [
        "| data | relsvm: accuracy | training | prediction "
        "| transformer: accuracy | training | prediction | its learning rate |",
        "|---" * 8 + "|",
    ]
    for name, found in results.items():
        cells = (
            "{accuracy:.3f} | {training:.0f} s | {prediction:.0f} s".format(**found[system])
            for system in ("relsvm", "transformer")
        )
        rows.append(f"| {name} | {' | '.join(cells)} | {found['rate']:g} |")
    return "\n".join(rows) + "\n"


def _timed(fit: Callable[[list[Any], Any], Predictor], train: Any, test: Any) -> dict[str, float]:
    started = time.process_time()
    predict = fit(*train)
    trained = time.process_time()
    accuracy = float(np.mean(predict(test[0]) == test[1]))
    seconds = {"training": trained - started, "prediction": time.process_time() - trained}
    return {"accuracy": accuracy, **seconds}


def _ours(X: list[Any], y: Any) -> Predictor:
    return RelationalSVC(preset="rules", n_jobs=1).fit(X, y).predict


def _best_rate(X: list[Any], y: Any) -> float:
    chosen = np.random.default_rng(0).permutation(len(X))[:_FOR_CHOOSING]
    held, trained = (([X[at] for at in p], y[p]) for p in np.split(chosen, [len(chosen) // 4]))
    return max(_RATES, key=lambda rate: np.mean(_fine_tuned(*trained, rate)(held[0]) == held[1]))


def _fine_tuned(X: list[Any], y: Any, rate: float) -> Predictor:
    try:
        import torch
        import transformers
    except ImportError as error:
        raise MissingExtraError(f"this baseline needs torch and transformers ({error})") from None

    torch.set_num_threads(1)
    torch.manual_seed(0)
    classes, codes = np.unique(y, return_inverse=True)
    tokenizer = transformers.AutoTokenizer.from_pretrained(_ENCODER)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        _ENCODER, num_labels=len(classes)
    )

    def run(pairs: list[Any], batch: Any, **more: Any) -> Any:
        sides = [pairs[at].text for at in batch], [pairs[at].hypothesis for at in batch]
        return model(
            **tokenizer(*sides, padding=True, truncation=True, return_tensors="pt"), **more
        )

    random = np.random.default_rng(0)
    batches = [batch for _ in range(_EPOCHS) for batch in _batches(X, random)]
    optimizer = torch.optim.AdamW(model.parameters(), rate, fused=True)
    warm_up = len(batches) // 10
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, warm_up, len(batches))
    model.train()
    for batch in batches:
        run(X, batch, labels=torch.from_numpy(codes[batch])).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    model.eval()

    def predict(pairs: list[Any]) -> Any:
        found = np.empty(len(pairs), np.int64)
        with torch.inference_mode():
            for batch in _batches(pairs, random):
                found[batch] = run(pairs, batch).logits.argmax(dim=1).numpy()
        return classes[found]

    return predict


def _batches(X: list[Any], random: np.random.Generator) -> list[Any]:
    """Of pairs of like length, which spares the padding, in a random order."""
    lengths = np.array([len(f"{pair.text} {pair.hypothesis}".split()) for pair in X])
    order = np.argsort(lengths + 3 * random.random(len(X)))
    return [order[at : at + _BATCH] for at in random.permutation(range(0, len(X), _BATCH))]
