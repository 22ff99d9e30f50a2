"""Profiles against the real clients that CI installs."""

from client_proof.command import prove


def check_three_clients_do_what_their_profiles_say() -> None:
    assert not prove(["copilot", "claude-code", "ai-sdk"], jobs=2)
