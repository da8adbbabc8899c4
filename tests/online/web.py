"""Usage: web.py PORT [CERTIFICATE KEY]. Serves the current folder on the loopback address.

/zeros/N is so many bytes, /v2/ is the registry with each large answer cut in half, and
/hold is answered with a head alone. held.log says when a held connection began and ended.
"""
import http.server
import ssl
import sys
import time
import urllib.parse
import urllib.request


class Handler(http.server.SimpleHTTPRequestHandler):
    def begin(self, size, kind="application/octet-stream"):
        self.send_response(200)
        self.send_header("Content-Length", str(size))
        self.send_header("Content-Type", kind)
        self.end_headers()

    def note(self, line):
        with open("held.log", "a") as log:
            print(line, file=log)

    def do_GET(self):
        self.path = urllib.parse.urlsplit(self.path).path
        if self.path == "/hold":
            self.begin(1)
            self.note("held")
            self.rfile.read()
            self.note("cut")
        elif self.path.startswith("/zeros/"):
            size = int(self.path.split("/")[2])
            began = time.monotonic()
            self.begin(size)
            for start in range(0, size, 1 << 20):
                self.wfile.write(bytes(min(1 << 20, size - start)))
            with open("zeros.seconds", "w") as log:
                print(time.monotonic() - began, file=log)
        elif self.path.startswith("/v2/"):
            self.cut_short()
        else:
            super().do_GET()

    def cut_short(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        request = urllib.request.Request("http://127.0.0.1:5871" + self.path)
        request.add_header("Accept", ", ".join(self.headers.get_all("Accept", [])))
        with direct.open(request) as answer:
            size = int(answer.headers["Content-Length"])
            self.begin(size, answer.headers["Content-Type"])
            self.wfile.write(answer.read(size if size < 1 << 20 else size // 2))


server = http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
if len(sys.argv) > 2:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[2], sys.argv[3])
    server.socket = context.wrap_socket(server.socket, server_side=True)
server.serve_forever()
