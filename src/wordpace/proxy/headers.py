"""What a proxy changes in the headers that it passes on."""

from operator import attrgetter

from yarl import URL

from wordpace.asgi.protocol import Headers, Scope, header

_HOP_BY_HOP = {
    b"connection",
    b"keep-alive",
    b"proxy-authenticate",
    b"proxy-authorization",
    b"proxy-connection",
    b"te",
    b"trailer",
    b"transfer-encoding",
    b"upgrade",
}
_SET_BY_US = {b"host", b"expect", b"accept-encoding"}

_origin_of = attrgetter("scheme", "host", "port")


def request_headers(scope: Scope) -> Headers:
    """Return the headers to send to the upstream."""
    headers = [(name, value) for name, value in _end_to_end(scope["headers"]) if name not in _SET_BY_US]
    host = header(scope["headers"], b"host")
    if host and not header(headers, b"x-forwarded-host"):
        headers.append((b"x-forwarded-host", host))
    headers.append((b"via", b"%s wordpace" % scope.get("http_version", "1.1").encode()))
    headers.append((b"accept-encoding", b"identity"))  # a compressed stream could not be smoothed
    return headers


def response_headers(headers: Headers, scope: Scope, upstream: URL) -> Headers:
    """Return the headers to send to the client."""
    return [
        (name, _through_us(value, scope, upstream) if name == b"location" else value)
        for name, value in _end_to_end(headers)
    ]


def _end_to_end(headers: Headers) -> list[tuple[bytes, bytes]]:
    """Return the headers that are not about one connection only, with their names in lower case."""
    named_by_connection = {name.strip() for name in header(headers, b"connection").split(b",")}
    dropped = _HOP_BY_HOP | named_by_connection
    if header(headers, b"transfer-encoding"):  # it overrides a length, which would mislead the next hop
        dropped.add(b"content-length")
    return [(name.lower(), value) for name, value in headers if name.lower() not in dropped]


def _through_us(location: bytes, scope: Scope, upstream: URL) -> bytes:
    """Return the same location at the proxy, if it lies under the upstream's URL, or else as it is."""
    try:
        named = URL(location.decode("latin-1"), encoded=True)
        target = upstream.join(named)
        is_upstream = _origin_of(target) == _origin_of(upstream)
    except ValueError:
        return location
    base = upstream.raw_path.rstrip("/")
    is_under_base = (target.raw_path + "/").startswith(base + "/")
    is_rooted = named.absolute or named.raw_path.startswith("/")  # any other resolves at the proxy as it is
    if not (is_upstream and is_under_base and is_rooted):
        return location

    below_base = str(target.relative()).removeprefix(base)
    path = b"/" + below_base.lstrip("/").encode("latin-1")  # with two slashes it would name a host
    host = header(scope["headers"], b"host")
    if not named.absolute or not host:
        return path
    is_secure = header(scope["headers"], b"x-forwarded-proto").startswith(b"https")
    scheme = b"https" if is_secure else b"http"
    return scheme + b"://" + host + path
