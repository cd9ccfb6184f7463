def page_count(items: int, per_page: int) -> int:
    """How many pages the items fill.

    pre: items >= 0 and per_page > 0
    post: (__return__ - 1) * per_page < items <= __return__ * per_page
    """
    return (items + per_page - 1) // per_page
