"""Puts Vera into coding agents, and takes it out again: a skill, a server entry and a routing section."""
