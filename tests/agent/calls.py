"""Tool calls for a script, and ways to look at what came of them."""

import subprocess


def run(command):
    return "run_command", {"command": command}


def read(path, **span):
    return "read_file", {"path": str(path), **span}


def edit(path, old, new):
    return "edit_file", {"path": str(path), "old": old, "new": new}


def write(path, content="text\n"):
    return "write_file", {"path": str(path), "content": content}


def delegate(agent, task="Help."):
    return "delegate", {"agent": agent, "task": task}


def tool_names(request):
    return [tool["function"]["name"] for tool in request.get("tools", ())]


def system_prompt(request):
    return request["messages"][0]["content"]


def last_said(request):
    return request["messages"][-1]["content"]


def is_alive(pid_file):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid_file.read_text().strip()], capture_output=True).stdout
    return bool(state.strip()) and b"Z" not in state
