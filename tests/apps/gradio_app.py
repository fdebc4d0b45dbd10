"""A Gradio chat with no model: it streams the prompt and some fixed Markdown over two seconds."""

import time
from collections.abc import Iterator

import gradio

PIECES = 20
MARKDOWN = """```python
def add(a, b):
    return a + b
```

| name | value |
|---|---|
| alpha | 1 |
| beta | 2 |

END-OF-REPLY"""


def reply(prompt: str, _history: list) -> Iterator[str]:
    text = f"You said: {prompt}\n\n{MARKDOWN}"
    for piece in range(1, PIECES + 1):
        time.sleep(0.1)
        yield text[: len(text) * piece // PIECES]


gradio.ChatInterface(reply, analytics_enabled=False).launch(server_name="127.0.0.1", ssr_mode=False)
