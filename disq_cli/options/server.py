"""Commands that run the app."""

from typing import Any

from disq_cli.options.command import command


def declare(commands: Any) -> None:
    add = command(commands, "server", "serve", "run the app, and print the owner's link")
    add(
        "--host HOST",
        "listen on this address (default: 127.0.0.1, which only this computer reaches)",
        default="127.0.0.1",
    )
    add("--port PORT", "listen on this port (default: 8501)", default=8501)
    add("--base-path PATH", "serve under this path, for a proxy", default="")
    add("--open", "open the owner's link in a browser")
    add("--no-worker", "leave model work to `disq worker`")
    command(commands, "server", "worker", "work on queued runs until stopped")
    add = command(commands, "server", "link", "print a new sign-in link for the owner")
    add(
        "--revoke-others", "also end all earlier links of that kind, which signs their browsers out"
    )
    add("--co-author", "make a link for a co-author, who can only read a study or some runs")
    add("--study NAME", "let the co-author read this study, and the runs that it drew from")
    add("--run RUN...", "let the co-author read these runs")
