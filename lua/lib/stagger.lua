-- For policies: sends vehicles for fresh packs one after another, and not all at once.
--
-- Vehicles that take off together run low together. This spaces their returns evenly over the life
-- of a pack, by sending some home early. Once they are spaced, each pack is flown until it is low.

local stagger = {}

local VEHICLES_FOR_EACH_AWAY = 4 -- one vehicle in so many may be away at a time
local LEG_SECONDS = 30 -- a vehicle can leave only between two legs, so it leaves this much sooner
local LONGEST_AWAY = 0.4 -- of a pack's life; after that, a vehicle is not waited for

---How long the vehicle could work on with this much battery.
---@param vehicle FleetVehicle
---@param battery number
---@param world World
---@return number seconds
local function working_seconds(vehicle, battery, world)
  local place = { latitude = vehicle.latitude, longitude = vehicle.longitude }
  return (battery - world.reserve(vehicle, place)) / vehicle.drain
end

---A vehicle that is away is not among `vehicles`, so the memory notes when each went missing.
---@param vehicles FleetVehicle[]
---@param world World
---@param longest number seconds
---@return integer
local function count_missing(vehicles, world, longest)
  local missing_since, count = {}, 0
  for id, since in pairs(world.memory.missing_since or {}) do
    since = since or world.time
    missing_since[id] = world.time - since < longest and since or nil
  end
  for _, vehicle in ipairs(vehicles) do
    missing_since[vehicle.id] = false
  end
  for _, since in pairs(missing_since) do
    count = count + (since and 1 or 0)
  end
  world.memory.missing_since = missing_since
  return count
end

---Returns a route to a fresh pack for each free vehicle that should go now. Call it in every plan.
---@param vehicles FleetVehicle[]
---@param world World
---@param deadline? number when the work ends; a pack that lasts until then is not changed
---@return Routes
function stagger.routes(vehicles, world, deadline)
  local flying, left, pack_life = {}, {}, 0.0
  for _, vehicle in ipairs(vehicles) do
    if not vehicle.landed and vehicle.drain > 0 then
      table.insert(flying, vehicle)
      left[vehicle] = working_seconds(vehicle, vehicle.battery, world)
      pack_life = math.max(pack_life, working_seconds(vehicle, 100, world))
    end
  end
  table.sort(flying, function(a, b)
    return left[a] < left[b] or (left[a] == left[b] and a.id < b.id)
  end)

  local missing = count_missing(vehicles, world, LONGEST_AWAY * pack_life)
  local fleet_size = #flying + missing
  local may_leave = math.min(math.ceil(fleet_size / VEHICLES_FOR_EACH_AWAY) - missing, #flying - 1)

  -- Each vehicle must leave in time for the vehicles that run low after it.
  local leave_in = {} ---@type number[]
  local work_left = (deadline or math.huge) - world.time
  for rank = #flying, 1, -1 do
    local before_next = (leave_in[rank + 1] or math.huge) - pack_life / fleet_size
    local lasts = left[flying[rank]]
    leave_in[rank] = lasts >= work_left and math.huge or math.min(lasts, before_next)
  end

  local routes = {} ---@type Routes
  for rank, vehicle in ipairs(flying) do
    if may_leave > 0 and vehicle.may_change_pack and leave_in[rank] < LEG_SECONDS then
      routes[vehicle.id] = vehicle.free and { "fresh_pack" } or nil
      may_leave = may_leave - 1
    end
  end
  return routes
end

return stagger
