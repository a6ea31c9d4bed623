"""`vera acp`: an editor as the client, through the Agent Client Protocol."""
