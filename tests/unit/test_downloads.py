"""What an error may say of a URL."""

import pytest

from xrepro.controller.downloads import redacted

INDEXES = 'https://h.example/Xk29fjA0qLm3/acme/python/simple/ registry = "sparse+https://h.example/go" http://i.example/t/a%2Bb/'


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("404 for https://me:word@h.example/a.whl", "404 for https://h.example/a.whl"),
        ("https://h.example/Xk29fjA0qLm3/acme/files/a.whl", "https://h.example/.../.../files/a.whl"),
        ("retries exceeded with url: /Xk29fjA0qLm3/acme/", "retries exceeded with url: /.../.../"),
        ("reading http://i.example/t/a+b/json/@v/list: 404", "reading http://i.example/.../.../json/@v/list: 404"),
        ("no index (i.example/t/a%2bb).", "no index (i.example/.../...)."),
        ("403 for https://files.example/a+b/a.whl?key=word", "403 for https://files.example/.../a.whl?..."),
        ("example.com/json/go: reading /src/go.mod", "example.com/json/go: reading /src/go.mod"),
    ],
)
def test_secrets_are_hidden_and_the_package_is_not(text, shown):
    assert redacted(text, INDEXES) == shown
