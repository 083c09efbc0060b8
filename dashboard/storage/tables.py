"""Tables as Parquet bytes."""

import pandas as pd
import pyarrow as pa


def table_to_bytes(table: pd.DataFrame) -> bytes:
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pandas(table, nthreads=1), sink)
    return bytes(sink.getvalue())


def table_from_bytes(content: bytes) -> pd.DataFrame:
    import pyarrow.parquet as pq

    table = pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
    return table.to_pandas(use_threads=False)
