"""Installs conda-forge packages: `python -m workers.embedded.conda PREFIX FINAL_PREFIX SPEC...`.

It has a process to itself so that py-rattler's threads and memory stay out of the service.
"""

import asyncio
import os
import sys
import traceback
from typing import NoReturn

import rattler


async def install(prefix: str, final_prefix: str, *specs: str) -> None:
    """Fill `prefix` with files that work once it has been renamed to `final_prefix`."""
    records = await rattler.solve(
        ["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(
        records, prefix, alternative_target_prefix=final_prefix, show_progress=False
    )


def exit_at_once(error: BaseException | None) -> NoReturn:
    """Skip the interpreter's shutdown.

    py-rattler's threads cannot be joined, and one may still be inside Python after it has handed
    over its result. Shutting down under it crashes the process.
    """
    if error:
        traceback.print_exception(error)
    os._exit(1 if error else 0)


if __name__ == "__main__":
    try:
        asyncio.run(install(*sys.argv[1:]))
    finally:
        exit_at_once(sys.exception())
