"""Runs a turn through `git discuss mcp` with the official SDK's client, and prints what it saw.

The argument is the client's mode: auto for the stateless revision, legacy for `initialize`.
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def main(mode: str) -> None:
    steps: list[str | None] = []

    async def note(progress: float, total: float | None, message: str | None) -> None:
        steps.append(message)

    server = StdioServerParameters(command="git", args=["discuss", "mcp"], env=dict(os.environ))
    async with Client(server, mode=mode, read_timeout_seconds=60) as client:
        await client.list_tools()
        result = await client.call_tool("turn", {"message": "Is it sound?"}, progress_callback=note)
        seen = {
            "version": client.protocol_version,
            "report": result.structured_content,
            "progress": steps,
        }
    print(json.dumps(seen))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
