"""Vera's own agent. It uses the seven tools as any client does, and nothing else imports it but its commands."""
