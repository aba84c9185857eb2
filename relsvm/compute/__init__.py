"""Where kernel values come from: the engine, the cache, the store and a cluster."""
