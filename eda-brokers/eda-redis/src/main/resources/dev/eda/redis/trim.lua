-- Deletes old entries that every group has acknowledged, and returns their number. A stream with no group keeps all.
-- KEYS: streams. ARGV: the time in milliseconds from which entries are kept anyway.
local trimmed = 0
for _, stream in ipairs(KEYS) do
  local needed = firstNeeded(stream)
  if needed then
    -- With ~ it deletes only whole blocks, never more than asked, and a bounded number of them.
    trimmed = trimmed + redis.call('XTRIM', stream, 'MINID', '~', earlier(ARGV[1] .. '-0', needed))
  end
end
return {trimmed}
