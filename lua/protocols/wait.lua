-- Hover where the vehicle is, as a spare, until the next order.

---@type Protocol
return function()
  if vehicle.state().armed then
    -- Not LOITER, which obeys the throttle stick and sinks when that is low.
    autopilot.set_mode("BRAKE")
  end
end
