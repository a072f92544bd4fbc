"""The names that Azure and edge-tts give their voices."""

import re

# zh-CN-XiaoxiaoNeural, or Microsoft Server Speech Text to Speech Voice (zh-CN, XiaoxiaoNeural)
_NAME = re.compile(r"(?i)(?:Microsoft Server Speech .*\()?[a-z]{2,3}-[a-z]{2,4}[-,].*Neural.*")
_CHINESE = re.compile(r"(?i)[-, ](?:(?P<male>yun|wanlung)|xiao|hsiao|hiu)")


def is_azure_voice(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def is_male(name: str) -> bool | None:
    """None unless it is one of the Chinese voices, whose names tell."""
    return bool(found["male"]) if (found := _CHINESE.search(name)) else None
