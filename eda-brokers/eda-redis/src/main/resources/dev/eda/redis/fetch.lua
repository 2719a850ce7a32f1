-- Reads on in some streams. KEYS: a stream and its lease, in turn.
-- ARGV: the consumer group (empty for a broadcast), instance, then for each stream the last id fetched and a count.
-- Returns for each: 'lost', or 'more', or the stream's last id if it has run dry; and the entries.
local group = ARGV[1]

-- Every owner reads as one and the same consumer, so what the last one left pending is the next one's.
local function read(stream, count, after)
  local reply = redis.call('XREADGROUP', 'GROUP', group, 'owner', 'COUNT', count, 'STREAMS', stream, after)
  return reply and reply[1][2] or {}
end

local function fetch(stream, lease, cursor, count)
  local entries
  if group == '' then
    entries = redis.call('XRANGE', stream, '(' .. cursor, '+', 'COUNT', count)
  elseif redis.call('GET', lease) ~= ARGV[2] then
    return {'lost'}
  else
    -- Pending entries come first on every call, not only the first: a reply can be lost, and the client then repeats it.
    entries = read(stream, count, cursor)
    if #entries > 0 then
      return {'more', entries}
    end
    entries = read(stream, count, '>')
  end
  if #entries == count then
    return {'more', entries}
  end
  local last = entries[#entries] or redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
  return {last and last[1] or '0-0', entries}
end

local replies = {}
for i = 1, #KEYS / 2 do
  replies[i] = fetch(KEYS[2 * i - 1], KEYS[2 * i], ARGV[2 * i + 1], tonumber(ARGV[2 * i + 2]))
end
return replies
