"""The files in which common tools keep credentials, by their paths."""

import re
from functools import cache

_DATA = r"(?:json|ya?ml|toml|ini|cfg|conf|properties|txt|csv)"
_STAGE = r"(?:[._-](?:local|dev|development|test|staging|prod|production))?"
# Each is matched against the end of a path in lower case, from the start of a name.
_RULES = {
    "environment file": r"\.(?:env|envrc|dev\.vars)(?:[._-][^/]*)?|[^/]*\.env(?:\.local)?|\.renviron",
    "key file": r"id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|[^/]*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab)",
    "key folder": r"\.(?:ssh|gnupg|password-store)(?:/.*)?",
    "cloud login": r"\.aws(?:/(?!.*task-?def).*)?|\.azure/(?:accesstokens|msal_token_cache|service_principal)\w*\.\w+"
    r"|gcloud/(?:legacy_credentials/.*|\w+\.db)|\.boto|\.s3cfg|rclone\.conf|\.oci/config|doctl/config\.yaml"
    r"|\.databrickscfg|\.dbt/profiles\.yml|local\.settings\.json|[^/]*\.publishsettings",
    "container login": r"\.kube/config[^/]*|(?:[^/]*[._-])?kubeconfig(?:\.(?:ya?ml|json))?|\.docker/config\.json"
    r"|\.dockercfg|\.dockerconfigjson|containers/auth\.json",
    "Terraform state or variables": r"[^/]*\.(?:tfstate|tfvars)(?:\.[^/]*)?|\.?terraform\.?rc|credentials\.tfrc\.json",
    "package registry login": r"\.npmrc|\.pypirc|\.?composer/auth\.json|pypoetry/auth\.toml|\.m2/settings[^/]*\.xml"
    r"|\.gradle/gradle\.properties|(?:key|keystore|signing)\.properties",
    "password file": r"[._]netrc|\.authinfo|\.pgpass|pgpass\.conf|\.pg_service\.conf|\.my(?:login)?\.cnf|\.msmtprc"
    r"|\.?htpasswd|\.htdigest|\.?vault[._-](?:token|pass|password)(?:\.txt)?|\.git-credentials",
    "tool's login": r"keys\.toml|gh/hosts\.yml|\.codex/auth\.json|huggingface/(?:stored_)?tokens?|kaggle\.json"
    r"|\.sentryclirc|client_secret[^/]*\.json",
    "shell history": r"\.(?:bash|zsh|psql|mysql|python|node_repl)_history",
}
# These go by a word, which a workflow, a template, a translation or a script may be named after too.
_WORD_RULES = {
    "credentials file": rf"\.?(?:secrets?|credentials?|creds){_STAGE}(?:\.(?:{_DATA}|xml|plist))?"
    rf"|[^/]*[._-](?<!external-)(?<!sealed-)(?:secrets?|credentials?|creds){_STAGE}\.{_DATA}"
    r"|\.?secrets/[^/.]*(?:password|token|key|secret)[^/.]*(?:\.txt)?",
}
_FOLDERS_OF_OTHER_USES = re.compile(r"(?:^|/)(?:workflows|templates|schemas?|locales?|i18n|lang|translations|s?bin)/")
_TEMPLATE = re.compile(r"(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults|schema)(?:$|[._-])")
_ADDED_TO_A_COPY = re.compile(r"(?:[~#]|[._-](?:bak|backup|old|orig|save|swp|tmp|\d+)| copy| \(\d+\))+$")
_NEVER_BY_NAME = frozenset(
    "c cc cpp cs dart ex go h hpp html java js jsx kt md mdx php py rb rs rst scala sh swift tf ts tsx vue".split()  # noqa: SIM905
)


def secret_by_name(path: str, root: str = "") -> str:
    """The rule that rules a file out, if any. `root` names the folder where the path starts, which may be `.aws`."""
    name = path[path.rfind("/") + 1 :].lower()
    is_script_of_values = name.startswith(".env") and not name.endswith((".md", ".d.ts"))  # as `.env.local.php` is
    if name[name.rfind(".") + 1 :] in _NEVER_BY_NAME and "." in name and not is_script_of_values:
        return ""
    folders = f"{root}/{path[: path.rfind('/') + 1]}".lower()
    found = _pattern().search(f"/{folders}{_ADDED_TO_A_COPY.sub('', name).lstrip('#')}")
    if found is None or _TEMPLATE.search(name):
        return ""
    rule = [*_RULES, *_WORD_RULES][(found.lastindex or 0) - 1]
    return "" if rule in _WORD_RULES and _FOLDERS_OF_OTHER_USES.search(folders.partition("/")[2]) else rule


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile(rf"/(?:({')|('.join([*_RULES.values(), *_WORD_RULES.values()])}))\Z", re.DOTALL)
