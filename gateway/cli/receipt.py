"""callmemory receipt"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from callmemory.errors import ConflictError, InvalidError, SetupError
from callmemory.settings import Settings
from gateway.cli.installation import existing_database
from gateway.cli.running import DataOption, out, run
from gateway.cli.terminal import escaped
from gateway.small_file import read_small

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

app = typer.Typer(no_args_is_help=True, help="Deletion receipts.")

_MOST_KIB = 1024


def save_receipt(deletion: Any, file: Path) -> None:
    if not deletion["receipt"]:
        raise ConflictError("no_receipt", "Only a deletion that is done has a receipt.")
    try:
        file.write_text(json.dumps(deletion["receipt"], indent=2) + "\n")
    except OSError as error:
        again = f"callmemory deletions show {deletion['deletion_id']} --receipt FILE"
        message = f"Cannot write {file}: {error.strerror}. `{again}` fetches the receipt again."
        raise InvalidError("unwritable", message) from None


@app.command()
def key(data: DataOption = None) -> None:
    """Print the public key that checks receipts, in PEM form."""
    from callmemory.deletion.receipt import public_key_pem

    typer.echo(public_key_pem(run(_own_key(data))), nl=False)


@app.command()
def verify(
    file: Annotated[Path, typer.Argument(help="A receipt, or the API's answer that holds one.")],
    public_key: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="As `receipt key` prints it. No records are opened."),
    ] = None,
    data: DataOption = None,
) -> None:
    """Check a receipt's signature, offline."""
    from callmemory.deletion import receipt

    signed = _receipt_in(file)
    if public_key:
        receipt.verify(signed, receipt.load_public_key(read_small(public_key, most_kib=_MOST_KIB)))
    else:
        _require_records(data)
        receipt.verify(signed, run(_own_key(data)))
    destroyed = ", ".join(f"{store} {count}" for store, count in signed["destroyed"].items())
    out.print(f"The receipt is valid, and was signed with the key {signed['key_id']}.")
    out.print(f"Deletion   {signed['deletion_id']}")
    if "reference" in signed:
        out.print(f"Reference  {escaped(signed['reference'])}")
    out.print(f"Tenant     {signed['tenant']}")
    out.print(f"Profile    {signed['profile_id']}")
    out.print(f"Scope      {signed['scope']}: {', '.join(signed['classes'])}")
    out.print(f"Completed  {signed['completed_at']}")
    out.print(f"Destroyed  {destroyed}")
    if "message" in signed:
        out.print(signed["message"])


def _require_records(data: Path | None) -> None:
    settings = Settings.load(data)
    if not settings.data and not settings.database_url:
        message = "Give --public-key FILE, which `callmemory receipt key` prints, or --data DIR."
        raise SetupError("missing_setting", message)


async def _own_key(data: Path | None) -> "Ed25519PublicKey":
    async with existing_database(data) as database:
        return database.keyring.receipts.public_key()


def _receipt_in(file: Path) -> Any:
    content = read_small(file, most_kib=_MOST_KIB)
    try:
        document = json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise _not_a_receipt(file, f"line {error.lineno} is not JSON ({error.msg})") from None
    except (ValueError, RecursionError):
        raise _not_a_receipt(file, "it cannot be read as JSON") from None
    if not isinstance(document, dict):
        raise _not_a_receipt(file, "it is not a JSON object")
    if "signature" in document or "receipt" not in document:
        return document
    signed = document["receipt"]
    if not isinstance(signed, dict):
        raise _not_a_receipt(file, "the deletion was not done when it was saved. Fetch it again")
    # The API's fields around the receipt are not signed, so they must agree with it.
    for name in ("deletion_id", "profile_id", "scope", "classes", "reference"):
        if name in document and document[name] != signed.get(name):
            raise InvalidError("bad_receipt", f"{file}: {name} differs from the receipt's own.")
    return signed


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A reader might believe the first of two values, while the signature covers the last."""
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            message = f"The receipt was edited: it has {name[:80]!r} twice."
            raise InvalidError("bad_receipt", message)
        fields[name] = value
    return fields


def _not_a_receipt(file: Path, cause: str) -> InvalidError:
    return InvalidError("not_a_receipt", f"{file} holds no receipt: {cause}.")
