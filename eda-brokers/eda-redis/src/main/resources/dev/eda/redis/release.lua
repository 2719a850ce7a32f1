-- Gives up a lease, unless it has run out. KEYS: the lease. ARGV: instance.
if redis.call('GET', KEYS[1]) == ARGV[1] then
  redis.call('DEL', KEYS[1])
end
return {}
