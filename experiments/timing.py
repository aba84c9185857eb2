"""Rebuild the paper's Figures 3 and 4 on RTE1 and RTE2, with the three further timing studies."""

from experiments.arguments import experiment_parser
from relsvm import read_examples
from relsvm._util.progress import show_progress
from relsvm.study import Plan, run_study, write_report


def main() -> None:
    parser = experiment_parser("timing", __doc__)
    parser.add_argument("--steps", type=int, default=5, help="sizes of the data to time")
    options = parser.parse_args()
    linked, folder = options.data / "linked", options.out / "timing"
    data = {f"RTE{n} dev": read_examples(linked / f"rte{n}_dev.jsonl") for n in (1, 2)}
    test = read_examples(linked / "rte1_test.jsonl")[0]
    with show_progress():
        run_study(folder, data, test, Plan(steps=options.steps))
    print(write_report(folder, plots=["png", "pdf"]).read_text(encoding="utf-8"))


if __name__ == "__main__":
    main()
