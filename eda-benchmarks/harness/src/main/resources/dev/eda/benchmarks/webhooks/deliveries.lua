-- Sends each delivery that Deliveries has signed once, and counts the replies by status.
local threads = {}
local start, signatures

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  start = assert(io.open(args[1], "rb")):read("*a")
  signatures = assert(io.open(args[2], "rb"))
  statuses = {}
  exhausted = 0
end

-- A line is a signature, a space, and the end of the body, which has the id.
function request()
  local line = signatures:read("*l")
  if not line then
    exhausted = 1
    wrk.thread:stop()
    return ""
  end
  local space = line:find(" ", 1, true)
  return "POST " .. wrk.path .. " HTTP/1.1\r\nHost: " .. wrk.host
    .. "\r\nContent-Type: application/json; charset=utf-8\r\nContent-Length: " .. (#start + #line - space)
    .. "\r\nStripe-Signature: " .. line:sub(1, space - 1) .. "\r\n\r\n" .. start .. line:sub(space + 1)
end

function response(status)
  statuses[status] = (statuses[status] or 0) + 1
end

function done(summary, latency)
  local errors = summary.errors
  print("micros=" .. summary.duration)
  print("p99=" .. latency:percentile(99))
  print("errors=" .. (errors.connect + errors.read + errors.write + errors.timeout))
  print("replies=" .. summary.requests)
  print("exhausted=" .. threads[1]:get("exhausted"))
  for status, count in pairs(threads[1]:get("statuses")) do
    print("status" .. status .. "=" .. count)
  end
end
