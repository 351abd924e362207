import gc

import numpy as np

from multivec.base.system.scratch import ScratchFile, derived_ids, scratch_folder


def test_maps_outlive_the_run_and_leave_nothing(tmp_path):
    file = ScratchFile(scratch_folder(str(tmp_path)))
    file.append(np.arange(3, dtype=np.int32), np.arange(0, dtype=np.int32), np.arange(2, dtype=np.int32))
    doubled = derived_ids(derived_ids(file.finish(np.int32), np.copy), lambda ids: 2 * ids)
    assert isinstance(doubled, np.memmap) and doubled.folder == tmp_path and doubled.tolist() == [0, 2, 4, 0, 2]
    del doubled
    gc.collect()
    assert not list(tmp_path.iterdir())
