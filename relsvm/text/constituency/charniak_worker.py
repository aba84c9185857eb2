"""The process that holds Charniak's parser, which may abort and is not safe in threads.

It reads a line of JSON for each sentence, and answers with one JSON object: a tree or a failure.
"""

import json
import os
import signal
import sys
from typing import Any

from relsvm.text.constituency.treebank import treebank_tokens, with_known_signs, with_own_signs

OPTIONS = {"nbest": 1, "overparsing": 10}
SECONDS_PER_SENTENCE = 120


def serve(model_folder: str) -> None:
    # The parser prints its complaints on standard output.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)

    from bllipparser import RerankingParser

    parser = RerankingParser()
    os.chdir(model_folder)  # the parser refuses paths that are not ASCII
    parser.load_parser_model("./", **OPTIONS)
    print("{}", file=answers)
    for line in sys.stdin:
        signal.alarm(SECONDS_PER_SENTENCE)
        answer = _parse(parser, *json.loads(line))
        signal.alarm(0)
        print(json.dumps(answer), file=answers)


def _parse(parser: Any, sentence: str, as_treebank: bool) -> dict[str, str]:
    # The parser's reader takes these for the bounds of a sentence, and drops what follows.
    sentence = sentence.replace("</s>", "< /s >").replace("<s>", "< s >")
    tokens = []
    if as_treebank:
        from bllipparser import tokenize

        tokens = treebank_tokens(sentence, tokenize)
    try:
        parses = parser.parse(with_known_signs(tokens) or sentence)
    except ValueError as error:
        return {"failure": str(error)}
    if not parses:
        return {"failure": "no parse was found"}
    # The parser writes a backslash as it is; to relsvm's reader that is an escape.
    return {"tree": with_own_signs(str(parses[0].ptb_parse), tokens).replace("\\", "\\\\")}
