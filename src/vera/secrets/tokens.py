"""Masks vendors' tokens, passwords in URLs and private keys in a text that is about to leave the machine."""

from functools import cache
from typing import Any

from vera.secrets.keys import keys_in

MASK = b"*"

# In RE2's syntax. The group is the secret, and the prefix before it stays, so that a reader knows what was there.
_TOKENS = {
    "AWS": r"(?:AKIA|ASIA|ABIA|ACCA)([0-9A-Z]{16})\b",
    "AWS secret": r"""(?i:(?:aws_?)?secret_?(?:access_?)?key)[\\"'\s]*(?:=>|:=|[=:])[\\"'\s]*([A-Za-z0-9+/]{40,})""",
    "AWS Bedrock": r"ABSK([A-Za-z0-9+/]{80,})",
    "Azure": r"(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{40,})",
    "Google": r"(?:AIza|GOCSPX-|ya29\.|1//0)([\w-]{28}[\w.-]*)",
    "DigitalOcean": r"do[opr]_v1_([0-9a-f]{64})",
    "GitHub": r"(?:gh[pousr]_|github_pat_)(\w{30,})",
    "GitLab": r"(?:gl(?:pat|dt|ft|soat|rt|cbt|imt|ptt|agent|oas)-|GR1348941)([\w-]{20}[\w.-]*)",
    "Atlassian": r"AT(?:ATT|CTT|BB)([\w=-]{28,})",
    "npm, Docker Hub, RubyGems, crates.io": r"(?:npm_|rubygems_|cio)([A-Za-z0-9]{32,})|dckr_[po]at_([\w-]{24,})",
    "PyPI": r"pypi-Ag([\w-]{50,})",
    "Artifactory": r"(?:AKCp|cmVmdGtu)([A-Za-z0-9]{50,})",
    "OpenAI, Anthropic, OpenRouter": r"sk-(?:proj|svcacct|admin|ant|or)-([\w-]{20,})|sk-([A-Za-z0-9]{20,})",
    "Other model services": r"(?:hf_|gsk_|xai-|pplx-|r8_|tvly-)([A-Za-z0-9]{30,})|(?:nvapi-|lsv2_|pcsk_)([\w-]{40,})",
    "Slack": r"(?:xox[a-z]|xapp)-(\d[\w-]{16,})|hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})",
    "Discord": r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{40,})|[MNO][\w-]{23,25}\.[\w-]{6}\.([\w-]{27,38})\b",
    "Telegram": r"(?:bot)?\d{8,10}:(AA[\w-]{33})",
    "Stripe": r"(?:[sr]k_(?:live|test)_|whsec_)([A-Za-z0-9]{16,})",
    "Shopify, Square": r"shp(?:at|ca|pa|ss)_([0-9a-fA-F]{32})|sq0(?:atp|csp)-([\w-]{22,})",
    "Twilio": r"SK([0-9a-f]{32})\b",
    "SendGrid, Mailgun, Mailchimp, Brevo": r"SG\.([\w-]{16,}\.[\w-]{16,})|key-([0-9a-f]{32})\b|([0-9a-f]{32})-us\d"
    r"|xkeysib-([\w-]{64,})",
    "Vault, Terraform Cloud, Doppler, Pulumi": r"(?:hv[sbr]\.|atlasv1\.|dp\.(?:pt|st|sa|ct)\.|pul-)([\w-]{24}[\w.-]*)",
    "Databricks, Supabase, PlanetScale": r"dapi([0-9a-f]{32})|(?:sbp_|sb_secret_|pscale_(?:tkn|pw|oauth)_)([\w-]{24,})",
    "Sentry, Grafana, New Relic": r"(?:sntry[su]_|glsa_|glc_|NRAK-)([\w+/=]{27,})",
    "Linear, Notion, Postman, Figma": r"(?:lin_api_|ntn_|PMAK-|figd_)([\w-]{36,})",
    "Netlify, Fly.io, Heroku, Tailscale": r"(?:nfp_|fo1_|fm2_|HRKU-|tskey-)([\w+/-]{32,})",
    "JSON web token": r"eyJ([\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,})",
}
# A password that is filled in, as in `${PASSWORD}`, `{password}` or `%s`, is code.
_URL_PASSWORD = (
    r""":(?:\\?/){2}[^\s/:"'`]*:((?:[^\s/"'`$<{%#]|%[0-9A-Fa-f]{2}|\$[^\s/"'`({A-Z])[^\s/"'`{]*)@[\w$\[{]"""
    r"""|https?:(?:\\?/){2}([\w-]{20,})(?::[\w-]*)?@"""
    r"""|://[^\s"'`]*[?&;](?i:password|pwd)=([^\s"'`&;$<{%#][^\s"'`&;]*)"""
)


def masked(text: str) -> str:
    return masked_source(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")


def masked_source(source: bytes) -> bytes:
    """Every line keeps its length in bytes."""
    spans = [span for _, material in keys_in(source) for span in material]
    for pattern in _patterns():
        spans += (found.span(found.lastindex) for found in pattern.finditer(source))
    if not spans:
        return source
    text = bytearray(source)
    for start, end in spans:
        text[start:end] = MASK * (end - start)
    return bytes(text)


@cache
def _patterns() -> list[Any]:
    import re2

    word_start = r"(?:\b|_|\\[nrt]|%[0-9A-Fa-f]{2})"
    return [re2.compile(each.encode()) for each in (f"{word_start}(?:{'|'.join(_TOKENS.values())})", _URL_PASSWORD)]
