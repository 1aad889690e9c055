"""Sends load to a server, and records what it really got."""

import http.client
import json
import random
import string
import threading
import time
import urllib.error
import urllib.request
from collections import Counter
from dataclasses import dataclass

from processes import DIRECT, wait_until

MOST_USERS = 16


@dataclass
class Answer:
    """Times are seconds since the epoch. The status is 0 if the connection broke, and 500 for an error in a stream."""

    sent: float
    prompt_tokens: int
    first_token: float | None = None
    ended: float | None = None
    tokens: int = 0
    status: int = 0


class Client:
    """Each of its users sends a request, reads the streamed answer, and at once sends the next."""

    def __init__(self, port: int) -> None:
        self.url = f"http://127.0.0.1:{port}/v1/completions"
        self.users = 0
        self.prompt_tokens = 64
        self.answers: list[Answer] = []
        self.tokens_by_second: Counter[int] = Counter()
        self.lock = threading.Lock()
        for user in range(MOST_USERS):
            threading.Thread(target=self.act_as, args=(user,), daemon=True).start()

    def act_as(self, user: int) -> None:
        dice = random.Random(user)
        while True:
            if user >= self.users:
                time.sleep(0.1)
                continue
            prompt = "".join(dice.choices(string.ascii_letters, k=self.prompt_tokens))
            if self.send(prompt, dice.randint(100, 200)).status != 200:
                time.sleep(2)

    def drain(self) -> None:
        self.users = 0
        time.sleep(0.2)
        wait_until(lambda: all(answer.ended for answer in self.answers), "the last answers")

    def send(self, prompt: str, tokens: int, model: str = "tiny") -> Answer:
        answer = Answer(time.time(), len(prompt))
        self.answers.append(answer)
        body = {"model": model, "prompt": prompt, "max_tokens": tokens, "stream": True, "temperature": 1, "top_k": 8}
        request = urllib.request.Request(self.url, json.dumps(body).encode(), {"Content-Type": "application/json"})
        try:
            with DIRECT.open(request, timeout=400) as stream:
                for line in stream:
                    self.read(line, answer)
        except urllib.error.HTTPError as refusal:
            answer.status = refusal.code
        except (OSError, http.client.HTTPException):
            pass
        answer.ended = time.time()
        return answer

    def read(self, line: bytes, answer: Answer) -> None:
        if not line.startswith(b"data: {"):
            return
        chunk = json.loads(line.removeprefix(b"data: "))
        if "error" in chunk:
            answer.status = 500
        for choice in chunk.get("choices", []):
            if choice.get("text"):
                answer.first_token = answer.first_token or time.time()
                answer.tokens += len(choice["text"])
                with self.lock:
                    self.tokens_by_second[int(time.time())] += len(choice["text"])
            if choice.get("finish_reason"):
                answer.status = 200 if choice["finish_reason"] in ("length", "stop") else 500
