-- Deletes the entries that some later ones replace. KEYS: the stream, the history, the slots.
-- ARGV: the id up to which the stream was compacted; then for each entry its id, its slot, and the prefix of the slots that
-- it replaces. Either is empty if there is none. A member of the slots is a slot, a space and an id.
local stream = KEYS[1]
if (redis.call('HGET', KEYS[2], stream .. ' compacted') or '0-0') ~= ARGV[1] then
  -- Another instance has been quicker.
  return {}
end
-- This deletes nothing. Once a script has written, Redis lets it go on when memory is full, which compaction relieves.
redis.call('ZREM', KEYS[3], '')
local deleted = 0
for i = 2, #ARGV, 3 do
  if ARGV[i + 2] ~= '' then
    for _, member in ipairs(redis.call('ZRANGEBYLEX', KEYS[3], '[' .. ARGV[i + 2], '(' .. ARGV[i + 2] .. '~')) do
      deleted = deleted + redis.call('XDEL', stream, member:match(' (.+)'))
      redis.call('ZREM', KEYS[3], member)
    end
  end
  if ARGV[i + 1] ~= '' then
    redis.call('ZADD', KEYS[3], 0, ARGV[i + 1] .. ' ' .. ARGV[i])
  end
end
redis.call('HSET', KEYS[2], stream .. ' compacted', ARGV[#ARGV - 2])
redis.call('HINCRBY', KEYS[2], stream .. ' deleted', deleted)
return {}
