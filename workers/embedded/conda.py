"""Installs a conda-forge package: `python -m workers.embedded.conda SPEC PREFIX FINAL_PREFIX`.

It has a process to itself so that py-rattler's threads and memory stay out of the service.
"""

import asyncio
import sys

import rattler


async def install(spec: str, prefix: str, final_prefix: str) -> None:
    """Fill `prefix` with files that work once it has been renamed to `final_prefix`."""
    records = await rattler.solve(
        ["conda-forge"], [spec], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(
        records, prefix, alternative_target_prefix=final_prefix, show_progress=False
    )


if __name__ == "__main__":
    asyncio.run(install(*sys.argv[1:]))
