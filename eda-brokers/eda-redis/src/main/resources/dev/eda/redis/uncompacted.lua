-- Returns the id up to which a stream is compacted, and some of the entries after it that every group has acknowledged.
-- KEYS: the stream, the history.
local after = redis.call('HGET', KEYS[2], KEYS[1] .. ' compacted') or '0-0'
local needed = firstNeeded(KEYS[1])
return {after, redis.call('XRANGE', KEYS[1], '(' .. after, needed and '(' .. needed or '+', 'COUNT', 100)}
