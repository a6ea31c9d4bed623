"""What is left out as a secret, what stays in, and what is masked on its way off the machine."""

import base64
import json
import random
import re
import textwrap
from pathlib import Path
from urllib.parse import quote

import pytest

from vera.secrets import keys
from vera.secrets.keys import key_in
from vera.secrets.names import secret_by_name
from vera.secrets.tokens import masked
from vera.secrets.urls import without_logins

DRAW = random.Random(25)
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
MATERIAL = base64.b64encode(DRAW.randbytes(600)).decode()
LINES = [BEGIN, *textwrap.wrap(MATERIAL, 64), END]
PEM = "\n".join(LINES) + "\n"
HEADERLESS = base64.b64encode(bytes.fromhex("308204bd020100300d06092a") + DRAW.randbytes(300)).decode()


def noise(length, letters="abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"):
    return "".join(DRAW.choices(letters, k=length))


KEYS = {
    "plain": PEM,
    "joined literals": "KEY = (\n" + "".join(f'    "{line}\\n"\n' for line in LINES) + ")\n",
    "added literals": " +\n".join(f'"{line}\\n"' for line in LINES),
    "short literals": " .\n".join(f"'{line}'" for line in [BEGIN, *textwrap.wrap(MATERIAL, 24)]),
    "appended": "".join(f'keyBuilder.append("{line}").append(NEWLINE);\n' for line in LINES),
    "a list": json.dumps(LINES, indent=2),
    "JSON": json.dumps({"key": PEM.replace("\n", "\r\n")}).replace("/", "\\/").replace("+", "\\u002B"),
    "JSON in JSON": json.dumps(json.dumps(PEM)),
    "one line": "".join(LINES),
    "spaces": " ".join(LINES),
    "commented out": "".join(f"    // {line}\n" for line in LINES),
    "in a batch file": "".join(f"REM {line}\n" for line in LINES),
    "XML": PEM.replace("\n", "&#xA;"),
    "URL": quote(PEM, safe=""),
    "encrypted": PEM.replace("\n", f"\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{noise(32, '0123ABCD')}\n\n", 1),
    "PGP": PEM.replace("RSA", "PGP").replace("KEY-", "KEY BLOCK-").replace("\n", "\nVersion: GnuPG v2\n\n", 1),
    "no header": f'KEY = "{HEADERLESS}"',
    "encoded again": f"client-key-data: {base64.b64encode(PEM.encode()).decode()}",
    **{f"in encoded JSON {n}": base64.b64encode(json.dumps({"k" * n: PEM}).encode()).decode() for n in range(3)},
    "a split header": PEM.replace(" KEY-", ' " + "KEY" + "-', 1),
    "PuTTY": "Private-Lines: 13\n" + "\n".join(LINES[1:-1]),
    "web key": json.dumps({"kty": "EC", "x": noise(43), "d": f"{noise(20)}-{noise(22)}"}),
    "age": "AGE-SECRET-" + "KEY-1" + noise(58, "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L"),
}
ONLY_NAMED = [
    f'if text.startswith("{BEGIN}"):\n    return load_a_private_key_from_its_pem_encoded_text(text, password)\n',
    f'pem = "{BEGIN}\\n" + base64EncodedPrivateKeyMaterialWithoutAnyHeaders + "\\n{END}"',
    f"A key starts with {BEGIN} and then it goes on for many more lines, as is usual",
    f"{BEGIN}\nMIIEpAIBAAKCAQEA...\n{END}",
    f"{BEGIN}\n{'X' * 64}\n{END}",
    f'HEADER = "{BEGIN}"\nDIGEST = "{noise(64, "0123456789abcdef")}"\n',
    PEM.replace("RSA PRIVATE", "PUBLIC"),
    Path(keys.__file__).read_text(),
    json.dumps({"kty": "EC", "x": noise(43), "kid": noise(43)}),
]
SECRET_PATHS = [
    ".aws/credentials",
    "credentials.json",
    "config/secrets.yml",
    ".streamlit/secrets.toml",
    "terraform.tfvars",
    "prod.auto.tfvars.json",
    "terraform.tfstate.backup",
    ".kube/config",
    ".docker/config.json",
    ".env~",
    ".envrc.local",
    ".dev.vars",
    "home/vera/keys.toml",
    ".ENV.Local",
    ".env.bak",
    "#.env#",
    ".npmrc.old",
    "Secrets.prod.YAML",
    "gcp-credentials.json",
    ".cargo/credentials.toml",
    ".config/gh/hosts.yml",
    "deploy/id_ed25519",
    ".ssh/deploy",
    "kubeconfig",
    ".vault-token",
    "secrets/db_password.txt",
    ".env.local.php",
    "client_secret_12.json",
]
ORDINARY_PATHS = [
    "secrets.py",
    "src/credentials.ts",
    "docs/secrets.md",
    "credentials/store.go",
    "secrets/__init__.py",
    ".env.example",
    ".env.local.sample",
    "secrets.example.yml",
    "terraform.tfvars.example",
    ".github/workflows/secrets.yml",
    "chart/templates/secret.yaml",
    "config.json",
    "locales/en/credentials.json",
    "environment.yml",
    "env.py",
    ".env.d.ts",
    "id_rsa.pub",
    "bin/credentials",
    "kubeconfig.go",
    "keys.json",
    "credentials.schema.json",
    ".aws/task-definition.json",
    "secret_scanner.yml",
    "secrets.tf",
    ".envoy.yaml",
    "secrets/Makefile",
]
TOKENS = {
    "ghp_": noise(36),
    "github_pat_": f"{noise(22)}_{noise(59)}",
    "glpat-": noise(20),
    "AKIA": noise(16, "ABCDEFGH234567"),
    "AIza": noise(35),
    "sk-ant-": f"api03-{noise(40)}_{noise(50)}",
    "sk-proj-": noise(120),
    "sk-": noise(48),
    "sk_live_": noise(24),
    "xoxb-": f"1234567890-1234567890-{noise(24)}",
    "hf_": noise(34),
    "npm_": noise(36),
    "SG.": f"{noise(22)}.{noise(43)}",
    "aws_secret_access_key = ": noise(40),
}


@pytest.mark.parametrize("spelling", KEYS)
def test_a_key_is_found_and_masked_in_any_spelling(spelling):
    text = KEYS[spelling]
    assert key_in(text.encode())
    assert not any(MATERIAL[at : at + 24] in masked(text) for at in range(0, len(MATERIAL) - 48, 8))
    assert not key_in(masked(text).encode()) and len(masked(text)) == len(text)


def test_the_shortest_key_is_found_at_any_width():
    ed25519 = base64.b64encode(bytes.fromhex("302e020100300506032b657004220420") + random.Random(1).randbytes(32))
    wrapped = {width: "\n".join([BEGIN, *textwrap.wrap(ed25519.decode(), width), END]) for width in range(20, 77)}
    assert [width for width, text in wrapped.items() if not key_in(text.encode())] == []


@pytest.mark.parametrize("text", ONLY_NAMED, ids=range(len(ONLY_NAMED)))
def test_code_that_only_names_a_header_holds_no_key(text):
    assert (key_in(text.encode()), masked(text)) == ("", text)


def test_credential_files_are_known_by_their_paths_and_source_is_not():
    assert [path for path in SECRET_PATHS if not secret_by_name(path)] == []
    assert [path for path in ORDINARY_PATHS if secret_by_name(path)] == []


def test_secrets_stay_out_of_answers_and_the_rule_is_named(project):
    for path in (*SECRET_PATHS, *ORDINARY_PATHS):
        project.write(path, "needle = 1\n")
    project.write("wide.py", f"needle = {KEYS['JSON']}\n".encode("utf-16"))
    assert {path for path, _ in project.places("grep", "needle", "-n", 99)} == set(ORDINARY_PATHS)
    assert project.places("grep", "needle", "--repo", ".kube") == []
    for path, rule in {".kube/config": "container login", "wide.py": "PEM private key"}.items():
        found = project.json("explain-path", path)
        assert (found["reason"], found["pattern"], rule in found["details"]) == ("secret", rule, True)


def test_tokens_and_passwords_are_masked_and_code_is_not():
    for prefix, secret in TOKENS.items():
        assert masked(f'é = "a\\n{prefix}{secret}"') == f'é = "a\\n{prefix}{"*" * len(secret)}"'
    for url in (
        "postgres://ada:%s@db/x",
        "redis://:%s@db",
        "https://%s@host/a",
        "jdbc:mysql://db/x?user=a&password=%s",
    ):
        for password in ("aVeryLongPasswordIndeed1", *(["p@ss!", "a%2Fb"] if ":%s" in url else [])):
            assert masked(url % password) == url % ("*" * len(password))
    for code in (
        'f"postgres://{user}:{password}@{host}"',
        "amqp://$USER:${PASS}@mq and mysql://%s:%s@%s",
        "https://host:8080/a@b, ssh://git@host:22/a",
        "task-queue-with-a-rather-long-name hf_hub_download npm_config_registry",
    ):
        assert masked(code) == code


def test_no_endpoint_gets_a_token_even_where_a_text_is_cut(project, service):
    token = "ghp_" + TOKENS["ghp_"]
    project.write("a.py", f'def connect():\n    return open_db("mysql://ada:hunter22@db", "{token}")\n')
    project.write("b.py", f'def connect_again():\n    return "{"x " * 970}{token}"\n')  # across a reranker's limit
    project.write("notes.md", "# Connect to mysql://ada:hunter22@db\n")
    project.env |= service.environ("embedding", "reranker", "jev", "completion") | {"VERA_MODEL": ""}
    project.text("index")
    assert token in project.text("search", f"connect with {token}", "--deep")
    project.text("search", f"connect with {token}", "--max-lines", 20)
    sent = json.dumps([request.body for request in service.requests])
    assert len({request.path for request in service.requests}) == 4 and "open_db" in sent
    assert token[:8] not in sent and "hunter" not in sent


@pytest.mark.parametrize(
    "url",
    ["https://me:%s@127.0.0.1/a", "https:/%s@127.0.0.1/a", "https//me:a/%s@127.0.0.1/a", "me:%s@code.example/a/b"],
)
def test_a_login_in_a_url_is_never_repeated(shop, url):
    url %= "hunter22"
    misplaced = [("serve", "--repo"), ("mcp", "--repo"), ("doctor", "--repo"), ("overview",), ("explain-path",), ()]
    misplaced += [("impact",), ("references",), ("grep", "a", "--path"), ("grep", "a", "--since"), ("index", ".")]
    for command in misplaced + ([] if "://" in url else [("stats",), ("index",), ("search", "a", "--repo")]):
        done = shop.run(*command, url)
        assert done.returncode and not re.search("hunter|Traceback", done.stdout + done.stderr), command


def test_names_with_an_at_sign_are_no_logins():
    names = "dep:node:@acme/kit@2.1.0 dep:syn@1.0.0 git@host:a/b ssh://git@host/a node_modules/@types/a HEAD@{1}"
    names += " a.rb:@name https://host:8443/a#pkg@1 file:///a/b@c C:/a@b/c logo@2x.png catalog:a@b"
    assert without_logins(names) == names
