"""Tables 1 and 2 of the paper: ``python -m experiments.accuracy``."""
