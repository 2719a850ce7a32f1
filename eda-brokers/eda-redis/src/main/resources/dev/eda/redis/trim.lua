-- Deletes old entries that every group has acknowledged, and returns their number. A stream with no group keeps all.
-- KEYS: streams. ARGV: the time in milliseconds from which entries are kept anyway.
local function earlier(a, b)
  local aTime, aNumber = a:match('(%d+)-(%d+)')
  local bTime, bNumber = b:match('(%d+)-(%d+)')
  if aTime ~= bTime then
    return tonumber(aTime) < tonumber(bTime) and a or b
  end
  return tonumber(aNumber) < tonumber(bNumber) and a or b
end

local function firstNeeded(stream, info)
  local group = {}
  for i = 1, #info, 2 do
    group[info[i]] = info[i + 1]
  end
  if group.pending > 0 then
    return redis.call('XPENDING', stream, group.name, '-', '+', 1)[1][1]
  end
  local time, number = group['last-delivered-id']:match('(%d+)-(%d+)')
  return time .. '-' .. (number + 1)
end

local trimmed = 0
for _, stream in ipairs(KEYS) do
  local groups = redis.call('EXISTS', stream) == 1 and redis.call('XINFO', 'GROUPS', stream) or {}
  local keepFrom = ARGV[1] .. '-0'
  for _, info in ipairs(groups) do
    keepFrom = earlier(keepFrom, firstNeeded(stream, info))
  end
  if #groups > 0 then
    -- With ~ it deletes only whole blocks, never more than asked, and a bounded number of them.
    trimmed = trimmed + redis.call('XTRIM', stream, 'MINID', '~', keepFrom)
  end
end
return {trimmed}
