"""What a proxy changes in the headers that it passes on."""

from operator import attrgetter

from yarl import URL

from wordpace.asgi.protocol import Headers, Scope, header

_HOP_BY_HOP = {
    *(b"connection", b"keep-alive", b"te", b"trailer", b"transfer-encoding", b"upgrade"),
    *(b"proxy-authenticate", b"proxy-authorization", b"proxy-connection"),
}
_ORIGIN = attrgetter("scheme", "host", "port")
_SET_BY_US = {b"host", b"expect", b"accept-encoding"}


def request_headers(scope: Scope) -> Headers:
    headers = [pair for pair in _end_to_end(scope["headers"]) if pair[0] not in _SET_BY_US]
    if not header(headers, b"x-forwarded-host") and (host := header(scope["headers"], b"host")):
        headers.append((b"x-forwarded-host", host))
    return [
        *headers,
        (b"via", b"%s wordpace" % scope.get("http_version", "1.1").encode()),
        (b"accept-encoding", b"identity"),  # a compressed stream could not be smoothed
    ]


def response_headers(headers: Headers, scope: Scope, upstream: URL) -> Headers:
    return [
        (name, _through_us(value, scope, upstream) if name == b"location" else value)
        for name, value in _end_to_end(headers)
    ]


def _end_to_end(headers: Headers) -> list[tuple[bytes, bytes]]:
    dropped = _HOP_BY_HOP | {name.strip() for name in header(headers, b"connection").split(b",")}
    if header(headers, b"transfer-encoding"):  # it overrides a length, which would mislead the next hop
        dropped.add(b"content-length")
    return [(name.lower(), value) for name, value in headers if name.lower() not in dropped]


def _through_us(location: bytes, scope: Scope, upstream: URL) -> bytes:
    """The same place at the proxy, if it lies under the upstream's URL."""
    try:
        named = URL(location.decode("latin-1"), encoded=True)
        place = upstream.join(named)
        is_upstream = _ORIGIN(place) == _ORIGIN(upstream)
    except ValueError:
        return location
    base = upstream.raw_path.rstrip("/")
    is_rooted = named.absolute or named.raw_path.startswith("/")  # any other resolves at the proxy as it is
    if not (is_upstream and is_rooted and (place.raw_path + "/").startswith(base + "/")):
        return location
    path = b"/" + str(place.relative()).removeprefix(base).lstrip("/").encode("latin-1")
    if not named.absolute or not (host := header(scope["headers"], b"host")):
        return path
    is_secure = header(scope["headers"], b"x-forwarded-proto").startswith(b"https")
    return b"%s://%s%s" % (b"https" if is_secure else b"http", host, path)
