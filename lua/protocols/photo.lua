-- Hovers over the point, aims the camera, and takes pictures.

local flight = require("lib.flight")

local AIMING_SECONDS = 4
local PICTURE_SECONDS = 2

return {
  summary = "Points the gimbal and shoots.",
  params = {
    { name = "pitch", type = "number", default = -90, min = -90, max = 30, unit = "deg",
      summary = "From the horizon; -90 is straight down." },
    { name = "heading", type = "number", optional = true, min = 0, max = 360, unit = "deg",
      summary = "From true north, for a gimbal that can pan. Without it, along the nose." },
    { name = "count", type = "integer", default = 1, min = 1, max = 50,
      summary = "Pictures at each point." },
  },

  needs = function(params)
    return { camera = true, gimbal = params.pitch ~= -90 or params.heading ~= nil }
  end,

  seconds = function(params)
    return AIMING_SECONDS + params.count * PICTURE_SECONDS
  end,

  ---@param order Order
  fly = function(order)
    local aim = { pitch = order.params.pitch, heading = order.params.heading }
    camera.check(aim) -- so that an angle out of reach fails the order before take-off
    flight.go_to(order)
    camera.point(aim)
    for picture = 1, order.params.count do
      vehicle.sleep(picture > 1 and PICTURE_SECONDS or 0)
      camera.shoot()
    end
  end,
}
