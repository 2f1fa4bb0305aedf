"""Checking a backend's assertion or a JWT against the tenant's policy."""

from enum import StrEnum

import jwt

from callmemory import limits
from callmemory.calls.call import Credential
from callmemory.errors import ForbiddenError
from callmemory.tenants.policy import IdentityPolicy, JwtPolicy

_PUBLIC_KEY_ALGORITHMS = [
    *(f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)),
    "EdDSA",
]
_CLOCK_SKEW_SECONDS = 10


class Refusal(StrEnum):
    METHOD_NOT_ACCEPTED = "method_not_accepted"
    JWT_NOT_CONFIGURED = "jwt_not_configured"
    INVALID_TOKEN = "invalid_token"
    NO_CODE_SENT = "no_code_sent"
    WRONG_CODE = "wrong_code"
    CODE_EXPIRED = "code_expired"
    LOCKED_OUT = "locked_out"
    ANOTHER_USER = "another_user"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]

    def as_error(self) -> ForbiddenError:
        return ForbiddenError(self, self.explanation, field="identity")


_EXPLANATIONS = {
    Refusal.METHOD_NOT_ACCEPTED: "The tenant's policy does not accept this method.",
    Refusal.JWT_NOT_CONFIGURED: "The tenant's policy names no issuer of tokens.",
    Refusal.INVALID_TOKEN: "The token's signature, issuer, audience, expiry or user is wrong.",
    Refusal.NO_CODE_SENT: "No code is waiting for this call.",
    Refusal.WRONG_CODE: "The code is wrong.",
    Refusal.CODE_EXPIRED: "The code has expired.",
    Refusal.LOCKED_OUT: "There were too many attempts. Try again later.",
    Refusal.ANOTHER_USER: "The call is already verified as another user.",
}


def user_of(credential: Credential, policy: IdentityPolicy) -> str | Refusal:
    if credential.token is not None:
        return (
            _token_user(credential.token, policy.jwt) if policy.jwt else Refusal.JWT_NOT_CONFIGURED
        )
    if credential.user_id and (credential.method or "").lower() in policy.methods:
        return credential.user_id
    return Refusal.METHOD_NOT_ACCEPTED


def _token_user(token: str, policy: JwtPolicy) -> str | Refusal:
    # Each key has its own algorithms, so a public key can never be used as a shared secret.
    keys = [(key, _PUBLIC_KEY_ALGORITHMS) for key in policy.public_keys]
    keys += [(policy.secret, ["HS256"])] if policy.secret else []
    for key, algorithms in keys:
        try:
            claims = jwt.decode(
                token,
                key,
                algorithms,
                options={"require": ["exp", policy.user_claim]},
                issuer=policy.issuer,
                audience=policy.audience,
                leeway=_CLOCK_SKEW_SECONDS,
            )
        except (jwt.PyJWTError, TypeError):  # TypeError: the algorithm is for another kind of key
            continue
        user = claims[policy.user_claim]
        if type(user) in {str, int} and 0 < len(str(user).strip()) <= limits.ID_CHARACTERS:
            return str(user)
    return Refusal.INVALID_TOKEN
