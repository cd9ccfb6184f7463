def discounted(cents: int, percent: int) -> int:
    """The price after a discount, which is rounded down to a whole cent."""
    return cents + cents * percent // 100
