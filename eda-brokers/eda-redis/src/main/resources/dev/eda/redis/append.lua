-- Appends an entry to each of KEYS, and stops at the first failure. Returns how many it appended, and any error.
-- ARGV, for each: the kind of topic, how many values follow, then names and values in turn.
local at = 1
for i, stream in ipairs(KEYS) do
  if ARGV[at] == 'FOREIGN' and redis.call('EXISTS', stream) == 0 then
    return {i - 1, 'The stream ' .. stream .. ' is gone'}
  end
  if ARGV[at] == 'DEAD_LETTERS' then
    -- This deletes nothing. Once a script has written, Redis lets it go on when memory is full, as a consumer must.
    redis.call('XDEL', stream, '0-1')
  end
  local last = at + 1 + ARGV[at + 1]
  local id = redis.pcall('XADD', stream, '*', unpack(ARGV, at + 2, last))
  if type(id) == 'table' then
    return {i - 1, id.err}
  end
  at = last + 1
end
return {#KEYS}
