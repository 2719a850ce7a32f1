-- Returns a stream's incarnation, the id up to which entries may have been lost or an empty text, its last id,
-- and the id up to which it is compacted.
-- Returns nothing if the server can't tell. KEYS: the stream, the history. ARGV: an incarnation, should it have none.
local stream = KEYS[1]
local incarnation = redis.call('HGET', KEYS[2], stream .. ' incarnation')
if not incarnation then
  incarnation = ARGV[1]
  redis.call('HSET', KEYS[2], stream .. ' incarnation', incarnation)
end
if redis.call('EXISTS', stream) == 0 then
  return {incarnation, '', '0-0', '0-0'}
end
local info = named(redis.call('XINFO', 'STREAM', stream))
if not info['entries-added'] then
  return {}
end
local lost = ''
if info['entries-added'] > info.length + (redis.call('HGET', KEYS[2], stream .. ' deleted') or 0) then
  -- Redis doesn't keep the id of the last entry that it trimmed. It came before the first that is left.
  lost = info.length > 0 and info['first-entry'][1] or info['last-generated-id']
end
local compacted = redis.call('HGET', KEYS[2], stream .. ' compacted') or '0-0'
return {incarnation, lost, info.length > 0 and info['last-entry'][1] or '0-0', compacted}
