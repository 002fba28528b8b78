"""Writes the .npz files for tests/tensor/files/numpy_test.cpp into the current folder."""

import zipfile

import numpy as np

matrix = np.array([[0, 1, 2], [3, 4, 100]])
with zipfile.ZipFile("numpy.npz", "w") as archive:
    for i, code in enumerate(["<f2", ">f4", ">f8", "|i1", ">i2", "<i4", ">i8", "|u1", "<u2", ">u4", "<u8"]):
        array = (matrix if "u" in code else -matrix).astype(code, order="F" if i % 2 else "C")
        with archive.open(f"{code}.npy", "w") as entry:
            np.lib.format.write_array(entry, array, version=(i % 3 + 1, 0))

cube = np.asfortranarray(np.arange(24.0).reshape(2, 3, 4))
np.savez_compressed("numpy-compressed.npz", cube=cube, flags=[True, False], scalar=2.5, none=np.zeros((0, 3)))

# With this limit Python gives every size and offset in the 64-bit extension, as it does past 2 GiB.
zipfile.ZIP64_LIMIT = 0  # type: ignore[attr-defined,misc]
np.savez(
    "numpy-mixed.npz",
    names=np.array(["cat", "dog"]),
    objects=np.array([{}], dtype=object),
    records=np.zeros(1, dtype=[("a", "<f4")]),
    complex=np.array([1j]),
    labels=np.array([3, 4]),
)
