"""The `memory` section of a tenant's policy: what its calls should and should not leave."""

from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from callmemory.values import Value

NAME_FIELD = "name"
"""The field by which the people on one account are told apart."""

FieldName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,63}$")]
_Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


class ProfileField(Value):
    model_config = ConfigDict(extra="forbid")

    description: _Sentence


_DEFAULT_FIELDS = {
    NAME_FIELD: ProfileField(description="The person's name"),
    "address": ProfileField(description="Their home or service address"),
    "email": ProfileField(description="Their email address"),
    "phone": ProfileField(description="The phone number to reach them on"),
}


class MemoryPolicy(Value):
    model_config = ConfigDict(extra="forbid")

    fields: dict[FieldName, ProfileField] = Field(
        default_factory=_DEFAULT_FIELDS.copy, max_length=50
    )
    """The slots of a caller's profile. A policy that gives any gives them all."""
    remember: tuple[_Sentence, ...] = Field((), max_length=50)
    """In plain language, for a model: what this tenant wants kept."""
    never: tuple[_Sentence, ...] = Field((), max_length=50)
    """Likewise, what must not be kept. It outranks `remember`."""
