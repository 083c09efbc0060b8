"""Windows' rule on Linux: a file that any of our processes has open or mapped cannot be removed."""

import errno
import os
from contextlib import suppress

import psutil


def files_in_use():
    us, used = psutil.Process(), set()
    for process in (us, *us.children(recursive=True)):
        with suppress(psutil.Error):
            used |= {file.path for file in (*process.open_files(), *process.memory_maps())}
    return used


def refuse_files_in_use(monkeypatch):
    """Returns the list to which each refused path is added."""
    unlink, refused = os.unlink, []

    def unlink_unless_used(path, *, dir_fd=None):
        folder = "" if dir_fd is None else f"/proc/self/fd/{dir_fd}"
        whole = os.path.realpath(os.path.join(folder, path))  # noqa: PTH118
        if whole in files_in_use():
            refused.append(whole)
            raise PermissionError(errno.EACCES, "The file is being used by another process", whole)
        unlink(path, dir_fd=dir_fd)

    for name in ("unlink", "remove"):
        monkeypatch.setattr(os, name, unlink_unless_used)
    return refused
