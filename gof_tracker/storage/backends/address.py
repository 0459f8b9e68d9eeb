"""What --db names: a file, or a server. A server's address is never taken for a file, and no secret is shown."""

import os
import re
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from gof_tracker.common.errors import GofError
from gof_tracker.common.words import listing, without_passwords

_SCHEME = re.compile(r"(?i)\s*['\"]?([\w+]{2,}(?=:/)|jdbc(?=:)|postgres(?:ql)?(?=:)|sqlite(?=:)|file(?=:))")
# libpq's keywords, and those of other drivers, which libpq then refuses. A file may well be called lr=0.1.db.
_KEYWORDS = re.compile(
    r"(?is)\s*['\"]?(?:\w+\s*=.*[\s;])?"
    r"(?:host|hostaddr|port|dbname|user|password|passfile|service|options|ssl\w+|application_name|connect_timeout"
    r"|server|database|driver|dsn)\s*="
)
# Unlike libpq, this lets a password hold a bare / or ?. libpq would show a part of it as a host or a port.
_URL = re.compile(
    r"[\w+]+://(?:(?P<user>[^:/?]*)(?::(?P<password>(?:(?!\?\w+=)[^@])*))?@)?"
    r"(?P<hosts>[^/?]*)(?:/(?P<dbname>[^?]*))?(?:\?(?P<query>.*))?"
)
_SECRET = re.compile(r"password|secret|scram_\w+_key")
_UNREADABLE = (
    "The database's address cannot be read. Write it as postgresql://user@host:5432/name, or with libpq's keywords"
    ' as "host=... dbname=...". For a file of such a name, start with ./'
)


class FileAddress(NamedTuple):
    path: str
    mode: str = "rwc"  # as in SQLite's URIs: read, write, create


class ServerAddress(NamedTuple):
    text: str
    name: str  # for messages
    keywords: dict[str, str]  # libpq's


def address_of(location: str) -> FileAddress | ServerAddress:
    if _KEYWORDS.match(location):
        return _from_keywords(location)
    if not (found := _SCHEME.match(location)):
        return FileAddress(location)
    kind, url = found[1].lower().partition("+")[0], location.strip()
    if kind in ("postgresql", "postgres"):
        return _from_postgres_url(url)
    if kind == "sqlite":
        return _from_sqlite_url(url)
    if kind == "file":
        return _from_file_uri(url)
    raise GofError(f"An address that starts with {found[1]}: is not supported. Give a path or a postgresql:// URL.")


def _from_sqlite_url(url: str) -> FileAddress:
    if not (found := re.fullmatch(r"[\w+]+://(?:/(.*))?", url)):
        raise GofError("The SQLite URL cannot be read. Give the file's path, or sqlite:///PATH with three slashes.")
    rest = found[1] or ""
    return _from_file_uri(rest) if rest.startswith("file:") else FileAddress(unquote(rest.partition("?")[0]))


def _from_file_uri(uri: str) -> FileAddress:
    parts = urlsplit(uri)
    if parts.scheme != "file" or parts.netloc not in ("", "localhost"):
        raise GofError("The file's URI cannot be read. Write it as file:NAME or file:///FOLDER/NAME, or give the path.")
    options = dict(parse_qsl(parts.query))
    if unsafe := sorted(options.keys() & {"immutable", "nolock", "vfs"}):
        raise GofError(f"gof relies on SQLite's own locks. Leave {listing(unsafe)} out of the URI; mode=ro only reads.")
    mode = options.get("mode", "rwc")
    if mode not in ("ro", "rw", "rwc", "memory"):
        raise GofError(f"The URI's mode is {mode!r}. Give ro, rw or rwc.")
    return FileAddress(":memory:" if mode == "memory" else unquote(parts.path), mode)


def _from_keywords(text: str) -> ServerAddress:
    keywords = _read_by_libpq(text)
    name = without_passwords(" ".join(f"{key}={value}" for key, value in keywords.items() if not _SECRET.search(key)))
    if os.path.isfile(text):
        raise GofError(f"{name} is a server's address, and also a file here. Rename the file, or start with ./ for it.")
    return ServerAddress(text, name, keywords)


def _from_postgres_url(url: str) -> ServerAddress:
    if not (found := _URL.fullmatch(url)):
        raise GofError(_UNREADABLE)
    if "@" in url[found.start("hosts") :].partition("=")[0]:
        raise GofError("The database URL has more than one @. Write an @ in a password as %40.")
    query = parse_qsl(found["query"] or "")
    # SQLAlchemy's spelling of many hosts: ?host=a:5432&host=b:5433
    listed = [value for key, value in query if key == "host"]
    in_query = len(listed) > 1 or any(re.fullmatch(r"[^:]+:\d+", host) for host in listed)
    hosts = quote(",".join(listed), safe=":,[]") if in_query else found["hosts"]
    keywords = _read_by_libpq(f"postgresql://{hosts}")
    keywords |= {key: unquote(found[key]) for key in ("user", "password", "dbname") if found[key]}
    keywords |= {key: value for key, value in query if not (in_query and key == "host")}

    user = "" if found["user"] is None else f"{found['user']}{':***' if found['password'] else ''}@"
    shown = "&".join(f"{key}={value}" for key, value in query if not _SECRET.search(key))
    name = f"postgresql://{user}{found['hosts']}/{found['dbname'] or ''}{f'?{shown}' if shown else ''}"
    return ServerAddress(url, name, _read_by_libpq("", **keywords))


def _read_by_libpq(text: str, /, **more: str) -> dict[str, str]:
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict, make_conninfo

    try:
        keywords = {key: str(value) for key, value in conninfo_to_dict(make_conninfo(text, **more)).items()}
    except (ProgrammingError, UnicodeError, TypeError):
        raise GofError(_UNREADABLE) from None  # libpq's own words may quote a part of the password
    if not re.fullmatch(r"[\d,]*", keywords.get("port", "")):
        raise GofError(_UNREADABLE)
    return keywords
