"""Cut a file into symbol-sized chunks that cover it without overlap."""

from itertools import groupby

from vera.records import CALLABLE_KINDS, VALUE_KINDS, Chunk, Symbol

MAX_LINES = 60
MAX_BYTES = 4000
WHOLE_TYPE_LINES = 20
SMALL_LINES = 4
MIN_WORD_BYTES = 12


def cut_chunks(lines: list[bytes], symbols: list[Symbol]) -> list[Chunk]:
    """`symbols` are in source order, outer ones first. Fields have no say."""
    indexes = [index for index, symbol in enumerate(symbols) if symbol.kind != "field"]
    cutting = [symbols[index] for index in indexes]
    regions = [Chunk(start, end, symbol) for start, end, symbol in _regions(len(lines), cutting)]
    pieces = (piece for region in _merged(regions, lines, cutting) for piece in _split(region, lines))
    return [Chunk(start, end, indexes[symbol] if symbol >= 0 else -1) for start, end, symbol in pieces]


def _regions(line_count: int, symbols: list[Symbol]) -> list[tuple[int, int, int]]:
    """Runs of lines that belong to one symbol."""
    owners = [-1] * line_count
    kept_whole_until = 0
    for index, symbol in enumerate(symbols):
        start, end = max(symbol.start, kept_whole_until + 1), min(symbol.end, line_count)
        if start > end:
            continue
        owners[start - 1 : end] = [index] * (end - start + 1)
        if _is_kept_whole(symbols, index):
            kept_whole_until = end
    regions = []
    start = 1
    for owner, run in groupby(owners):
        end = start + len(list(run)) - 1
        regions.append((start, end, owner))
        start = end + 1
    return regions


def _is_kept_whole(symbols: list[Symbol], index: int) -> bool:
    """A short function keeps what is nested in it. So does a short type, unless a method there has a body."""
    symbol = symbols[index]
    if symbol.kind in CALLABLE_KINDS:
        return symbol.end - symbol.start < MAX_LINES
    members = (each for each in symbols[index + 1 : index + WHOLE_TYPE_LINES] if each.start <= symbol.end)
    return symbol.end - symbol.start < WHOLE_TYPE_LINES and not any(
        each.kind in CALLABLE_KINDS and each.end > each.signature_end for each in members
    )


def _merged(regions: list[Chunk], lines: list[bytes], symbols: list[Symbol]) -> list[Chunk]:
    """Join what is too slight to stand alone: closing braces, runs of constants, clauses of one function."""

    def is_slight(region: Chunk) -> bool:
        if region.symbol < 0 or not region.start <= symbols[region.symbol].line <= region.end:
            return True
        symbol = symbols[region.symbol]
        return symbol.kind in VALUE_KINDS and symbol.end - symbol.start < SMALL_LINES

    merged: list[Chunk] = []
    for region in regions:
        if not merged:
            merged.append(region)
            continue
        last = merged[-1]
        is_filler = (region.symbol < 0 or not region.start <= symbols[region.symbol].line <= region.end) and sum(
            len(line.strip()) for line in lines[region.start - 1 : region.end]
        ) < MIN_WORD_BYTES
        fits = region.end - last.start < MAX_LINES
        has_symbols = last.symbol >= 0 and region.symbol >= 0
        is_clause = has_symbols and symbols[last.symbol][:3] == symbols[region.symbol][:3]
        is_member = has_symbols and symbols[region.symbol].end <= symbols[last.symbol].end
        if is_filler or (fits and (is_clause or (is_member and is_slight(region)))):
            merged[-1] = last._replace(end=region.end)
        elif fits and is_slight(last) and is_slight(region):
            merged[-1] = Chunk(last.start, region.end, last.symbol if last.symbol >= 0 else region.symbol)
        else:
            merged.append(region)
    return merged


def _split(region: Chunk, lines: list[bytes]) -> list[Chunk]:
    """Halve a long region, near its middle, where a paragraph starts at the shallowest indent."""
    start, end, symbol = region
    count = end - start + 1
    if count == 1 or (count <= MAX_LINES + SMALL_LINES and sum(map(len, lines[start - 1 : end])) <= MAX_BYTES):
        return [region]
    middle, reach = start + count // 2, min(count // 4, MAX_LINES // 3)

    def awkwardness(number: int) -> tuple[bool, bool, int, int]:
        line = lines[number - 1]
        return not line.strip(), bool(lines[number - 2].strip()), len(line) - len(line.lstrip()), abs(number - middle)

    cut = min(range(middle - reach, middle + reach + 1), key=awkwardness)
    return _split(Chunk(start, cut - 1, symbol), lines) + _split(Chunk(cut, end, symbol), lines)
