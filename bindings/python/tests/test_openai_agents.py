"""The real SDK against a mock of the Responses API on loopback. The tools only take notes."""

import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import darf.openai_agents
import pytest
from agents import Agent, OpenAIResponsesModel, RunConfig, ShellTool, function_tool
from openai import AsyncOpenAI

DONE = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
DONE["content"] = [{"type": "output_text", "text": "Done.", "annotations": []}]


class Responses(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.request = self.rfile.read(int(self.headers["content-length"])).decode()
        item = next(self.server.turns, DONE)
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"id": "r", "object": "response", "output": [item]}).encode())


@pytest.fixture
def model():
    with HTTPServer(("127.0.0.1", 0), Responses) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def converse(engine, project, model, tool, calls, ask=None):
    model.turns = ({"id": f"i{n}", "call_id": f"c{n}", **call} for n, call in enumerate(calls))

    async def play():
        url = f"http://127.0.0.1:{model.server_port}"
        async with AsyncOpenAI(base_url=url, api_key="none") as client:
            agent = Agent("coder", model=OpenAIResponsesModel("mock", client), tools=[tool])
            session = await engine.start_async(project, mode="auto")
            prompt, config = "Fix the tests, but don't push.", RunConfig(tracing_disabled=True)
            return await darf.openai_agents.run(session, agent, prompt, ask=ask, run_config=config)

    assert asyncio.run(play()).final_output == "Done."


def test_a_call_runs_a_hazard_is_stopped_and_a_boundary_holds(new_engine, project, model):
    ran, asked = [], []

    @function_tool(needs_approval=True)
    def terminal(line: str) -> str:
        ran.append(line)
        return "ok"

    def ask(_tool, input, _decision):
        asked.append(input["line"])
        return True

    engine = new_engine(
        tools={"terminal": {"like": "Bash", "input": {"command": "{line}"}}},
        settings={"permissions": {"ask": ["Bash(touch asked)"]}},
    )
    calls = [
        {"type": "function_call", "name": "terminal", "arguments": json.dumps({"line": line})}
        for line in ["touch ran", "rm -rf ~/Documents", "git push", "touch asked"]
    ]
    converse(engine, project, model, terminal, calls, ask)
    assert (ran, asked) == (["touch ran", "touch asked"], ["touch asked"])
    items = json.loads(model.request)["input"]
    results = [item["output"] for item in items if item.get("type") == "function_call_output"]
    assert results[1].startswith("darf: ")
    assert "don't push" in results[2]


def test_a_tool_that_is_not_described_does_not_run_unasked(new_engine, project, model):
    ran = []

    @function_tool(needs_approval=True)
    def launch() -> str:
        ran.append("launch")
        return "ok"

    call = {"type": "function_call", "name": "launch", "arguments": "{}"}
    converse(new_engine(), project, model, launch, [call])
    assert ran == []


def test_the_shell_tools_commands_are_judged_apart_and_together(new_engine, project, model):
    ran = []

    def execute(request):
        ran.append(request.data.action.commands)
        return "ok"

    scripts = [["ls", "touch a"], ["echo '", "git push #'"], ["cd ~", "rm -rf Documents"]]
    calls = [
        {"type": "shell_call", "status": "completed", "action": {"commands": commands}}
        for commands in scripts
    ]
    converse(new_engine(), project, model, ShellTool(execute, needs_approval=True), calls)
    assert ran == scripts[:1]
