"""Simulated data of several shapes, as arrays and as files."""

import uuid

import numpy as np
import polars as pl


def _generate_cloud(rng, n):
    return rng.uniform(0, 100, n), rng.normal(0, 20, n)


def _generate_heavy_tails(rng, n):
    return rng.standard_t(3, n) * 10, rng.standard_t(2, n) * 10


def _generate_series(rng, n):
    return 1.7e9 + np.arange(n) * 0.25, np.cumsum(rng.normal(0, n**0.5 / 4, n))


def _generate_replicates(rng, n):
    return rng.integers(1, 13, n).astype(float), rng.normal(0, 2, n)


SHAPES = {
    "cloud": _generate_cloud,
    "tails": _generate_heavy_tails,
    "series": _generate_series,
    "repeated": _generate_replicates,
    "wide": _generate_cloud,
}


def generate_columns(shape, n, seed=0):
    """x and y; for "wide", ten more."""
    rng = np.random.default_rng(seed)
    x, noise = SHAPES[shape](rng, n)
    more = {f"c{k}": rng.normal(size=n) for k in range(10 * (shape == "wide"))}
    return {"x": x, "y": 3 + 2 * (x - x.min()) + noise, **more}


def write_csv_file(directory, shape, n, form="clean"):
    """`form` is "clean", "semicolons" (with decimal commas), "dates" or "uuids". Made once."""
    path = directory / f"{shape}-{n}-{form}.csv"
    if not path.exists():
        frame = pl.DataFrame(generate_columns(shape, n))
        if form == "dates":
            moments = (1_700_000_000 + pl.int_range(n)) * 1000
            frame = frame.with_columns(x=moments.cast(pl.Datetime("ms")))
        if form == "uuids":
            frame = frame.with_columns(
                id=pl.Series([str(uuid.uuid5(uuid.NAMESPACE_OID, str(k))) for k in range(n)])
            )
        european = form == "semicolons"
        frame.write_csv(
            path,
            separator=";" if european else ",",
            decimal_comma=european,
            float_precision=6,
            datetime_format="%Y-%m-%d %H:%M:%S",
        )
    return path
