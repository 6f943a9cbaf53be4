"""Small servers on the loopback address that stand in for the web and for S3."""

import contextlib
import http.server
import re
import threading
from urllib.parse import parse_qs, unquote, urlsplit


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(handler):
    """The address of a server that runs in a thread."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def s3_handler(buckets):
    """The part of S3 that small files need. `buckets` has a dict of keys and bytes for each."""

    class S3(Handler):
        protocol_version = "HTTP/1.1"  # for `Expect: 100-continue`

        def serve(self):
            url = urlsplit(self.path)
            name, _, key = unquote(url.path)[1:].partition("/")
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.command == "PUT" and not key:
                buckets.setdefault(name, {})
            if name not in buckets:
                return self.refuse("NoSuchBucket", "The specified bucket does not exist")
            files = buckets[name]
            if self.command == "POST":
                for deleted in re.findall("<Key>(.*?)</Key>", body.decode()):
                    files.pop(deleted, None)
                return self.answer(200, b"<DeleteResult/>")
            if self.command == "DELETE":
                files.pop(key, None)
                return self.answer(204)
            if not key:
                return self.answer(200, listing(files, parse_qs(url.query)))
            if self.command == "PUT":
                source = unquote(self.headers.get("x-amz-copy-source", "")).partition("/")[2]
                files[key] = files[source] if source else body
                return self.answer(200, b"<CopyObjectResult/>" * bool(source), ETag='"1"')
            if key not in files:
                return self.refuse("NoSuchKey", "The specified key does not exist.")
            first, last = self.headers.get("Range", "bytes=0-")[6:].split("-")
            return self.answer(200, files[key][int(first) : int(last or 1 << 40) + 1])

        def refuse(self, code, message):
            error = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"
            self.answer(404, error.encode())

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve  # noqa: N815

    return S3


def listing(files, query):
    prefix, entries = query.get("prefix", [""])[0], set()
    for key, content in list(files.items()):
        folder, slash, _ = key.removeprefix(prefix).partition("/")
        if key.startswith(prefix) and slash and "delimiter" in query:
            entries.add(f"<CommonPrefixes><Prefix>{prefix}{folder}/</Prefix></CommonPrefixes>")
        elif key.startswith(prefix):
            entries.add(f"<Contents><Key>{key}</Key><Size>{len(content)}</Size></Contents>")
    found = f"<KeyCount>{len(entries)}</KeyCount>{''.join(sorted(entries))}"
    return f"<ListBucketResult>{found}</ListBucketResult>".encode()
