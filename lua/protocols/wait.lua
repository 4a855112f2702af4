-- Hovers in place, as a spare vehicle, until the next order.

---@type Protocol
return function()
  if vehicle.state().armed then
    -- LOITER would follow the throttle stick, and so sink if the stick is low.
    autopilot.set_mode("BRAKE")
  end
end
