def filtered(filter, deltas):
    return "".join(map(filter.feed, deltas)) + filter.end()
