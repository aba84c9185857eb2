import h5py
import pytest
from numpy.testing import assert_array_equal

from relsvm import RelationalSVC, load


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_a_model_loads_while_h5py_has_it_open(sample, tmp_path, mode):
    model = RelationalSVC().fit(*sample)
    model.save(tmp_path / "model.h5")
    with h5py.File(tmp_path / "model.h5", mode) as file:
        assert_array_equal(load(tmp_path / "model.h5").dual_coef_, model.dual_coef_)
        assert_array_equal(file["coefficients"], model.dual_coef_)
