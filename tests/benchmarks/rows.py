"""Rows of the benchmark's table."""


def row(measure, ours, theirs, ratio, target, met):
    return f"| {measure} | {ours} | {theirs} | {ratio} | {target} | {'yes' if met else 'no'} |"


def compared(measure, ours, theirs, unit, *, at_least=None, at_most=None, lower_is_better=False):
    """The ratio is ours to theirs, or with `lower_is_better` how many times faster we are."""
    ratio = theirs / ours if lower_is_better else ours / theirs
    target, met = (
        (f"at least {at_least}x", ratio >= at_least) if at_least else (f"at most {at_most}x", ratio <= at_most)
    )
    return row(measure, _amount(ours, unit), _amount(theirs, unit), f"{ratio:.2f}x", target, met)


def _amount(number, unit):
    return f"{number:,.0f} {unit}" if number >= 100 else f"{number:.3g} {unit}"
