add_extension(_linear solvers/native/linear relsvm/solvers)
