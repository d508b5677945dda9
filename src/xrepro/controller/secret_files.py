"""Which files look like credentials, and where the settings of tools hold passwords."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

_DATA = ("toml", "json", "yml", "yaml", "xml", "ini", "csv", "txt", "db", "properties", "tfrc.json")
_SECRET_FILES_AND_FOLDERS = (
    *(".env", ".env.*", "*.env", ".envrc", ".secrets", ".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker"),
    *(".password-store", ".terraform.d"),
)
_SECRET_FILES = (
    *("[._]netrc", ".netrc.*", ".authinfo*", ".git-credentials", ".gitcookies", ".htpasswd", ".pgpass", ".my.cnf"),
    *(".npmrc", ".pypirc", ".dockercfg", ".s3cfg", ".boto", ".terraformrc", "kubeconfig", "rclone.conf"),
    *(".vault-token", ".vault[-_]pass*", "auth.toml", "auth.json", "auth.conf", "keyring_pass.cfg", "master.key"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk"),
    *("*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.keytab", "*.kdbx", "*.tfstate", "*.tfstate.backup"),
    *("credentials", ".credentials", "client_secret*.json"),
    *(f"{stem}.{suffix}" for stem in ("credentials", "*[._-]credentials", "secrets") for suffix in _DATA),
)
_BACKUP = re.compile(r"(~|\.(bak|old|orig|save))$")
# A build needs these, so they lose only their passwords. Other files may have such text as a test's data.
_SETTINGS = (
    *("*/.cargo/config", "*/.cargo/config.toml", "*/cargo.toml", "*/go.env", "*/go/env", "*/.gitmodules"),
    *("*/pip.conf", "*/pip.ini", "*/uv.toml", "*/poetry.toml", "*/pdm.toml", "*/pyproject.toml", "*/pipfile"),
    *("*requirements*.txt", "*requirements*.in", "*constraints*.txt", "*/tox.ini", "*/setup.cfg", "*/.condarc"),
    *("*.lock", "*/pylock*.toml", "*/package-lock.json", "*/.yarnrc*", "*/.gitconfig", "*/.lfsconfig"),
    *("*/.curlrc", "*/.wgetrc", "*/.m2/settings.xml", "*/gradle.properties", "*/gh/hosts.yml", "*/.bundle/config"),
)
# A user with no password may be a token, but not for ssh. `${NAME}` is no password.
URL_PASSWORD = re.compile(rb"(?:(?<=http://)|(?<=https://))[^/\s\"'$@]+@|(?<=://)[^/\s\"':]*:[^/\s\"'$]+@")
_ASSIGNED = re.compile(
    rb"""(?im)((?:^|[{,])[ \t]*[\w."-]*?(?:token|password|secret-key)"?[ \t]*[=:][ \t]*|<password>)"""
    rb"""(?:(")[^"$\n]+"|(')[^'$\n]+'|[^\s"'$<{\[][^\s<]*(?=\r?$|<))"""
)
_SERVICE_TOKEN = (
    rb"\b(gh[opsu]_[A-Za-z0-9]{36}|github_pat_\w{82}|glpat-[\w-]{20}|pypi-AgE[\w-]{50}|npm_[A-Za-z0-9]{36})"
)
_KEY = rb"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----"
SECRET_TEXT = re.compile(rb"(?m)^" + _KEY + rb"\r?$|" + _SERVICE_TOKEN)
# In a patch, a string or a command, where the key has marks around its lines.
QUOTED_SECRET = re.compile(rb"(?s)" + _KEY + rb".{0,200}?[A-Za-z0-9+/]{40}|" + _SERVICE_TOKEN)


def is_secret_name(name: str, *, is_folder: bool = False) -> bool:
    """A folder called `credentials` is usually source."""
    return _matches(name, _SECRET_FILES_AND_FOLDERS) or (not is_folder and _matches(name, _SECRET_FILES))


def is_secret_path(path: str) -> bool:
    *folders, name = path.split("/")
    return is_secret_name(name) or any(is_secret_name(folder, is_folder=True) for folder in folders)


def is_settings_file(path: str) -> bool:
    return _matches(f"/{path}", _SETTINGS)


def without_passwords(path: str, content: bytes) -> bytes:
    """A manifest or a lock file keeps its values, since a dependency may be called `token`."""
    content = URL_PASSWORD.sub(b"", content)
    is_manifest = _matches(path, ("*cargo.toml", "*pyproject.toml", "*pipfile", "*lock*", "*.txt", "*.in"))
    return content if is_manifest else _ASSIGNED.sub(rb"\1\2\2\3\3", content)


def _matches(name: str, patterns: Iterable[str]) -> bool:
    name = _BACKUP.sub("", name.lower())
    return any(fnmatchcase(name, pattern) for pattern in patterns)
