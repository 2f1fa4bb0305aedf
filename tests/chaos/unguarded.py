"""callmemory with a guard taken out, to show that the chaos run notices: there is no fence."""

from callmemory.records.deletions import Deletions
from gateway.cli.main import main


async def no_fences(_store, _profile_id):
    return []


if __name__ == "__main__":
    Deletions.fences = no_fences
    main()
