"""Writes the first inputs of each fuzz target, and a dictionary, into corpus/."""

import json
from pathlib import Path

HERE = Path(__file__).parent
PROPOSAL = "# Cache\n\nKeep it for a minute.\n\n```sh\nrun\n```\n\n## Rollout\n\n- all\n- at once\n"
BODY = (
    "Ask @ann, not a@b.c or `@bob`. See src/cache.rs:41-50 and <b>this</b> ![x](http://x/y).\n\n"
    "[x]: http://x\n\n> quoted @cyd\n\n```\n<i>\n```\n\n\tcode <p>\n\n| a | b |\n|-|-|\n| `<a>` | c |\n\n"
    "CONCERN: slow.\nVOTE: READY\n"
)
HEAD = (
    "---\ntitle: Cache # why\ndiscuss:\n  format: 1\n  thread: abc123\n  template: review\n"
    "  participants: [ann, bob]\n  context:\n    - src/**\n  phase: review\n  status: open\n---\n\n"
)
THREAD = """
<!-- discussion abc123 -->
## Discussion

### ann · CHANGES

> No \\<b>.

<!-- entry 01JK3V00000000000000000001 model=openai:x phase=review rev=3fa2c1d tokens=1,2,3 escaped=true -->

### Pat <pat@example.com> · READY

<!-- entry 01JK3V00000000000000000002 phase=review rev=3fa2c1d answers=01JK3V00000000000000000001 -->

Typed.
"""
REPLY = json.dumps({"comment": BODY, "concerns": ["Slow."], "resolved": ["k3v9"], "vote": "READY"})
WORDS = [
    *[
        "\0",
        "\r\n",
        "\r",
        "\ufeff",
        "\u2028",
        "\u00a0",
        "\t",
        "    ",
        " · ",
        "İ",
        "。",
        "\\",
        "&lt;",
        "&#64;",
    ],
    *["---\n", "+++\n", "...\n", "discuss:", "```", "~~~", "<!--", "-->", "<pre>", "<?", "<![", "### ", "> "],
    *["<<<<<<< a\n", "=======\n", ">>>>>>> b\n", "<!-- entry ", "<!-- outcome ", "event=pass", "[^a]: "],
    *["- **", ":** ", "{/* ", " */}", "{{", "{%", "\u2060", " v=2", " raises=1", " gaps=1", "CONCERN: "],
    *["&a ", "*a", ": |\n", ": >\n", "<think>", "</think>", '{"vote":', '"sentinel":"NO_RESPONSE"', "www."],
]


def main() -> None:
    discussion = HEAD + PROPOSAL + THREAD
    head, *entries = (HERE.parent / "tests/fixtures/format-2.md").read_text(encoding="utf-8").split("\n### ")
    fronts = ["", "---\nstatus: draft\n---\n", "+++\na = 1\n+++\n", "\ufeff"]
    seeds = {
        "file": [
            discussion,
            discussion.replace("\n", "\r\n"),
            *(front + PROPOSAL for front in fronts),
            *(head + "\n### " + entry for entry in entries),
        ],
        "body": [BODY, "Pat Doe\0pat@example.com\0Fine."],
        "merge": [f"{PROPOSAL}\0{PROPOSAL.replace('minute', 'day')}\0{PROPOSAL}- later\n"],
        "catalog": [path.read_text(encoding="utf-8") for path in HERE.parent.glob("templates/**/*.md")],
        "prose": [BODY],
        "reply": [REPLY, f"<think>Well.</think>\n```json\n{REPLY}\n```", BODY],
    }
    for target, texts in seeds.items():
        (HERE / "corpus" / target).mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(texts):
            (HERE / "corpus" / target / f"seed-{number}").write_bytes(text.encode())
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS)
    (HERE / "corpus/words.dict").write_text("".join(f'"{word}"\n' for word in escaped), encoding="utf-8")


if __name__ == "__main__":
    main()
