"""An index's size and health as text."""

from typing import Any

from vera.render.text import label

MAX_NAMED_FILES = 5


def render_stats(stats: dict[str, Any]) -> str:
    health = stats["index_health"]
    size = f"{stats['index_size_bytes'] / 1e6:.1f} MB in {label(stats['index_path'])}"
    freshness = "matches the working tree" if health["fresh"] else f"{health['pending_files']:,} files behind"
    freshness = f"as of commit {stats['commit'][:10]}" if "commit" in stats else freshness
    vectors = f"{health['embedded_chunks']:,} of {stats['chunk_count']:,} chunks embedded"
    lines = [
        f"Index: {stats['file_count']:,} files, {stats['chunk_count']:,} chunks, {size}",
        f"Freshness: {freshness}; last changed {health['last_change']}",
        f"Model: {stats['model']}, {vectors}" if stats["model"] else "Model: none (keywords only)",
    ]
    if options := [name if value is True else f"{name} {value}" for name, value in stats["options"].items() if value]:
        lines.append(f"Options: {label(', '.join(options))}")
    if skipped := [f"{reason} {count:,}" for reason, count in sorted(health["skipped"].items())]:
        lines.append(f"Skipped: {', '.join(skipped)}")
    for title, count, paths in (
        ("Parsed around syntax errors", health["parse_errors"], health["parse_error_files"]),
        ("Fallback to lines, no symbols", health["fallbacks"], health["fallback_files"]),
    ):
        if count:
            more = ", …" if count > MAX_NAMED_FILES else ""
            lines.append(f"{title}: {count:,} ({label(', '.join(paths[:MAX_NAMED_FILES]))}{more})")
    lines += ["", f"{'language':<12}{'files':>8}{'lines':>12}{'chunks':>10}{'parse errors':>14}{'fallbacks':>11}"]
    lines += [
        "{language:<12}{files:>8,}{lines:>12,}{chunks:>10,}{parse_errors:>14,}{fallbacks:>11,}".format(**row)
        for row in stats["languages"]
    ]
    return "\n".join(lines)
