-- Records a destination, and returns its partition count, which the first caller fixes.
-- KEYS: the destinations, the retentions. ARGV: destination, partitions, retention or an empty text.
local partitions = redis.call('HGET', KEYS[1], ARGV[1])
if not partitions then
  partitions = ARGV[2]
  redis.call('HSET', KEYS[1], ARGV[1], partitions)
end
if ARGV[3] ~= '' and redis.call('HGET', KEYS[2], ARGV[1]) ~= ARGV[3] then
  redis.call('HSET', KEYS[2], ARGV[1], ARGV[3])
end
return {tonumber(partitions)}
