"""What a .py model is given. Such a model factorises or inverts a matrix; everything else is SQL."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Table = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Inputs:
    fetch: Callable[[str], Table]
    ref: Callable[[str], str]
    var: Callable[[str], Any]
    threads: int = 1

    def matrix(self, model: str, rows: str, columns: str, width: int | None = None) -> csr_array:
        """A model's `weight` as a sparse matrix: a row per value of `rows`, and `columns`, from 1 to `width`."""
        cells = self.fetch(f"""
            select {rows} as row, {columns}::integer - 1 as col, weight from {self.ref(model)}
            where weight <> 0 and col < {width or "'inf'::double"}
        """)
        row = np.unique(cells["row"], return_inverse=True)[1].astype(np.int32)
        shape = (row.max(initial=0) + 1, cells["col"].max(initial=0) + 1)
        return csr_array((cells["weight"], (row, cells["col"])), shape=shape)

    def gram(self, model: str, rows: str, columns: str, width: int) -> NDArray[np.float64]:
        """The column-by-column sums of products of that matrix."""
        matrix = self.matrix(model, rows, columns, width)
        turned = matrix.T.tocsr()
        gram = np.empty((turned.shape[0], turned.shape[0]))

        def fill(at: int) -> None:
            gram[at : at + 100] = (turned[at : at + 100] @ matrix).toarray()

        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(fill, range(0, len(gram), 100)))
        return gram
