#!/usr/bin/env python3
"""A pretend switch with a REST interface, on loopback.

usage: device.py [PORT]

GET /KIND returns a table, and PUT /KIND/NAME sets one of its entries. It prints its URL once it listens.
"""
from __future__ import annotations

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

TABLES: dict[str, dict[str, object]] = {
    "facts": {"model": "PS-8", "ports": 8},
    "vlans": {"1": "default"},
    "packages": {"firmware": "1.0", "telnet": "0.9"},
    "services": {"snmp": False},
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.answer(TABLES.get(self.path.strip("/")))

    def do_PUT(self) -> None:
        kind, _, name = self.path.strip("/").partition("/")
        setting = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if kind in TABLES:
            TABLES[kind][name] = setting
            if setting is None:
                del TABLES[kind][name]
        self.answer(TABLES.get(kind))

    def answer(self, table: object) -> None:
        self.send_response(404 if table is None else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(table).encode())


server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8471), Handler)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
