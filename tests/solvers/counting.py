import numpy as np


class CountingSource:
    """A matrix that counts its values as the engine does, and how often each was asked for."""

    def __init__(self, matrix):
        self.matrix, self.shape = matrix, matrix.shape
        self.values, self.largest_block = 0, 0
        self.asked = np.zeros(matrix.shape, dtype=np.int32)

    def diagonal(self):
        return self.matrix.diagonal().copy()

    def block(self, rows, columns=None):
        columns = np.arange(self.shape[1]) if columns is None else columns
        count, is_triangle = len(rows) * len(columns), np.array_equal(rows, columns)
        self.values += (count + len(rows)) // 2 if is_triangle else count
        self.largest_block = max(self.largest_block, count)
        self.asked[np.ix_(rows, columns)] += 1
        return self.matrix[np.ix_(rows, columns)]

    def weighted(self, rows, weights):
        used = np.flatnonzero(weights.any(axis=0))
        self.values += len(rows) * len(used)
        self.asked[np.ix_(rows, used)] += 1
        return self.matrix[np.ix_(rows, used)] @ weights[:, used].T
