"""`vera chat` in a terminal: a transcript in its scrollback, and a live area above the prompt."""
