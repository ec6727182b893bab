"""A Chainlit chat before an OpenAI-style API."""

import json
import os

import chainlit as cl
import httpx


@cl.on_message
async def answer(_: cl.Message) -> None:
    reply = cl.Message(content="")
    url = os.environ["OPENAI_API_BASE_URL"] + "/chat/completions"
    body = {"stream": True, "messages": cl.chat_context.to_openai()}
    async with httpx.AsyncClient(timeout=None, trust_env=False) as client:
        async with client.stream("POST", url, json=body) as response:
            async for line in response.aiter_lines():
                if line.startswith("data: {"):
                    delta = json.loads(line.removeprefix("data: "))["choices"][0]["delta"]
                    await reply.stream_token(delta.get("content", ""))
    await reply.send()
