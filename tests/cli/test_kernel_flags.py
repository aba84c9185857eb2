from argparse import ArgumentParser

import pytest

from relsvm import Example, Pair, load
from relsvm.cli import main
from relsvm.cli.arguments.kernel import add_kernel
from relsvm.cli.flags import Flags
from relsvm.errors import DataWarning, InputError
from relsvm.kernels import (
    LexicalKernel,
    PairKernel,
    RuleKernel,
    StringKernel,
    Sum,
    TreeKernel,
    VectorKernel,
)
from relsvm.presets import default_kernel

KELP = [Example({"grct": "(A a)", "lct": "(B b)"}, {"bow": [1.0]})]
PAIRS = [Pair("(A[1] a)", "(A[1] b)", features={"lexical": 1})]


def kernel_for(flags, examples):
    parser = ArgumentParser()
    add_kernel(parser)
    changes, usual = Flags(parser.parse_args(flags.split())), default_kernel(examples)
    kernel = changes.other_kernel(usual, examples) or usual
    return changes.changed_kernel(kernel, examples, None, "classification")


@pytest.mark.parametrize(
    ("flags", "examples", "expected"),
    [
        (
            "--kind sptk --representation lct --embeddings none --threshold 0.2",
            KELP,
            TreeKernel("sptk", representation="lct", threshold=0.2),
        ),
        ("--representation bow", KELP, VectorKernel(representation="bow")),
        (
            "--representation grct,bow --representation lct --kind st_bow --normalize-vectors",
            KELP,
            Sum(
                grct=TreeKernel("st_bow", representation="grct"),
                bow=VectorKernel(normalize=True, representation="bow"),
                lct=TreeKernel("st_bow", representation="lct"),
            ),
        ),
        (
            "--kind ptk --terminal-factor 5 --max-subsequence none",
            KELP,
            TreeKernel("ptk", max_subsequence=None, terminal_factor=5) + VectorKernel(),
        ),
        (
            "--kernel string --representation grct --max-subsequence 3 --normalize none",
            KELP,
            StringKernel(max_subsequence=3, normalize=False, representation="grct"),
        ),
        (
            "--kind ptk --mu 0.2 --on-limit best",
            PAIRS,
            LexicalKernel() + PairKernel(kind="ptk", mu=0.2, on_limit="best"),
        ),
        (
            "--kernel rules,pair --fragments 1 --no-words --aggregate mean",
            PAIRS,
            RuleKernel(1, words=False) + PairKernel("mean"),
        ),
    ],
)
def test_flags_give_the_kernel(flags, examples, expected):
    assert kernel_for(flags, examples) == expected


@pytest.mark.parametrize(
    ("flags", "examples", "message"),
    [
        ("--representation lcts", KELP, "no tree or vector named 'lcts'; its trees are 'grct'"),
        ("--representation bow --kind ptk", KELP, "--kind does not apply"),
        ("--representation lct --kernel vector", KELP, "lct names trees"),
        ("--terminal-factor 2", KELP, "--terminal-factor does not apply"),
        ("--kind ptk --threshold 0.5", KELP, "--threshold does not apply"),
        ("--kind sptk", PAIRS, "with --kernel tree it compares"),
        ("--mu 0.5", PAIRS, "--mu does not apply"),
        ("--no-words", PAIRS, "--no-words does not apply"),
    ],
)
def test_a_flag_without_effect_is_refused(flags, examples, message):
    with pytest.raises(InputError, match=message):
        kernel_for(flags, examples)


def test_the_smoothed_kernel_without_vectors_warns():
    with pytest.warns(DataWarning, match="equals --kind ptk"):
        kernel_for("--kind sptk", KELP)


def kelp_line(label, word):
    return f"{label} |BV:bow| {word}:1 |EV| |BT:lct| (LEX##{word}::n(POS##NN)(SYNT##root)) |ET|\n"


def conllu_sentence(label, word):
    return f"# label = {label}\n1\t{word}\t{word}\tNOUN\tNN\t_\t0\troot\t_\t_\n\n"


@pytest.mark.parametrize(("suffix", "spell"), [("klp", kelp_line), ("conllu", conllu_sentence)])
def test_from_a_file_to_predictions_on_unseen_words(suffix, spell, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "vectors").write_text("dog 1 0\ncar 0 1\nwolf 0.9 0.1\nbus 0.1 0.9\n")
    (tmp_path / f"train.{suffix}").write_text(spell("animal", "dog") + spell("vehicle", "car"))
    (tmp_path / f"test.{suffix}").write_text(spell("vehicle", "bus") + spell("animal", "wolf"))
    flags = ["--kind", "sptk", "--representation", "lct", "--embeddings", "vectors"]
    assert not main(["train", f"train.{suffix}", "model.h5", *flags]), capsys.readouterr().err
    assert isinstance(load("model.h5").kernel_, TreeKernel)
    capsys.readouterr()
    assert not main(["predict", "model.h5", f"test.{suffix}"]), capsys.readouterr().err
    assert capsys.readouterr().out.split() == ["vehicle", "animal"]

    (tmp_path / "vectors").rename(tmp_path / "moved")
    assert main(["predict", "model.h5", f"test.{suffix}"])
    assert not main(["predict", "model.h5", f"test.{suffix}", "--embeddings", "moved"])
    assert capsys.readouterr().out.split() == ["vehicle", "animal"]
    (tmp_path / "moved").rename(tmp_path / "vectors")

    assert main(["train", f"train.{suffix}", "model.h5", "--kind", "ptk", *flags[2:]])
