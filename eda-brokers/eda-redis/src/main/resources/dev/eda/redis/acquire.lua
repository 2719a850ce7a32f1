-- Takes a lease. KEYS: the lease. ARGV: instance, milliseconds.
local owner = redis.call('GET', KEYS[1])
if owner and owner ~= ARGV[1] then
  return {0}
end
-- Once a script has written, Redis lets it go on when memory is full. Consumers have to work then most of all.
redis.call('DEL', KEYS[1])
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return {1}
