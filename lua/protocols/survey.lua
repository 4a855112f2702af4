-- Photographs an area from above, in lines, with the overlap that photogrammetry needs. The top of
-- each picture points along the line, so the picture's width lies across the line.

local flight = require("lib.flight")

local LATE_SECONDS = 0.4 -- a picture may be taken this long after its place was passed
local STRAY_METRES = 1 -- two lines may be flown this much further apart than they were drawn
local TURN_SECONDS = 7 -- for each leg, besides slowing down and speeding up
local ACCELERATION = 2
local GROUND_SAMPLES = 16

---The distance between two pictures that overlap by this percentage on level ground.
local function step(height, field_of_view, overlap)
  return 2 * height * math.tan(math.rad(field_of_view) / 2) * (1 - overlap / 100)
end

---The speed along a line, and the distance between pictures. Slow cameras make for slow flights.
local function pace(params, height)
  local longest = step(height, params.vertical_fov, params.front_overlap)
  local speed = math.min(params.speed, longest / (params.interval + LATE_SECONDS))
  return speed, longest - speed * LATE_SECONDS
end

---How far the camera is above the highest ground of a leg, where the pictures overlap least.
local function least_height_above_ground(from, to, height)
  local least = math.huge
  for sample = 0, GROUND_SAMPLES do
    local share = sample / GROUND_SAMPLES
    local ground = vehicle.ground_height({
      latitude = from.latitude + share * (to.latitude - from.latitude),
      longitude = from.longitude + share * (to.longitude - from.longitude),
    })
    least = math.min(least, height - (ground or -math.huge))
  end
  assert(least < math.huge, "the vehicle's copy of the elevation model has no data for this line")
  return least
end

---The nose is turned first, so that the first picture lies along the leg as the others do.
local function photograph_leg(from, to, params, height)
  local speed, spacing = pace(params, height)
  local longest = step(height, params.vertical_fov, params.front_overlap)
  local widest_gap = math.max(longest, 1.5 * spacing) -- any wider, and a picture was skipped
  local last_flown = 0
  local ready_at = vehicle.time() + params.interval -- the leg before ended with a picture

  local function await_camera()
    vehicle.sleep(math.max(ready_at - vehicle.time(), 0))
  end

  local function check_gap(flown)
    assert(flown - last_flown <= widest_gap, "the camera cannot keep up: give a longer interval")
  end

  flight.turn_at(from, flight.bearing(from, to))
  await_camera()
  flight.fly_to(to, { speed = speed, spacing = spacing, each = function(flown)
    check_gap(flown)
    camera.shoot()
    last_flown, ready_at = flown, vehicle.time() + params.interval
  end })
  check_gap(assert(space.progress()).flown)
  await_camera()
  camera.shoot() -- at the very end of the leg
end

return {
  summary = "Photographs an area at a stated overlap.",
  work = { "areas", "paths" },
  needs = { camera = true },
  height = 40,
  params = {
    { name = "front_overlap", type = "number", default = 75, min = 0, max = 90, unit = "%",
      summary = "Between one picture and the next." },
    { name = "side_overlap", type = "number", default = 65, min = 0, max = 90, unit = "%",
      summary = "Between one line and the next." },
    { name = "horizontal_fov", type = "number", default = 70, min = 5, max = 150, unit = "deg",
      summary = "The camera's field of view across the picture's width, or less." },
    { name = "vertical_fov", type = "number", default = 50, min = 5, max = 150, unit = "deg",
      summary = "The camera's field of view across the picture's height, or less." },
    { name = "interval", type = "number", default = 1.5, min = 0.5, max = 10, unit = "s",
      summary = "The least time that the camera needs for a picture." },
    { name = "speed", type = "number", default = 8, min = 1, max = 10, unit = "m/s",
      summary = "The greatest speed along a line." },
  },

  spacing = function(params, item)
    local widest = step(item.height, params.horizontal_fov, params.side_overlap)
    return math.max(widest - STRAY_METRES, widest / 2)
  end,

  seconds = function(params, item)
    local speed = pace(params, item.height)
    return item.length / speed + item.legs * (TURN_SECONDS + speed / ACCELERATION)
  end,

  ---@param order Order
  fly = function(order)
    local params = order.params
    camera.check({ pitch = -90, horizontal_fov = params.horizontal_fov,
                   vertical_fov = params.vertical_fov, interval = params.interval })
    flight.go_to(order)
    camera.point({ pitch = -90 })

    for leg = 2, #order.path do
      local from, to = order.path[leg - 1], order.path[leg]
      photograph_leg(from, to, params, least_height_above_ground(from, to, order.target.height))
    end
  end,
}
