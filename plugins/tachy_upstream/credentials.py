"""What a request shows to the upstream: a caller's credentials, or tachy's own."""

import json
import re
import time
from pathlib import Path
from typing import Any, NamedTuple

from tachy import ConfigError
from tachy_upstream.errors import Pairs
from tachy_upstream.settings import UpstreamSettings

_JWT = re.compile(r"eyJ[\w-]*\.[\w-]+\.[\w-]+")
_LIFETIME = 3600  # seconds; the most that Google takes
_RENEWAL = 600  # seconds after which a new one is signed
_GOOGLE_SCOPE = "https://www.googleapis.com/auth/dialogflow"


class Caller(NamedTuple):
    """On whose behalf a request is made: the token for the mapping, and headers and parameters to relay."""

    token: str | None = None
    headers: Pairs = ()
    query: Pairs = ()
    extra_body: dict[str, Any] | None = None


class _Signer:
    """Keeps a fresh JWT with these claims."""

    def __init__(self, claims: dict[str, Any], key: str, method: str, key_id: str | None = None) -> None:
        self._claims = claims
        self._key = key
        self._method = method
        self._header = {"kid": key_id} if key_id else {}
        self._sign()

    def token(self) -> str:
        if time.time() > self._signed_at + _RENEWAL:
            self._sign()
        return self._token

    def _sign(self) -> None:
        import jwt

        if self._method in jwt.algorithms.requires_cryptography and not jwt.algorithms.has_crypto:
            raise ConfigError(f'signing a token with {self._method} needs an extra; run `pip install "tachy[crypto]"`')
        self._signed_at = int(time.time())
        # Dated a minute back, since a server whose clock is behind ours refuses a token from its future.
        issued = self._signed_at - 60
        claims = self._claims | {"iat": issued, "exp": issued + _LIFETIME}
        try:
            self._token = jwt.encode(claims, self._key, self._method, self._header)
        except (jwt.PyJWTError, NotImplementedError, ValueError, TypeError, AttributeError) as error:
            raise ConfigError(f"cannot sign a token for the upstream with {self._method}; check the key") from error


class Credentials:
    """tachy's own: a fixed token, or JWTs that it signs."""

    def __init__(self, settings: UpstreamSettings) -> None:
        self._token = settings.token
        self._is_rasa = settings.is_rasa
        self._signer: _Signer | None = None
        if settings.service_account:
            self._signer = _google_signer(settings.service_account)
        elif settings.is_rasa and settings.jwt_secret:
            claims = {"user": {"username": "tachy", "role": "admin"}}
            self._signer = _Signer(claims, settings.jwt_secret, settings.jwt_method)

    def own(self, caller: Caller) -> Caller:
        """The caller with our credentials in place of theirs, if we have any."""
        token = self._signer.token() if self._signer else self._token
        if token is None:
            return caller
        if not (self._is_rasa and _JWT.fullmatch(token)):
            return caller._replace(token=token)
        # Rasa reads a fixed token only from the URL, and a JWT only from this header.
        others = [(name, value) for name, value in caller.headers if name.lower() != "authorization"]
        return caller._replace(token=None, headers=[*others, ("Authorization", f"Bearer {token}")])


def _google_signer(path: Path) -> _Signer:
    """Google's APIs take a JWT that a service account signs itself, as its own libraries do."""
    try:
        account = json.loads(path.read_text(encoding="utf-8-sig"))
        claims = {"iss": account["client_email"], "sub": account["client_email"], "scope": _GOOGLE_SCOPE}
        return _Signer(claims, account["private_key"], "RS256", account["private_key_id"])
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ConfigError(f"{path} is not the JSON key of a Google service account") from error
