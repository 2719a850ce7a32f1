-- Stays a member, and renews leases. KEYS: the members, then the leases. ARGV: instance, milliseconds.
-- Returns the members, then 1 for each lease that was still held and 0 for each that wasn't.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
redis.call('PEXPIRE', KEYS[1], ARGV[2])
local reply = {redis.call('ZRANGE', KEYS[1], 0, -1)}
for i = 2, #KEYS do
  reply[i] = redis.call('GET', KEYS[i]) == ARGV[1] and redis.call('PEXPIRE', KEYS[i], ARGV[2]) or 0
end
return reply
