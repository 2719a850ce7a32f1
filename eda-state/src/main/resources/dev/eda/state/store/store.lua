-- A message store. Sequences are padded with zeros, so that they sort as text.
local head = KEYS[1] -- a hash: counter, positions, and the time of the last write
local events, labels = KEYS[2], KEYS[3] -- hashes by sequence
local terms = KEYS[4] -- a sorted set of term .. sequence, all with the score 0
local times = KEYS[5] -- a sorted set of sequences, by when they were appended
local operation, maxSize, maxAge = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

local DIGITS = 16
local MAX_PAGE_BYTES = 2 * 1024 * 1024
local MAX_EXPIRED_AT_ONCE = 1000

local function whole(number)
  return string.format('%.0f', number)
end

local function padded(sequence)
  return string.format('%016.0f', sequence)
end

-- It never goes back, so that the order of times is that of sequences.
local clock = redis.call('TIME')
local now = math.max(clock[1] * 1000 + math.floor(clock[2] / 1000), tonumber(redis.call('HGET', head, 'time') or 0))
local expiredUpTo = maxAge > 0 and whole(now - maxAge) or '-1'
local lastExpired = tonumber(redis.call('ZREVRANGEBYSCORE', times, expiredUpTo, '-inf', 'LIMIT', 0, 1)[1] or 0)

local function find(term, after, limit)
  local found = redis.call('ZRANGEBYLEX', terms, '(' .. term .. padded(after), '(' .. term .. ':', 'LIMIT', 0, limit)
  for i, member in ipairs(found) do
    found[i] = string.sub(member, -DIGITS)
  end
  return found
end

local function members(label, sequence)
  local all = cjson.decode(label).terms
  for i, term in ipairs(all) do
    all[i] = term .. sequence
  end
  return all
end

local function remove(sequences)
  for _, sequence in ipairs(sequences) do
    redis.call('ZREM', terms, unpack(members(redis.call('HGET', labels, sequence), sequence)))
    redis.call('HDEL', events, sequence)
    redis.call('HDEL', labels, sequence)
    redis.call('ZREM', times, sequence)
  end
end

local function add(sequence, label, event)
  local scored = {}
  for _, member in ipairs(members(label, sequence)) do
    scored[#scored + 1] = '0'
    scored[#scored + 1] = member
  end
  redis.call('ZADD', terms, unpack(scored))
  redis.call('HSET', events, sequence, event)
  redis.call('HSET', labels, sequence, label)
  redis.call('ZADD', times, whole(now), sequence)
end

local operations = {}

function operations.head()
  local found = redis.call('HMGET', head, 'counter', 'positions')
  return { found[1] or '0', found[2] or '{}' }
end

function operations.inUse()
  local used = {}
  for i = 4, #ARGV do
    if find(ARGV[i], lastExpired, 1)[1] then
      used[#used + 1] = ARGV[i]
    end
  end
  return used
end

function operations.apply()
  if operations.head()[1] ~= ARGV[4] then
    return {}
  end
  redis.call('HSET', head, 'counter', ARGV[5], 'positions', ARGV[6], 'time', whole(now))
  local firstAdded = 8 + tonumber(ARGV[7])
  for i = 8, firstAdded - 1 do
    remove(find(ARGV[i], 0, -1))
  end
  for i = firstAdded, #ARGV, 3 do
    add(padded(ARGV[i]), ARGV[i + 1], ARGV[i + 2])
  end
  remove(redis.call('ZRANGEBYSCORE', times, '-inf', expiredUpTo, 'LIMIT', 0, MAX_EXPIRED_AT_ONCE))
  local excess = redis.call('ZCARD', times) - maxSize
  if excess > 0 then
    remove(redis.call('ZRANGE', times, 0, excess - 1))
  end
  -- A store that nobody writes to goes as a whole, with its last entry.
  for i = 2, #KEYS do
    if maxAge > 0 then
      redis.call('PEXPIREAT', KEYS[i], whole(now + maxAge))
    else
      redis.call('PERSIST', KEYS[i])
    end
  end
  return { 'applied' }
end

function operations.read()
  local limit = tonumber(ARGV[6])
  local found = find(ARGV[4], math.max(tonumber(ARGV[5]), lastExpired), limit)
  local page, bytes = { tostring(#found == limit) }, 0
  for _, sequence in ipairs(found) do
    if bytes >= MAX_PAGE_BYTES then
      page[1] = 'true'
      break
    end
    local event = redis.call('HGET', events, sequence)
    bytes = bytes + #event
    page[#page + 1] = sequence
    page[#page + 1] = redis.call('HGET', labels, sequence)
    page[#page + 1] = event
  end
  return page
end

return operations[operation]()
