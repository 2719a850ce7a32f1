-- Reads streams in turn until the reply is large enough, which XREAD can't do since it limits only the number.
-- KEYS: streams. ARGV: for each, the id to read after.
-- Returns a list for each stream that it got to: 1 if that has been read to its end or else 0, and then the entries.
local MAX_COUNT, STREAM_BYTES, ALL_BYTES = 500, 1048576, 4194304

local function read(stream, id)
  local found, count, bytes = {0}, 0, 0
  -- Pages start small, so that Redis copies few entries in vain if they are large.
  local size = 2
  while true do
    local page = redis.call('XRANGE', stream, '(' .. id, '+', 'COUNT', size)
    for i = 1, #page do
      local fields = page[i][2]
      for j = 2, #fields, 2 do
        bytes = bytes + #fields[j]
      end
      count = count + 1
      found[count + 1] = page[i]
      if count == MAX_COUNT or bytes >= STREAM_BYTES then
        return found, bytes
      end
    end
    if #page < size then
      found[1] = 1
      return found, bytes
    end
    id = page[size][1]
    size = math.min(4 * size, 64, MAX_COUNT - count, math.ceil((STREAM_BYTES - bytes) * count / math.max(bytes, 1)))
  end
end

local reply, total = {}, 0
for i, stream in ipairs(KEYS) do
  local found, bytes = read(stream, ARGV[i])
  reply[i], total = found, total + bytes
  if total >= ALL_BYTES then
    break
  end
end
return reply
