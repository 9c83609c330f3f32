-- Every change to a job's state, each one atomic. ARGV: an operation, the job's id, keys' lifetime, then arguments.
--
--   job:ID            hash: lane, client, deadline, reuse, keep, and later worker and closed; request, until it is claimed
--   events:ID         stream
--   waiting:LANE      ids that no worker has claimed, scored by deadline
--   flight:LANE:WHO   a client's ids that wait or still hold a worker
--   editor:WHO        the id that one editor asked for last
--   warm:WHO          the worker that served a client last
--   idle:WORKER       present while that worker has no job
--   reuse:HASH        the id of a finished job with that request

local id, job = ARGV[2], 'job:' .. ARGV[2]
local now = tonumber(redis.call('TIME')[1])
local LIFETIME = tonumber(ARGV[3])
local operations = {}

-- A worker stays subscribed for as long as it lives, so its death shows at once.
local function present(name)
  return redis.call('PUBSUB', 'NUMSUB', 'presence:' .. name)[2] > 0
end

local function trouble(id)
  local lane, deadline, worker = unpack(redis.call('HMGET', 'job:' .. id, 'lane', 'deadline', 'worker'))
  if not lane then return 'lost' end
  if now >= tonumber(deadline) then return 'late' end
  if worker and not present(worker) then return 'orphaned' end
  if not worker and not present(lane) then return 'unattended' end
end

local function release(id, lane, client)
  redis.call('ZREM', 'waiting:' .. lane, id)
  redis.call('SREM', 'flight:' .. lane .. ':' .. client, id)
end

local function fail(id, problem)
  local lane, client, closed = unpack(redis.call('HMGET', 'job:' .. id, 'lane', 'client', 'closed'))
  if not lane or closed then return end
  redis.call('HSET', 'job:' .. id, 'closed', 1)
  redis.call('XADD', 'events:' .. id, '*', 'error', problem)
  redis.call('EXPIRE', 'events:' .. id, LIFETIME)
  -- One that is running counts against its client until the worker lets go of it.
  if redis.call('HDEL', 'job:' .. id, 'request') == 1 then release(id, lane, client) end
end

local function count_unfinished(flight)
  for _, other in ipairs(redis.call('SMEMBERS', flight)) do
    local found = trouble(other)
    if found and found ~= 'unattended' then redis.call('SREM', flight, other) end
  end
  return redis.call('SCARD', flight)
end

function operations.submit(
  lane, client, editor, reuse, request, patience, keep, most_waiting, most_unfinished, superseded
)
  local waiting, flight = 'waiting:' .. lane, 'flight:' .. lane .. ':' .. client
  if editor ~= '' then
    local earlier = redis.call('SET', 'editor:' .. editor, id, 'EX', LIFETIME, 'GET')
    if earlier then fail(earlier, superseded) end
  end
  local finished = redis.call('GET', 'reuse:' .. reuse)
  if finished and redis.call('EXISTS', 'job:' .. finished, 'events:' .. finished) == 2 then
    redis.call('EXPIRE', 'job:' .. finished, keep, 'GT')
    redis.call('EXPIRE', 'events:' .. finished, keep, 'GT')
    return {'reused', finished, 0}
  end

  local unfinished = client == '' and 0 or count_unfinished(flight)
  if unfinished >= tonumber(most_unfinished) then return {'busy', '', 0} end
  redis.call('ZREMRANGEBYSCORE', waiting, 0, now)
  local ahead = redis.call('ZCARD', waiting)
  if ahead >= tonumber(most_waiting) then return {'full', '', 0} end

  local deadline = now + patience
  redis.call('HSET', job, 'lane', lane, 'client', client, 'deadline', deadline, 'request', request)
  redis.call('HSET', job, 'reuse', reuse, 'keep', keep)
  redis.call('EXPIRE', job, LIFETIME)
  redis.call('ZADD', waiting, deadline, id)
  redis.call('SADD', flight, id)
  redis.call('EXPIRE', flight, LIFETIME)

  local warm = redis.call('GET', 'warm:' .. lane .. ':' .. client)
  if ahead == 0 and warm and redis.call('DEL', 'idle:' .. warm) == 1 and present(warm) then
    redis.call('HSET', job, 'worker', warm)
    return {'queued', warm, 0}
  end
  return {'queued', lane, unfinished}
end

-- A client may hold every worker but one. All who come from the server's own machine have one address, and no such bound.
local function has_its_share(lane, client)
  if client == '' or client == '127.0.0.1' then return false end
  local running = 0
  for _, other in ipairs(redis.call('SMEMBERS', 'flight:' .. lane .. ':' .. client)) do
    local worker = redis.call('HGET', 'job:' .. other, 'worker')
    if worker and redis.call('HEXISTS', 'job:' .. other, 'request') == 0 and present(worker) then
      running = running + 1
    end
  end
  return running >= math.max(1, redis.call('PUBSUB', 'NUMSUB', 'presence:' .. lane)[2] - 1)
end

-- Returns the request; or nothing if nobody wants the job; or, if it must wait, its client's unfinished jobs.
function operations.claim(worker, seconds)
  local request, lane, client = unpack(redis.call('HMGET', job, 'request', 'lane', 'client'))
  if not request or has_its_share(lane, client) then
    redis.call('SET', 'idle:' .. worker, 1, 'EX', LIFETIME)
    if not request then return end
    redis.call('HDEL', job, 'worker')
    return redis.call('SCARD', 'flight:' .. lane .. ':' .. client)
  end
  redis.call('DEL', 'idle:' .. worker)
  redis.call('ZREM', 'waiting:' .. lane, id)
  redis.call('HDEL', job, 'request')
  redis.call('HSET', job, 'worker', worker, 'deadline', now + seconds)
  redis.call('EXPIRE', job, LIFETIME)
  return request
end

-- Returns whether anyone still wants the job.
function operations.progress(more_seconds)
  if redis.call('EXPIRE', job, LIFETIME) == 0 or redis.call('HEXISTS', job, 'closed') == 1 then return 0 end
  if tonumber(more_seconds) > 0 then redis.call('HSET', job, 'deadline', now + more_seconds) end
  return 1
end

function operations.finish(worker, reuse_seconds)
  local lane, client, reuse, keep = unpack(redis.call('HMGET', job, 'lane', 'client', 'reuse', 'keep'))
  redis.call('SET', 'idle:' .. worker, 1, 'EX', LIFETIME)
  if not lane then return end
  redis.call('EXPIRE', job, keep)
  redis.call('EXPIRE', 'events:' .. id, keep)
  redis.call('SET', 'warm:' .. lane .. ':' .. client, worker, 'EX', LIFETIME)
  release(id, lane, client)
  if redis.call('HSETNX', job, 'closed', 1) == 1 and tonumber(reuse_seconds) > 0 then
    redis.call('SET', 'reuse:' .. reuse, id, 'EX', reuse_seconds)
  end
end

function operations.fail(problem)
  fail(id, problem)
end

-- Whether it waits or runs, and can still end.
function operations.alive()
  local found = trouble(id)
  return redis.call('HEXISTS', job, 'closed') == 0 and (not found or found == 'unattended')
end

function operations.trouble()
  if redis.call('HEXISTS', job, 'closed') == 0 then return trouble(id) end
  if redis.call('EXISTS', 'events:' .. id) == 0 then return 'lost' end
end

return operations[ARGV[1]](unpack(ARGV, 4))
