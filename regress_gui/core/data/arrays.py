"""Type aliases for numpy arrays."""

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
Mask = NDArray[np.bool_]
RowIndices = NDArray[np.intp]
ObjectArray = NDArray[np.object_]

NO_ROWS: RowIndices = np.empty(0, np.intp)
