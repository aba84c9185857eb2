"""Each target takes any bytes, and may refuse them only with an ``InputError``."""

from collections.abc import Callable
from typing import NamedTuple

from fuzz import cache, engine, models, partial, readers, rules, store


class Target(NamedTuple):
    run: Callable[[bytes], None]
    seeds: Callable[[], list[bytes]]


TARGETS = {
    "trees": Target(readers.read_tree, readers.tree_seeds),
    "data": Target(readers.read_data, readers.data_seeds),
    "data-options": Target(readers.read_with_options, readers.option_seeds),
    "brat": Target(readers.read_brat, readers.brat_seeds),
    "annotations": Target(readers.read_annotations, readers.annotation_seeds),
    "svmlight-model": Target(models.read_model, models.svmlight_seeds),
    "model": Target(models.read_model, models.hdf5_seeds),
    "model-content": Target(models.read_resealed_model, models.content_seeds),
    "engine": Target(engine.compare_methods, engine.seeds),
    "partial": Target(partial.compare_with_reference, partial.seeds),
    "word-vectors": Target(partial.read_word_vectors, partial.word_vector_seeds),
    "rules": Target(rules.compare_features, rules.feature_seeds),
    "linear": Target(rules.check_descent, rules.descent_seeds),
    "gather": Target(store.gather_values, store.seeds),
    "cache": Target(cache.compare_requests, cache.seeds),
}
