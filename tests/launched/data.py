"""The simulated table that every launched program finds as data.csv."""

import numpy as np

X = np.arange(1.0, 9)
Y = np.array([3.1, 4.8, 7.2, 9.1, 10.8, 13.2, 14.9, 17.1])
Z = np.array([1.2, 1.9, 3.2, 3.9, 4.9, 6.2, 6.9, 8.1])
DATA_CSV = "x,y,z,lot\n" + "".join(
    f"{x:g},{y},{z},{lot}\n" for x, y, z, lot in zip(X, Y, Z, "abababab", strict=True)
)
