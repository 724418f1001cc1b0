import base64

import pytest

from agentscope_site.site_key import VARIABLE, SiteKeyError, key_bytes, key_from_environment, new_key


def test_a_key_is_the_same_with_padding_and_a_line_end(monkeypatch):
    key = new_key()
    monkeypatch.setenv(VARIABLE, base64.urlsafe_b64encode(key_bytes(key)).decode() + "\n")
    assert key_from_environment() == key
    assert len(key_bytes(key)) == 32


@pytest.mark.parametrize(("value", "cause"), [("", "is not set"), ("fig and lime", "43 characters")])
def test_a_missing_or_malformed_key_gets_its_cause(monkeypatch, value, cause):
    monkeypatch.setenv(VARIABLE, value)
    with pytest.raises(SiteKeyError, match=cause) as refusal:
        key_from_environment()
    assert "fig" not in str(refusal.value)
