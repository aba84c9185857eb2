import pytest

from relsvm.formats import read_examples


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file whose name gives no hint of its format."""

    def read_content(content, /, name="data", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_examples(path, **options)

    return read_content


@pytest.fixture(params=["jsonl", "csv", "tsv", "rte", "ave", "svmlight", "kelp", "conllu"])
def sample(request):
    """A small, clean file of each format, with two examples and an accent."""
    return {
        "jsonl": (
            '{"id": "a", "label": 1, "text_tree": "(S (NN[1] café))", "hypothesis_tree": '
            '"(NN[1] café)", "features": {"lexical": 0.5}, "vectors": [{"3": 1.5}, [1, 2]]}\n'
            '{"id": "b", "label": -1, "text_tree": "(S (NN dog))", "hypothesis_tree": "(NN cat)"}\n'
        ),
        "csv": (
            "id,premise,hypothesis,label\n"
            'a,"The café, ""Zoë"", opened.",It is open.,TRUE\n'
            "b,Rain fell.,It was dry.,FALSE\n"
        ),
        "tsv": (
            "index\tsentence1\tsentence2\tscore\n"
            '0\t"Stop at the café.\tHe spoke.\t3.8\n'
            "1\tA dog runs.\tA dog sleeps.\t1.25\n"
        ),
        "rte": (
            '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE c SYSTEM "missing.dtd">\n<c>\n'
            '<pair id="1" value="TRUE"><t>A café &amp; bar opened.</t><h>It opened.</h></pair>\n'
            '<pair id="2" value="FALSE"><t>Rain fell.</t><h>It was dry.</h></pair>\n</c>\n'
        ),
        "ave": (
            '<ave-corpus><q id="7"><q_str>Who runs the café?</q_str>\n'
            '<a id="7_1" value="VALIDATED"><a_str>Zoë</a_str><t_str>Zoë runs it.</t_str></a>\n'
            '<a id="7_2" value="REJECTED"><a_str>rain</a_str><t_str>Rain fell.</t_str></a>\n'
            "</q></ave-corpus>\n"
        ),
        "svmlight": (
            "1 qid:4 |BT| (S (NN café)(# #)) |BT| (A b) |ET| 1:0.5 3:1 |BV| 2:1 |EV| # note\n"
            "-1 |BT| (S (NN hot dog)) |ET|\n"
        ),
        "kelp": (
            "food |BS:q| a café |ES| |BV:bow| _café:1.0 |EV| |BT:g| (S(NN(café))) |ET|\n"
            "rain |BV:bow| _rain:1.0 |EV| |BDV| 1,2 |EDV| |BT:g| (S(NN(rain))) |ET|\n"
        ),
        "conllu": (
            "# label = food\n1\tcafé\tcafé\tNOUN\tNN\t_\t0\troot\t_\t_\n\n"
            "# label = rain\n1\tRain\train\tNOUN\tNN\t_\t0\troot\t_\t_\n"
        ),
    }[request.param]
