"""Whether a model fits its target."""

from sayso.runtime.model import ModelInfo

from .config import Budget

COLUMNS_A_WORD = 14  # a longer command counts as more than one word


def excess(budget: Budget, info: ModelInfo, template_columns: int) -> str | None:
    """What the model needs too much of, if anything."""
    words = max(info.word_count, template_columns / COLUMNS_A_WORD)
    limits = (
        (
            "instructions a second",
            info.instructions_per_second,
            budget.instructions,
            budget.instructions_per_word,
        ),
        ("bytes of RAM", info.workspace_bytes, budget.ram, 0),
        ("bytes of flash", info.size, budget.flash, budget.flash_per_word),
    )
    for unit, needed, fixed, per_word in limits:
        if fixed is not None and needed > (allowed := round(fixed + per_word * words)):
            return f"it needs {needed:,} {unit}, and the budget is {allowed:,}"
    return None
