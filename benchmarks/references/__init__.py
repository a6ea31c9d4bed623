"""References against jedi and the TypeScript language service."""
