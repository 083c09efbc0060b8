"""One BLAS thread for loops over small matrices, where waking a second costs more than it saves."""

from contextlib import AbstractContextManager, nullcontext

from core.common.threads import one_blas_thread

SMALL_STUDY = 400


def one_thread_if_small(n_samples: int) -> AbstractContextManager[None]:
    return one_blas_thread() if n_samples <= SMALL_STUDY else nullcontext()
