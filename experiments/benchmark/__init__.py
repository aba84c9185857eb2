"""Speed and memory against their targets, beside SVM-light-TK and scikit-learn."""
