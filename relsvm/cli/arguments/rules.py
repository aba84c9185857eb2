"""``relsvm rules``."""

from typing import Any

from relsvm.cli.arguments.common import add_json, command


def add_commands(commands: Any) -> None:
    rules = command(commands, "rules", "rules:rules", "list the rules that weigh most in a model")
    rules.add_argument("model", metavar="MODEL", help="a model whose kernel has rules as a term")
    rules.add_argument(
        "--top", type=int, default=10, metavar="N", help="rules for each class (default: 10)"
    )
    rules.add_argument("--label", help="only the rules for this class")
    rules.add_argument("--group", help="only this kind of rule: fragments, rules, edits or words")
    rules.add_argument("--html", metavar="PAGE", help="also write a page with the rules drawn")
    add_json(rules)
