-- Creates a consumer group where it is missing. KEYS: streams. ARGV: group, where it starts, 1 to create the streams.
for _, stream in ipairs(KEYS) do
  -- Fails only if the stream or the group is missing, and unlike XGROUP it works when memory is full.
  if redis.pcall('XPENDING', stream, ARGV[1], '-', '+', 1).err then
    if ARGV[3] == '1' then
      redis.call('XGROUP', 'CREATE', stream, ARGV[1], ARGV[2], 'MKSTREAM')
    else
      redis.call('XGROUP', 'CREATE', stream, ARGV[1], ARGV[2])
    end
  end
end
return {}
