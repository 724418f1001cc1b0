def without_also(message: str) -> str:
    return message
