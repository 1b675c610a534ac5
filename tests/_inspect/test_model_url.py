"""The URL that tells one server's judge from another's."""

import pytest
from inspect_ai.model import get_model

from inspect_widesearch._inspect.model_url import base_url_of


@pytest.mark.parametrize("model", ["openai/gpt-4o", "anthropic/claude-sonnet-4-5"])
def test_a_url_from_the_environment_is_found(model, monkeypatch):
    monkeypatch.setenv(f"{model.partition('/')[0].upper()}_BASE_URL", "http://127.0.0.1:9/v1/")
    assert str(base_url_of(get_model(model, api_key="unused"))) == "http://127.0.0.1:9/v1/"


def test_a_url_from_the_environment_is_found_if_inspect_keeps_the_client_elsewhere(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1/")
    model = get_model("openai/gpt-4o", api_key="unused")
    del model.api.client
    model.api.base_url = None
    assert base_url_of(model) == "http://127.0.0.1:9/v1/"
