"""Embedders, rerankers and the chat endpoint. The engine reaches them all through `provider.Models`."""
