import numpy as np
import pyarrow
import pytest

import ngramd

TEXT = ["owls hunt mice", "owls hunt voles"]


def test_numpy_numbers_train_the_same_model():
    model = ngramd.train(np.array(TEXT), order=np.int64(2), prune=np.array([0, 1]))
    assert model.fingerprint == ngramd.train(TEXT, order=2, prune=[0, 1]).fingerprint


@pytest.mark.parametrize("table", [{"text": TEXT}, pyarrow.table({"text": TEXT})])
def test_a_table_is_not_trained_on_its_column_names(table):
    with pytest.raises(ngramd.InvalidInput, match="pass one column"):
        ngramd.train(table)
