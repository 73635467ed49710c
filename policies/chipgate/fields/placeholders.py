"""Text that stands for a value supplied later."""

from chipgate.values.patterns import regex
from chipgate.values.remembered import remembered

# ${VAR}, $VAR, $(VAR), {{ x }}, {% x %}, %{ x }, <X>, <%= x %>, << x >>, __X__, @X@, %X%, ((x)) and [[ x ]]
_MARKED = regex(
    r"\$[{(A-Za-z_]|\{\{|\{%|%\{|<%|<< ?[\w.]{1,80} ?>>|<[A-Za-z_][^<>\n]{0,80}>|__[A-Za-z]\w{0,80}__"
    r"|@[A-Z_]{2,80}@|%[A-Z_]{2,80}%|^\(\(|\[\[ ?\.?[A-Za-z]"
)
DOUBLE_BRACKETS = r"\[\[\ ?\.?[A-Za-z][^\[\],\n]{0,80}+\]\]"
# Whole values: NODE_COUNT, TOPOLOGY1, [X], $1, %(x)s, @x@, x_placeholder, ... and ???, and any that holds {args.x}
_STAND_IN = regex(
    r"[A-Z][A-Z_-]+|[A-Z][A-Z0-9]*_[A-Z0-9_]+|[A-Z]{6,}\d|\[[A-Z_-]+\]|\$\d|%\(\w+\)[sd]|@\w+@|\.\.\.|\?+"
    r"|\S*\{[\w.]+\}\S*|\w+_placeholder|placeholder_\w+"
)
_LONGEST_NAME = 256


@remembered
def has_placeholder(text: str) -> bool:
    return _MARKED.search(text) is not None


@remembered
def is_stand_in(text: str) -> bool:
    """Also counts `NODE_COUNT` and the like, so it suits only fields whose real values are never in capitals."""
    return has_placeholder(text) or (len(text) <= _LONGEST_NAME and _STAND_IN.fullmatch(text) is not None)
