-- Counts the entries that a consumer group hasn't acknowledged, and says whether it exists. KEYS: streams. ARGV: the group.
local count, exists = 0, 0
for _, stream in ipairs(KEYS) do
  for _, info in ipairs(groupsOf(stream)) do
    local group = named(info)
    if group.name == ARGV[1] then
      -- Redis doesn't always know the lag. Some of the unread entries then stand for all.
      local lag = group.lag or #redis.call('XRANGE', stream, '(' .. group['last-delivered-id'], '+', 'COUNT', 1000)
      count, exists = count + group.pending + lag, 1
    end
  end
end
return {count, exists}
