-- A page of a stream, short because an entry may be large. KEYS: the stream. ARGV: the id before it, the last id.
return redis.call('XRANGE', KEYS[1], '(' .. ARGV[1], ARGV[2], 'COUNT', 20)
