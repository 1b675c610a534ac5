"""This fails if Inspect's providers keep their client elsewhere."""

import pytest
from inspect_ai.model import get_model

from inspect_widesearch._inspect.model_address import address_of


@pytest.mark.parametrize("model", ["openai/gpt-4o", "anthropic/claude-sonnet-4-5"])
def test_an_address_from_the_environment_is_found(model, monkeypatch):
    monkeypatch.setenv(f"{model.partition('/')[0].upper()}_BASE_URL", "http://127.0.0.1:9/v1/")
    assert str(address_of(get_model(model, api_key="unused"))) == "http://127.0.0.1:9/v1/"
